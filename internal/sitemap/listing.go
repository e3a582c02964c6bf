// Package sitemap owns the sitemap protocol (sitemaps.org): reading a site's
// sitemaps, and writing and publishing ours.
package sitemap

import (
	"bytes"
	"cmp"
	"fmt"

	"pipecrawl/internal/sortedset"
	"pipecrawl/internal/weburl"
)

// A Warn takes a message for the user, about something that does not stop the work.
type Warn func(format string, args ...any)

// The lengths that the protocol's schema allows a <loc>.
const (
	minLoc = 12
	maxLoc = 2048
)

const sortMemory = 16 << 20

// A listing gathers the pages of a sitemap, in any order and any number of times each.
type listing struct {
	pages   *sortedset.Sorter // loc → lastmod
	unfit   int
	example string // of the unfit
}

// Pages are few beside links, and must not be what makes a large site cost more memory.
func newListing() *listing { return &listing{pages: sortedset.NewSorter(sortMemory/8, "")} }

func (l *listing) close() { _ = l.pages.Close() } // holds nothing that lasts

func (l *listing) add(url, lastmod string) error {
	loc := weburl.Strict(url)
	if len(loc) < minLoc || len(loc) > maxLoc {
		l.unfit, l.example = l.unfit+1, url
		return nil
	}
	return l.pages.Add([]byte(loc), []byte(lastmod))
}

// write replaces the sitemap at to and returns the number of pages in it. With none it replaces nothing.
func (l *listing) write(to place, format Format, warn Warn) (int, error) {
	if l.unfit > 0 {
		warn("%s leaves out %s, such as %.80s: the protocol allows %d to %d characters",
			to.name, plural(l.unfit, "URL"), l.example, minLoc, maxLoc)
	}
	w := newWriter(to, format)
	err := eachLast(l.pages, func(loc, lastmod []byte) error { return w.add(string(loc), string(lastmod)) })
	if err == nil {
		err = w.commit()
	}
	w.discard()
	return w.total, cmp.Or(err, to.sweep())
}

// eachLast calls visit once for each key, with its greatest value.
func eachLast(s *sortedset.Sorter, visit func(key, value []byte) error) error {
	var key, value []byte
	err := s.Each(func(k, v []byte) (err error) {
		if key != nil && !bytes.Equal(k, key) {
			err = visit(key, value)
		}
		key, value = append(key[:0], k...), append(value[:0], v...)
		return err
	})
	if err != nil || key == nil {
		return err
	}
	return visit(key, value)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
