// Package record owns the JSON Lines that pass between the tools: their
// fields, and the one way to read and write them. docs/formats.md is the
// reference for what each field means.
package record

import "net/url"

// A Record is a frontier entry, a link or a page. Each kind adds fields to the
// one before it, so one type serves them all.
//
// The tags are the one table of fields, in the order written. After the name,
// "column" has the database store a page's value, and "counted" has a zero
// written if the record is Counted.
type Record struct {
	URL   string `field:"url"`
	Depth int    `field:"depth"`
	From  string `field:"from"`

	// A link.
	Kind     string `field:"kind,column"`
	Anchor   string `field:"anchor"`
	Rel      string `field:"rel"`
	External bool   `field:"external"`
	Skip     string `field:"skip"`
	Lastmod  string `field:"lastmod"`
	Orphan   bool   `field:"orphan"`
	Place    string `field:"place"`
	Check    bool   `field:"check"`

	Anchors []string `field:"anchors"` // the further texts of the page's links to the URL

	// A held link.
	Pattern string `field:"pattern"`
	Reason  string `field:"reason"`

	// A page, from fetch and render.
	Status    int               `field:"status"`
	Type      string            `field:"type,column"`
	Location  string            `field:"location"`
	Error     string            `field:"error"`
	Detail    string            `field:"detail"`
	Bytes     int               `field:"bytes,column"`
	MS        int               `field:"ms,column"`
	At        string            `field:"at,column"`
	ETag      string            `field:"etag"`
	Modified  string            `field:"modified"`
	Charset   string            `field:"charset"`
	Headers   map[string]string `field:"headers"`
	Truncated bool              `field:"truncated,column"`
	Rendered  bool              `field:"rendered,column"`
	Blocked   int               `field:"blocked"`
	Unchanged bool              `field:"unchanged"`
	SignedIn  bool              `field:"signed_in"` // the run that requested it had credentials

	// A page, from render: what differed before its scripts ran, and the links that they added.
	Raw         JSON     `field:"raw,column"`
	ScriptLinks []string `field:"script_links,column"`

	// A page, from extract.
	Title         string            `field:"title,column"`
	Description   string            `field:"description,column"`
	Lang          string            `field:"lang,column"`
	Canonical     string            `field:"canonical,column"`
	NoIndex       bool              `field:"noindex,column"`
	Hash          string            `field:"hash,column"`
	Links         int               `field:"links,column,counted"` // link records, external ones included
	ExternalLinks int               `field:"external_links,column,counted"`
	NeedsJS       bool              `field:"needs_js,column"`
	NoFollow      bool              `field:"nofollow,column"`
	H1            string            `field:"h1,column"`
	H1Count       int               `field:"h1_count,column"`
	Words         int               `field:"words,column"`
	MainHash      string            `field:"main_hash,column"`
	CoreHash      string            `field:"core_hash,column"`
	Passages      string            `field:"passages"`
	Pictures      string            `field:"pictures"`
	Targets       string            `field:"targets"`
	FactsVersion  int               `field:"facts_version"` // see versions.go
	Viewport      bool              `field:"viewport,column"`
	Refresh       string            `field:"refresh,column"`
	Canonicals    []string          `field:"canonicals,column"`
	Hreflang      map[string]string `field:"hreflang,column"`
	NoAlt         []string          `field:"no_alt,column"`

	UnavailableAfter string            `field:"unavailable_after,column"`
	OutsideHead      map[string]string `field:"outside_head,column"`
	RelativeHreflang []string          `field:"relative_hreflang,column"`

	NotFound bool `field:"not_found"` // its framework has marked it so, too late for the status
	LoadMore bool `field:"load_more"` // it seems to have a button that loads further items

	// The answer of an outbound link, from fetch.
	Menu   string `field:"menu"`
	Parked bool   `field:"parked"`

	// A page, in the result.
	Forbidden string `field:"forbidden,column"` // the rule of robots.txt that keeps the search robot out

	// A page, from extract --audit or --fragments.
	EmptyLinks  []string `field:"empty_links,column"`
	AlsoLoaded  []string `field:"also_loaded,column"`
	JSONLDError string   `field:"jsonld_error,column"`
	Sketch      string   `field:"sketch,column"`
	IDs         []string `field:"ids"`
	Fragments   []string `field:"fragments"`

	// Unknown holds other programs' fields as they came, each with its leading comma.
	Unknown string
	Body    []byte

	// Counted is true of a page that was parsed.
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

// RelPublished is the Rel of an entry of a sitemap that we wrote, which says nothing of the site.
const RelPublished = "published"

// RelShare is the Rel of an image that stands for a page where it is shared. A browser does not load it.
const RelShare = "share"

// The values of Skip.
const (
	SkipOtherHost = "other-host"
	SkipNofollow  = "nofollow"
	SkipExcluded  = "excluded"
	SkipDepth     = "depth"
	SkipTrap      = "trap"
	SkipFragment  = "fragment"
	SkipInvalid   = "invalid"
	SkipData      = "data"
	SkipAction    = "action"
)

// The values of Place. A link in the main text has none.
const (
	PlaceNav     = "nav"
	PlaceHeader  = "header"
	PlaceFooter  = "footer"
	PlaceAside   = "aside"
	PlaceOutside = "outside" // the page marks its main text, and the link is not in it
)

// The values of Error.
const (
	ErrorAction            = "action" // not requested, since it looks like one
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
	ErrorChallenge         = "challenge"
	ErrorUnchecked         = "unchecked"
	ErrorProtocol          = "protocol"

	// Only the result has these, for what answers 2xx and is dead.
	ErrorSoftNotFound = "soft-404"
	ErrorWrongType    = "wrong-type" // a page where an image, a script or a style was wanted
)

// Followed reports whether a crawl goes on along this link.
func (r *Record) Followed() bool { return !r.External && r.Skip == "" }

// CheckedOnly reports whether the URL is requested only to see that it works. It is not read for links, nor listed.
func (r *Record) CheckedOnly() bool { return r.Check || r.Kind == KindAsset }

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
		Lastmod: r.Lastmod, Orphan: r.Orphan, Place: r.Place, Check: r.Check, Unknown: r.Unknown, User: r.User,
	}
}
