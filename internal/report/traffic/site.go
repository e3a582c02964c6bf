package traffic

import (
	"fmt"
	"hash/maphash"
	"net/http"
	"path"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/robots"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/stage/visits"
	"pipecrawl/internal/store/crawldir"
)

// What a request was for.
const (
	Page      = "page"
	Asset     = "asset"
	Redirect  = "redirect"
	Dead      = "dead"
	Copy      = "copy"
	Endless   = "endless"
	Forbidden = "forbidden"
	Unknown   = "unknown"
)

// Kinds lists them, the wasted ones first.
var Kinds = []string{Endless, Copy, Dead, Redirect, Forbidden, Page, Asset, Unknown}

// IsWaste reports whether a robot learns nothing from a request of that kind, or should not have made it.
func IsWaste(kind string) bool { return slices.Index(Kinds, kind) < slices.Index(Kinds, Page) }

// A Request is a visit to one of the crawl's sites.
type Request struct {
	*visits.Visit
	URL           string // as the crawl would spell it
	Kind, Section string

	known        *known // nil if the crawl did not meet the URL
	excluded     bool   // by the crawl's options
	knownSection bool
}

// known is what is kept in memory of each URL of the crawl.
type known struct {
	kind            uint8 // in Kinds
	orphan, visited bool
}

// A Site classes URLs by a crawl.
type Site struct {
	crawl    *report.Crawl
	result   *result.Result
	urls     map[uint64]*known
	sections map[string]bool
	rules    map[string]*robots.Rules // by origin, for each that the crawl has
	roots    []string
	scope    *weburl.Scope
	held     *trap.Patterns
}

const mostOrigins = 1000

// OpenSite reads a crawl's result.
func OpenSite(c *report.Crawl) (s *Site, err error) {
	s = &Site{crawl: c, urls: map[uint64]*known{}, sections: map[string]bool{}, rules: map[string]*robots.Rules{}}
	if s.result, err = c.Result(); err != nil {
		return nil, err
	} else if c.Start == "" {
		return nil, fmt.Errorf("%s has no page yet", c.Path())
	}
	if s.held, err = trap.ReadPatterns(c.Path(crawldir.Seen)); err != nil {
		return nil, err
	}
	s.addOrigin(c.Start)
	err = s.result.Each(func(e *result.Entry) error {
		if kind := kindOf(e); kind != "" {
			s.urls[maphash.String(seed, e.URL)] = &known{kind: uint8(slices.Index(Kinds, kind)), orphan: e.Orphan}
			s.sections[strings.Clone(c.Section(e.URL))] = true
			s.addOrigin(e.URL)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	options := c.Settings.Scope()
	options.Sites = s.roots
	s.scope, err = options.Scope(nil)
	return s, err
}

func (s *Site) addOrigin(url string) {
	if origin := weburl.Origin(url); s.rules[origin] == nil && len(s.roots) < mostOrigins {
		root := origin + "/"
		text, _ := result.RobotsTxt(s.crawl.Snapshot, root) // without one, nothing is forbidden
		s.roots, s.rules[weburl.Origin(root)] = append(s.roots, root), robots.Parse(text, "*")
	}
}

// kindOf returns "" for a URL of another site, or one whose answer the crawl does not know.
func kindOf(e *result.Entry) string {
	switch judged := e.OwnVerdict(); {
	case e.Source == result.Checked:
		return ""
	case e.Source == result.Held, e.LeftOut == result.InHeld:
		return Endless
	case e.Error == record.ErrorRobots:
		return Forbidden
	case judged == verdict.Redirect, e.LeftOut == result.Refresh:
		return Redirect
	case judged == verdict.Dead, e.LeftOut == result.SoftNotFound:
		return Dead
	case judged != verdict.OK:
		return ""
	case e.LeftOut == result.Canonical, e.LeftOut == result.Duplicate:
		return Copy
	case e.Kind == record.KindAsset, !e.HTML() && e.Type != "application/pdf":
		return Asset
	}
	return Page
}

var assetExtensions = strings.Fields(".css .js .mjs .map .json .xml .txt .ico .png .jpg .jpeg .gif .svg .webp .avif .woff .woff2 .ttf .otf .eot .mp3 .mp4 .webm .webmanifest")

func isAsset(target string) bool {
	name, _, _ := strings.Cut(target, "?")
	return slices.Contains(assetExtensions, strings.ToLower(path.Ext(name)))
}

// class fills in a request. What the crawl did not meet is known by its pattern, by robots.txt, or else by its answer in the log.
func (s *Site) class(r *Request) {
	link := s.scope.Link(r.Origin+r.Target, 0)
	r.URL, r.excluded = link.URL, link.Skip != "" || link.Check || link.External
	r.Section = s.crawl.Section(r.URL)
	r.known, r.knownSection = s.urls[maphash.String(seed, r.URL)], s.sections[r.Section]
	if r.known != nil {
		r.Kind = Kinds[r.known.kind]
		return
	}
	allowed, _ := s.rules[r.Origin].Check(r.Target)
	_, isHeld := s.held.Of(r.URL)
	switch {
	case link.Skip == record.SkipTrap, isHeld:
		r.Kind = Endless
	case !allowed:
		r.Kind = Forbidden
	case isGone(r.Status):
		r.Kind = Dead
	case r.Status/100 == 3 && r.Status != http.StatusNotModified:
		r.Kind = Redirect
	case isAsset(r.Target):
		r.Kind = Asset
	default:
		r.Kind = Unknown
	}
}

func isGone(status int) bool { return status == http.StatusNotFound || status == http.StatusGone }

// Each calls visit for each request in the logs that went to a site of the crawl. The notes say what was left out.
func (s *Site) Each(logs Logs, visit func(*Request) error) (notes []string, _ error) {
	files, err := visits.Expand(logs.Patterns)
	if err != nil {
		return nil, err
	}
	reader := visits.Reader{Sites: s.roots, Stdin: logs.Stdin}
	var r Request
	elsewhere, other := 0, ""
	err = reader.Each(files, func(v *visits.Visit) error {
		if s.rules[v.Origin] == nil {
			elsewhere, other = elsewhere+1, v.Origin
			return nil
		}
		r = Request{Visit: v}
		s.class(&r)
		return visit(&r)
	})
	if err == nil && elsewhere > 0 && elsewhere == reader.Requests {
		return nil, fmt.Errorf("no request in the logs is for %s; they name other hosts, such as %s", s.crawl.Site(), weburl.Host(other+"/"))
	}
	if elsewhere > 0 {
		notes = append(notes, "left out "+report.Count(elsewhere, "request(s) for other hosts"))
	}
	if note := reader.Note(); note != "" {
		notes = append(notes, note)
	}
	return notes, err
}
