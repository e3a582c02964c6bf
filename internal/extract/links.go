package extract

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"pipecrawl/internal/htmldoc"
	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

const (
	// maxLinkBytes bounds the link records of one page, each of which repeats the page's URL.
	maxLinkBytes = 48 << 20
	// keptOfLong is how much of a link beyond weburl.MaxLength goes into its record.
	keptOfLong = 4096
)

// A target is a URL that a page links to, with the best of the links to it so far.
type target struct {
	url, skip string
	external  bool
	link      *htmldoc.Link
}

// rank orders the links to one target: one that can be followed wins, then an
// anchor. An asset comes last, because its body would not be read.
func (t *target) rank() (rank int) {
	if t.skip == "" {
		rank += 4
	}
	if t.link.Kind == record.KindA {
		rank += 2
	}
	if t.link.Kind != record.KindAsset {
		rank++
	}
	return rank
}

// A linker finds the targets of one page after another, in the same memory.
type linker struct {
	options *Options
	parser  htmldoc.Parser
	memo    weburl.Memo
	places  map[string]int // in targets
	written [256]string    // by hash
	targets []target

	page  *record.Record
	doc   *htmldoc.Document
	scope *weburl.Scope
	size  int // about what the targets' records will take
}

// read adds its facts to a page whose URL is canonical, and its link records to out.
func (l *linker) read(page *record.Record, out []byte) []byte {
	l.parser.Assets = l.options.Assets
	l.page, l.doc, l.scope = page, l.parser.Parse(page), l.options.Scope.For(page.URL)
	l.forget()

	page.Title, page.Description, page.Lang, page.Canonical = l.doc.Title, l.doc.Description, l.doc.Lang, ""
	page.NoIndex, page.Hash, page.NeedsJS, page.Counted = l.doc.NoIndex, l.doc.Hash, l.doc.NeedsJS, l.doc.Parsed
	l.addAll()
	return l.appendRecords(out)
}

// forget drops a large map, since clearing it would cost as much for every later page.
func (l *linker) forget() {
	if l.places == nil || len(l.places) > 200 {
		l.places = map[string]int{}
	}
	clear(l.places)
	clear(l.written[:])
	l.targets, l.size = l.targets[:0], 0
}

func (l *linker) addAll() {
	own := weburl.NewBase(l.page.URL, nil)
	if l.page.Redirect() {
		l.add(&own, l.redirect())
	}
	base := weburl.NewBase(l.page.URL, queryCharset(l.page.Charset))
	base = base.Rebase(l.doc.Base)
	for i := range l.doc.Links {
		switch link := &l.doc.Links[i]; {
		case l.size > maxLinkBytes:
			l.truncate(fmt.Sprintf("more than %d MiB of links", maxLinkBytes>>20))
			return
		case link.InHeader:
			l.add(&own, link)
		default:
			l.addOnce(&base, link)
		}
	}
	if l.doc.TooMany {
		l.truncate(fmt.Sprintf("more than %d links", htmldoc.MaxLinks))
	}
}

// redirect keeps the target of an asset an asset: it too is checked, not read.
func (l *linker) redirect() *htmldoc.Link {
	if l.page.Kind == record.KindAsset {
		return &htmldoc.Link{Href: l.page.Location, Kind: record.KindAsset}
	}
	return &htmldoc.Link{Href: l.page.Location, Kind: record.KindRedirect}
}

