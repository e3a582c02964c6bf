// Package record owns the JSON Lines that pass between the tools: their
// fields, and the one way to read and write them. docs/formats.md is the
// reference for what each field means.
package record

import "net/url"

// A Record is a frontier entry, a link or a page. Each kind adds fields to the
// one before it, so one type serves them all. The order here is the order written.
type Record struct {
	URL   string
	Depth int
	From  string

	// A link.
	Kind     string
	Anchor   string
	Rel      string
	External bool
	Skip     string
	Lastmod  string
	Orphan   bool

	// A held link.
	Pattern string
	Reason  string

	// A page, from fetch and render.
	Status    int
	Type      string
	Location  string
	Error     string
	Detail    string
	Bytes     int
	MS        int
	At        string
	ETag      string
	Modified  string
	Charset   string
	Headers   map[string]string
	Truncated bool
	Rendered  bool
	Blocked   int

	// A page, from extract.
	Title         string
	Description   string
	Lang          string
	Canonical     string
	NoIndex       bool
	Hash          string
	Links         int // how many link records the page gave, external ones included
	ExternalLinks int
	NeedsJS       bool

	// Unknown holds other programs' fields as they came, each with its leading comma.
	Unknown string
	Body    []byte

	// Counted has Links and ExternalLinks written even when they are zero.
	Counted bool
	// User holds the credentials that stood in the URL. They are never written.
	User *url.Userinfo
}

// The values of Kind.
const (
	KindA         = "a"
	KindArea      = "area"
	KindFrame     = "frame"
	KindRefresh   = "refresh"
	KindRedirect  = "redirect"
	KindCanonical = "canonical"
	KindAlternate = "alternate"
	KindNext      = "next"
	KindPrev      = "prev"
	KindSitemap   = "sitemap"
	KindAsset     = "asset"
)

// The values of Skip.
const (
	SkipOtherHost = "other-host"
	SkipNofollow  = "nofollow"
	SkipExcluded  = "excluded"
	SkipDepth     = "depth"
	SkipTrap      = "trap"
	SkipFragment  = "fragment"
	SkipInvalid   = "invalid"
)

// The values of Error.
const (
	ErrorRobots            = "robots"
	ErrorRobotsUnreachable = "robots-unreachable"
	ErrorThrottled         = "throttled"
	ErrorDNS               = "dns"
	ErrorConnect           = "connect"
	ErrorTLS               = "tls"
	ErrorTimeout           = "timeout"
	ErrorBody              = "body"
	ErrorRedirectLoop      = "redirect-loop"
	ErrorPrivate           = "private"
	ErrorProxy             = "proxy"
	ErrorRender            = "render"
	ErrorInvalid           = "invalid"
)

// Followed reports whether a crawl goes on along this link.
func (r *Record) Followed() bool { return !r.External && r.Skip == "" }

// OK reports whether the page answered 2xx.
func (r *Record) OK() bool { return r.Status/100 == 2 }

// Redirect reports whether the page sends its visitor on, by a 3xx or by a script.
func (r *Record) Redirect() bool { return r.Location != "" && (r.Status/100 == 3 || r.Rendered) }

// HTML reports whether the page's type is one that holds links.
func (r *Record) HTML() bool { return r.Type == "text/html" || r.Type == "application/xhtml+xml" }

// Frontier returns the record without what a request or a parse adds to it.
func (r *Record) Frontier() Record {
	return Record{
		URL: r.URL, Depth: r.Depth, From: r.From,
		Kind: r.Kind, Anchor: r.Anchor, Rel: r.Rel, External: r.External, Skip: r.Skip,
		Lastmod: r.Lastmod, Orphan: r.Orphan, Unknown: r.Unknown, User: r.User,
	}
}
