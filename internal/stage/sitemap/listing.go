// Package sitemap owns the sitemap protocol (sitemaps.org): reading a site's
// sitemaps, and writing and publishing ours.
package sitemap

import (
	"cmp"
	"fmt"
	"slices"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/sortedset"
)

// A Warn takes a message for the user, about something that does not stop the work.
type Warn func(format string, args ...any)

// The lengths that the protocol's schema allows a <loc>.
const (
	minLoc = 12
	maxLoc = 2048
)

// A listing gathers the pages of a sitemap, in any order and any number of times each.
type listing struct {
	pages      *sortedset.Sorter // loc → the elements that follow it
	translated bool
	unfit      int
	example    string // of the unfit
}

func newListing() *listing { return &listing{pages: newSorter()} }

func (l *listing) close() { closeSorter(l.pages) }

// admits reports whether the protocol allows a URL, and counts those that it does not.
func (l *listing) admits(url string) bool {
	n := len(weburl.Strict(url))
	if n < minLoc || n > maxLoc {
		l.unfit, l.example = l.unfit+1, url
	}
	return minLoc <= n && n <= maxLoc
}

// add takes a page that the listing admits. Each alternate is a language and a URL, joined.
func (l *listing) add(url, lastmod string, alternates []string) error {
	var elements []byte
	if lastmod != "" {
		elements = fmt.Appendf(elements, "<lastmod>%s</lastmod>", lastmod)
	}
	for _, alternate := range slices.Compact(alternates) {
		fields := split([]byte(alternate))
		elements = fmt.Appendf(elements, `<xhtml:link rel="alternate" hreflang="%s" href="%s"/>`, fields[0], escapeXML(weburl.Strict(fields[1])))
		l.translated = true
	}
	return l.pages.Add([]byte(weburl.Strict(url)), elements)
}

// write replaces the sitemap at to and returns the number of pages in it. With none it replaces nothing.
func (l *listing) write(to place, format Format, warn Warn) (int, error) {
	if l.unfit > 0 {
		warn("%s leaves out %s, such as %.80s: the protocol allows %d to %d characters",
			to.name, plural(l.unfit, "URL"), l.example, minLoc, maxLoc)
	}
	w := &writer{to: to, format: format, start: urlsetStart}
	if l.translated {
		w.start = translatedStart
	}
	err := eachLast(l.pages, func(loc, elements []byte) error { return w.add(string(loc), string(elements)) })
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
