package extract

import (
	"cmp"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/htmldoc"
)

// A target is a URL that a page links to, with the best of the links to it so far.
type target struct {
	weburl.Link
	link   *htmldoc.Link
	inMain bool // some anchor to it is in the main text
}

// rank orders the links to one target: an action wins, then one that can be followed, then an
// anchor. An asset comes last, because its body would not be read.
func (t *target) rank() (rank int) {
	if t.Skip == record.SkipAction && t.link.Click() != htmldoc.Submits { // a GET of the same URL is another request
		rank += 8
	}
	if t.Skip == "" {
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

// loads reports whether a browser requests the target without a click.
func (t *target) loads() bool {
	return t.link.Kind == record.KindAsset || t.link.Kind == record.KindFrame
}

func (l *linker) classify(url string, link *htmldoc.Link) target {
	t := target{Link: l.scope.Link(url, l.page.Depth+1), link: link}
	self := t.URL == l.page.URL
	// What a checked page leads to is only checked too, unless the way leads back below --under.
	t.Check = t.Check || l.page.Check && t.Skip == "" && !t.External && l.scope.IsUnder(l.page.URL)
	t.Check = t.Check && link.Kind != record.KindAsset
	switch {
	case t.Skip != record.SkipExcluded && !self && l.isAction(t.URL, link):
		t.Skip, t.Check = record.SkipAction, false
	case t.External || t.Skip == record.SkipOtherHost:
	case link.Data:
		t.Skip, t.Check = record.SkipData, false
	case l.isNofollow(link) && !l.options.FollowNofollow:
		mayCheck := !l.page.SignedIn || l.options.FollowActions
		t.Skip, t.Check = record.SkipNofollow, l.options.Audit && t.Skip == "" && mayCheck
	case self && link.Kind == record.KindRedirect:
		t.URL = url // the site requires a parameter: without it the page would never be read
	case self && t.Skip == record.SkipExcluded && l.page.From == "":
		t.Skip = "" // a start URL is exempt
	}
	return t
}

// isNofollow spares what a browser loads without a click.
func (l *linker) isNofollow(link *htmldoc.Link) bool {
	if link.Kind == record.KindAsset || link.Kind == record.KindRefresh {
		return false
	}
	return l.doc.Facts.NoFollow || link.Rel != "" && link.NoFollow()
}

// asWritten stands for a link that has no canonical form.
func asWritten(link *htmldoc.Link) string {
	written := weburl.Redact(link.Href)
	return cmp.Or(written[:min(len(written), keptOfLong)], "@") // all of it may be credentials, and a record needs a URL
}

func (l *linker) unusable(link *htmldoc.Link, cause error) target {
	t := target{Link: weburl.Link{URL: asWritten(link), Skip: record.SkipInvalid}, link: link}
	if cause != weburl.ErrLong {
		return t
	}
	if start, err := l.baseOf(link).Resolve(link.Href[:min(len(link.Href), keptOfLong)]); err == nil {
		if _, _, skip := l.scope.Classify(start, 0); skip == record.SkipTrap {
			t.URL, t.Skip = start, skip
		}
	}
	return t
}

func (l *linker) keep(t target) {
	t.inMain = t.link.Kind == record.KindA && l.doc.InMain(t.link)
	i, seen := l.indexes[t.URL]
	if !seen {
		l.indexes[t.URL] = len(l.targets)
		l.targets = append(l.targets, t)
		l.size += len(t.URL) + len(l.page.URL) + len(`{"url":"","depth":1,"from":"","kind":"a"}`)
		return
	}
	best := &l.targets[i]
	if l.options.Audit && t.loads() != best.loads() && t.URL != l.page.URL {
		l.page.AlsoLoaded = appendNew(l.page.AlsoLoaded, t.URL)
	}
	inMain := best.inMain || t.inMain
	if t.rank() > best.rank() {
		*best = t
	}
	best.inMain = inMain
}