func (l *linker) truncate(excess string) {
	detail := "the page has " + excess + "; the rest are left out"
	l.options.Warn("%.200s: %s", l.page.URL, detail)
	if l.page.Truncated = true; l.page.Detail == "" {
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

// addOnce passes over an anchor that is written like a recent one, fragment
// aside, as most of a manual's are. Absolute links are seldom worth the look-up.
func (l *linker) addOnce(base *weburl.Base, link *htmldoc.Link) {
	written, route := link.Href, ""
	if i := strings.IndexByte(written, '#'); i >= 0 {
		written, route = written[:i+1], weburl.Route(written[i:]) // spaces before a fragment count
	}
	if link.Kind != record.KindA || link.Rel != "" || route != "" || written == "" || strings.HasPrefix(written, "http") {
		l.add(base, link)
	} else if slot := &l.written[uint8(maphash.String(seed, written))]; *slot != written {
		*slot = written
		l.add(base, link)
	}
}

func (l *linker) add(base *weburl.Base, link *htmldoc.Link) {
	url, to, err := l.memo.Follow(base, l.scope, link.Href, l.page.Depth+1)
	if err != nil {
		if err != weburl.ErrScheme {
			l.keep(l.unusable(base, link, err))
		}
		return
	}
	t := l.classify(url, to, link)
	if link.Kind == record.KindCanonical && l.page.Canonical == "" {
		l.page.Canonical = t.url
	}
	route := weburl.Route(link.Href)
	if route == "" || t.external || t.skip == record.SkipOtherHost || link.Kind == record.KindAsset {
		l.keep(t)
		return
	}
	l.keep(target{url: t.url + route, skip: record.SkipFragment, link: link})
	if t.url != l.page.URL { // the route is not followed, but the page that has it is
		l.keep(t)
	}
}

func (l *linker) classify(url string, to weburl.Link, link *htmldoc.Link) target {
	t := target{url: to.URL, external: to.External, skip: to.Skip, link: link}
	self := t.url == l.page.URL
	switch {
	case t.external || t.skip == record.SkipOtherHost:
	case l.nofollow(link):
		t.skip = record.SkipNofollow
	case self && link.Kind == record.KindRedirect:
		t.url = url // the site requires a parameter: without it the page would never be read
	case self && t.skip == record.SkipExcluded && l.page.From == "":
		t.skip = "" // a start URL is exempt
	}
	return t
}

// nofollow spares what a browser loads without a click.
func (l *linker) nofollow(link *htmldoc.Link) bool {
	if l.options.FollowNofollow || link.Kind == record.KindAsset || link.Kind == record.KindRefresh {
		return false
	}
	return l.doc.NoFollow || link.Rel != "" && link.NoFollow()
}

// unusable describes a link that has no canonical form, as it was written.
func (l *linker) unusable(base *weburl.Base, link *htmldoc.Link, cause error) target {
	written := weburl.Redact(link.Href)
	t := target{url: written[:min(len(written), keptOfLong)], skip: record.SkipInvalid, link: link}
	if t.url == "" {
		t.url = "@" // all of it may be credentials, and a record needs a URL
	}
	if cause != weburl.ErrLong {
		return t
	}
	if start, err := base.Resolve(link.Href[:min(len(link.Href), keptOfLong)]); err == nil {
		if _, _, skip := l.scope.Classify(start, 0); skip == record.SkipTrap {
			t.url, t.skip = start, skip
		}
	}
	return t
}

func (l *linker) keep(t target) {
	place, seen := l.places[t.url]
	if !seen {
		l.places[t.url] = len(l.targets)
		l.targets = append(l.targets, t)
		l.size += len(t.url) + len(l.page.URL) + len(`{"url":"","depth":1,"from":"","kind":"a"}`)
	} else if t.rank() > l.targets[place].rank() {
		l.targets[place] = t
	}
}

func (l *linker) appendRecords(out []byte) []byte {
	l.page.Links, l.page.ExternalLinks = len(l.targets), 0
	out = slices.Grow(out, l.size+l.size/4)
	r := record.Record{Depth: l.page.Depth + 1, From: l.page.URL, Orphan: l.page.Orphan}
	for i := range l.targets {
		t := &l.targets[i]
		r.URL, r.External, r.Skip = t.url, t.external, t.skip
		r.Kind, r.Anchor, r.Rel = t.link.Kind, l.doc.Anchor(t.link), t.link.Rel
		out = r.AppendLink(out)
		if t.external {
			l.page.ExternalLinks++
		}
	}
	return out
}
