package extract

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/page/verdict"
)

const (
	// maxLinkBytes bounds the link records of one page, each of which repeats the page's URL.
	maxLinkBytes = 48 << 20
	// keptOfLong is how much of a link beyond weburl.MaxLength goes into its record.
	keptOfLong = 4096
)

// A linker finds the targets of one page after another, in the same memory.
type linker struct {
	options *Options
	parser  htmldoc.Parser
	indexes map[string]int // in targets
	targets []target
	source  []byte
	recent  recentLinks
	texts   anchorTexts
	sum     same.Targets

	page                *record.Record
	doc                 *htmldoc.Document
	scope               *weburl.Scope
	own, base           weburl.Base // of the links in its headers, and in its markup
	canonicals          []string
	inContent, pictures []string          // the URLs that the content links to, and shows
	fragments           map[fragment]bool // nil unless they are recorded
	size                int               // about what the targets' records will take
}

// read adds its facts to a page whose URL is canonical, and its link records to out.
func (l *linker) read(page *record.Record, out []byte) []byte {
	o := l.options
	l.parser.Assets, l.parser.Styles = o.Assets || o.Audit, o.Audit
	l.parser.IDs, l.parser.Audit = o.Fragments || o.Audit, o.Audit
	l.parser.Agent = o.RobotsAgent
	l.page, l.doc, l.scope = page, l.parser.Parse(page), o.Scope.For(page.URL)
	l.own, l.base = weburl.NewBase(page.URL, nil), weburl.NewBase(page.URL, queryCharset(page.Charset))
	l.base = l.base.Rebase(l.doc.Base)
	l.recent.enter(l)
	l.forget()
	l.setFacts()
	l.addAll()
	l.setTargets()
	if o.OnlyRedirects {
		l.keepOnlyRedirect()
	}
	return l.appendRecords(out)
}

func (l *linker) baseOf(link *htmldoc.Link) *weburl.Base {
	if link.InHeader {
		return &l.own
	}
	return &l.base
}

// forget drops a large map, since clearing it would cost as much for every later page.
func (l *linker) forget() {
	if l.indexes == nil || len(l.indexes) > 200 {
		l.indexes = map[string]int{}
	}
	clear(l.indexes)
	l.targets, l.canonicals, l.inContent, l.size = l.targets[:0], nil, l.inContent[:0], 0
	l.texts.reset(len(l.doc.Links))
}

func (l *linker) addAll() {
	if l.page.Redirect() {
		const keptOfLocation = 200 // by fetch; a longer one has lost its end
		if to, written := l.add(l.redirect()), l.page.Headers["location"]; l.checksFragments(to) && len(written) < keptOfLocation {
			l.addFragment(to.URL, &htmldoc.Link{Href: written})
		}
	}
	for i := range l.doc.Links {
		if l.size > maxLinkBytes {
			l.truncate(fmt.Sprintf("more than %d MiB of links", maxLinkBytes>>20))
			return
		}
		link := &l.doc.Links[i]
		if link.Kind == record.KindCanonical {
			l.addCanonical(link)
		}
		to := l.addOnce(link)
		if to.URL == "" {
			continue
		}
		isHyperlink := link.Kind == record.KindA || link.Kind == record.KindArea
		if link.Unnamed && to.URL != l.page.URL {
			l.page.EmptyLinks = appendNew(l.page.EmptyLinks, to.URL)
		}
		if l.checksFragments(to) && (isHyperlink || link.Kind == record.KindRefresh) {
			l.addFragment(to.URL, link)
		}
	}
	if l.doc.TooMany {
		l.truncate(fmt.Sprintf("more than %d links", htmldoc.MaxLinks))
	} else if l.doc.TooManyIDs {
		l.truncate(fmt.Sprintf("more than %d ids", htmldoc.MaxLinks))
	}
}

func (l *linker) checksFragments(to destination) bool {
	withinRoute := weburl.IsRoute(l.page.URL) && to.URL == weburl.Document(l.page.URL) // its script sees to such a link
	return l.fragments != nil && to.URL != "" && !to.external && !withinRoute
}

// redirect keeps the target of an asset an asset: it too is checked, not read.
func (l *linker) redirect() *htmldoc.Link {
	if l.page.Kind == record.KindAsset {
		return &htmldoc.Link{Href: l.page.Location, Kind: record.KindAsset, InHeader: true}
	}
	return &htmldoc.Link{Href: l.page.Location, Kind: record.KindRedirect, InHeader: true}
}

// keepOnlyRedirect leaves the target of a redirect as it is, whatever the scope.
func (l *linker) keepOnlyRedirect() {
	l.forget()
	url, err := l.own.Resolve(l.page.Location)
	if !l.page.Redirect() || err != nil {
		return
	}
	t := target{Link: weburl.Link{URL: url + weburl.Route(l.page.Location)}, link: l.redirect()}
	if l.page.Depth >= verdict.MostHops {
		t.Skip = record.SkipDepth
	}
	l.keep(t)
}

func (l *linker) truncate(excess string) {
	detail := "the page has " + excess + "; the rest are left out"
	l.options.Warn("%.200s: %s", l.page.URL, detail)
	l.page.Truncated = true
	if l.page.Detail == "" {
		l.page.Detail = detail
	}
}

