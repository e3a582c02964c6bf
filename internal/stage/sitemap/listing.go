// Package sitemap owns the sitemap protocol (sitemaps.org): reading a site's
// sitemaps, and writing and publishing ours.
package sitemap

import (
	"cmp"
	"fmt"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/sortedset"
)

// A Warn takes a message for the user, about something that does not stop the work.
type Warn func(format string, args ...any)

// A listing gathers the pages of a sitemap, in any order and any number of times each.
type listing struct {
	pages      *sortedset.Sorter // loc → the elements that follow it
	translated bool
	unfit      int
	example    string // of the unfit
}

func newListing() *listing { return &listing{pages: newSorter()} }

func (l *listing) close() { closeSorter(l.pages) }

// refuse counts a URL that the protocol does not allow.
func (l *listing) refuse(url string) { l.unfit, l.example = l.unfit+1, url }

// add takes a page whose URL the protocol allows.
func (l *listing) add(url, lastmod string, alternates []alternate) error {
	var elements []byte
	if lastmod != "" {
		elements = fmt.Appendf(elements, "<lastmod>%s</lastmod>", lastmod)
	}
	for _, a := range alternates {
		elements = fmt.Appendf(elements, `<xhtml:link rel="alternate" hreflang="%s" href="%s"/>`, a.language, escapeXML(weburl.Strict(a.url)))
		l.translated = true
	}
	return l.pages.Add([]byte(weburl.Strict(url)), elements)
}

// write replaces the sitemap at to and returns the number of pages in it. With none it replaces nothing.
func (l *listing) write(to place, format Format, warn Warn) (int, error) {
	if l.unfit > 0 {
		warn("%s leaves out %s, such as %.80s: the protocol allows %d to %d characters",
			to.name, plural(l.unfit, "URL"), l.example, result.MinLength, result.MaxLength)
	}
	w := &writer{to: to, format: format, start: urlsetStart}
	if l.translated {
		w.start = translatedStart
	}
	err := sortedset.Each(sortedset.Distinct(l.pages.Cursor()), func(loc, elements []byte) error { return w.add(string(loc), string(elements)) })
	if err == nil {
		err = w.commit()
	}
	w.discard()
	return w.total, cmp.Or(err, to.sweep())
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
