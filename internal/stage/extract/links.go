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
	written [256]recent    // by hash
	targets []target

	page       *record.Record
	doc        *htmldoc.Document
	scope      *weburl.Scope
	own, base  weburl.Base // of the links in its headers, and in its markup
	canonicals []string
	fragments  map[fragment]bool // nil unless they are recorded
	size       int               // about what the targets' records will take
}

// read adds its facts to a page whose URL is canonical, and its link records to out.
func (l *linker) read(page *record.Record, out []byte) []byte {
	o := l.options
	l.parser.Assets, l.parser.Styles = o.Assets || o.Audit, o.Audit
	l.parser.IDs, l.parser.Audit = o.Fragments || o.Audit, o.Audit
	l.page, l.doc, l.scope = page, l.parser.Parse(page), o.Scope.For(page.URL)
	l.own, l.base = weburl.NewBase(page.URL, nil), weburl.NewBase(page.URL, queryCharset(page.Charset))
	l.base = l.base.Rebase(l.doc.Base)
	l.forget()
	l.setFacts()
	l.addAll()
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
	clear(l.written[:])
	l.targets, l.canonicals, l.size = l.targets[:0], nil, 0
}

func (l *linker) addAll() {
	if l.page.Redirect() {
		l.add(l.redirect())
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
		if link.Unnamed && to.URL != l.page.URL {
			l.page.EmptyLinks = appendNew(l.page.EmptyLinks, to.URL)
		}
		if l.fragments != nil && !to.external && (link.Kind == record.KindA || link.Kind == record.KindArea) {
			l.addFragment(to.URL, link)
		}
	}
	if l.doc.TooMany {
		l.truncate(fmt.Sprintf("more than %d links", htmldoc.MaxLinks))
	} else if l.doc.TooManyIDs {
		l.truncate(fmt.Sprintf("more than %d ids", htmldoc.MaxLinks))
	}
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
	t := target{Link: weburl.Link{URL: url}, link: l.redirect()}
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
}

// recent is an anchor as it was written, up to its fragment.
type recent struct {
	written string
	inMain  bool
	destination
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
	slot := &l.written[uint8(maphash.String(seed, written))]
	if slot.written != written || !slot.inMain && l.doc.InMain(link) {
		*slot = recent{written, l.doc.InMain(link), l.add(link)}
	}
	return slot.destination
}

func (l *linker) add(link *htmldoc.Link) destination {
	url, err := l.baseOf(link).Resolve(link.Href)
	if err != nil {
		if err != weburl.ErrScheme {
			l.keep(l.unusable(link, err))
		}
		return destination{}
	}
	if strings.HasSuffix(url, hiddenAddress) {
		return destination{}
	}
	t := l.classify(url, link)
	route := weburl.Route(link.Href)
	if route == "" || t.External || t.Skip == record.SkipOtherHost || link.Kind == record.KindAsset {
		l.keep(t)
		return destination{t.URL, t.External}
	}
	l.keep(target{Link: weburl.Link{URL: t.URL + route, Skip: record.SkipFragment}, link: link})
	if t.URL != l.page.URL { // the route is not followed, but the page that has it is
		l.keep(t)
	}
	return destination{}
}

// hiddenAddress is what Cloudflare writes for a mail address. Its script turns that back into mailto:.
const hiddenAddress = "/cdn-cgi/l/email-protection"

func (l *linker) appendRecords(out []byte) []byte {
	l.page.Links, l.page.ExternalLinks = len(l.targets), 0
	out = slices.Grow(out, l.size+l.size/4)
	r := record.Record{Depth: l.page.Depth + 1, From: l.page.URL, Orphan: l.page.Orphan}
	for i := range l.targets {
		t := &l.targets[i]
		r.URL, r.External, r.Skip, r.Check = t.URL, t.External, t.Skip, t.Check
		r.Place = ""
		if !t.inMain && (t.External || l.options.Audit) {
			r.Place = l.doc.Place(t.link)
		}
		r.Kind, r.Anchor, r.Rel = t.link.Kind, l.doc.Anchor(t.link), t.link.Rel
		out = r.AppendLink(out)
		if t.External {
			l.page.ExternalLinks++
		}
	}
	return out
}