// queryCharset returns the charset in which a browser sends the queries of a page's links; nil is UTF-8.
func queryCharset(label string) encoding.Encoding {
	charset, err := htmlindex.Get(label)
	if err != nil {
		return nil
	}
	if name, _ := htmlindex.Name(charset); strings.HasPrefix(name, "utf-") || name == "replacement" {
		return nil
	}
	return charset
}

var seed = maphash.MakeSeed()

// A destination is the URL of a link's record. It is empty if the link leads to no page.
type destination struct {
	URL      string
	external bool
	index    int // in targets
}

// addOnce passes over an anchor that is written like a recent one, fragment
// aside, as most of a manual's are. Absolute links are seldom worth the look-up.
func (l *linker) addOnce(link *htmldoc.Link) destination {
	written, route := link.Href, ""
	if i := strings.IndexByte(written, '#'); i >= 0 {
		written, route = written[:i+1], weburl.Route(written[i:]) // spaces before a fragment count
	}
	if link.Kind != record.KindA || link.Rel != "" || l.page.SignedIn || l.doc.Facts.NoFollow || route != "" || written == "" || strings.HasPrefix(written, "http") {
		return l.add(link)
	}
	slot, inMain := l.recent.find(written), l.doc.InMain(link)
	if slot.link == nil {
		slot.resolution = l.resolve(link)
		slot.keep()
	}
	if slot.page != l.recent.page || !slot.inMain && inMain {
		slot.page, slot.inMain, slot.destination = l.recent.page, inMain, l.addResolved(link, slot.resolution)
	} else if !link.Repeats(slot.link) && slot.URL != "" {
		l.addText(slot.index, link)
	}
	slot.link = link
	return slot.destination
}

// A resolution is a link's URL, and what the scope makes of it.
type resolution struct {
	url    string
	scoped weburl.Link
	err    error
}

func (l *linker) resolve(link *htmldoc.Link) (r resolution) {
	if r.url, r.err = l.baseOf(link).Resolve(link.Href); r.err == nil {
		r.scoped = l.scope.Link(r.url, l.page.Depth+1)
	}
	return r
}

func (l *linker) add(link *htmldoc.Link) destination { return l.addResolved(link, l.resolve(link)) }

func (l *linker) addResolved(link *htmldoc.Link, r resolution) destination {
	url, scoped, err := r.url, r.scoped, r.err
	if err != nil {
		if err != weburl.ErrScheme {
			l.keep(l.unusable(link, err))
		} else if isAddress := strings.HasPrefix(link.Href, "mailto:") || strings.HasPrefix(link.Href, "tel:"); isAddress && l.doc.InMain(link) {
			l.inContent = append(l.inContent, link.Href)
		}
		return destination{}
	}
	if strings.HasSuffix(url, hiddenAddress) {
		return destination{}
	}
	t := l.classify(url, scoped, link)
	route := l.routeOf(link)
	isInternal := !t.External && t.Skip != record.SkipOtherHost
	switch {
	case route == "" || !isInternal || !leadsToRoute(link):
		return destination{t.URL, t.External, l.keep(t)}
	case l.options.Routes || l.page.Rendered:
		l.keep(l.classify(url+route, l.scope.Link(url+route, l.page.Depth+1), link))
	default:
		l.keep(target{Link: weburl.Link{URL: t.URL + route, Skip: record.SkipFragment}, link: link})
	}
	if t.URL != weburl.Document(l.page.URL) { // the document that has the route is a page too
		l.keep(t)
	}
	return destination{}
}

// leadsToRoute is false of the links that only robots read, which take no fragment into account.
func leadsToRoute(link *htmldoc.Link) bool {
	return link.Kind != record.KindAsset && link.Kind != record.KindCanonical && link.Kind != record.KindAlternate
}

// routeOf returns a link's route, less what only names a place on that page.
func (l *linker) routeOf(link *htmldoc.Link) string {
	route := weburl.Route(link.Href)
	if page, _, found := strings.Cut(route, "?id="); found && l.doc.AnchorsInRoutes {
		return weburl.Route(page)
	}
	return route
}

// hiddenAddress is what Cloudflare writes for a mail address. Its script turns that back into mailto:.
const hiddenAddress = "/cdn-cgi/l/email-protection"

func (l *linker) appendRecords(out []byte) []byte {
	l.page.Links, l.page.ExternalLinks = len(l.targets), 0
	out = slices.Grow(out, l.size+l.size/4)
	r := record.Record{Depth: l.page.Depth + 1, From: l.page.URL, Orphan: l.page.Orphan}
	l.source = r.AppendSource(l.source[:0])
	for i := range l.targets {
		t := &l.targets[i]
		r.URL, r.External, r.Skip, r.Check = t.URL, t.External, t.Skip, t.Check
		r.Place = ""
		if !t.inMain && (t.External || l.options.Audit) {
			r.Place = l.doc.Place(t.link)
		}
		r.Kind, r.Anchor, r.Rel = t.link.Kind, l.anchorOf(t), t.link.Rel
		r.Anchors = l.texts.appendOthers(r.Anchors[:0], t, r.Anchor)
		out = r.AppendLink(out, l.source)
		if t.External {
			l.page.ExternalLinks++
		}
	}
	return out
}
