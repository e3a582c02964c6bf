package dedupe

import (
	"bytes"
	"hash/maphash"
	"io"
	"slices"
	"unsafe"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/sortedset"
)

// A gatherer puts the input's records into a sorter, as URL and packed record.
type gatherer struct {
	Counts
	links  *sortedset.Sorter
	all    bool
	recent recent
	link   record.LinkLine
	packed record.Packed
}

func gather(in *record.Reader, links *sortedset.Sorter, all bool) (Counts, error) {
	defer in.Close()
	g := gatherer{links: links, all: all}
	for {
		line, err := in.Line()
		if err == io.EOF {
			return g.Counts, nil
		} else if err != nil {
			return g.Counts, err
		}
		done, err := g.takeFast(line.Text)
		if !done {
			if err = line.Parse(&g.link.Record); err != nil {
				err = in.Malformed(line, err)
			} else {
				err = g.take(&g.link.Record)
			}
		}
		if err != nil {
			return g.Counts, err
		}
	}
}

// take is the plain path, which defines what takeFast must do.
func (g *gatherer) take(rec *record.Record) error {
	if !rec.Followed() && !g.all {
		g.PassedOver++
		return nil
	}
	g.Taken++
	g.packed = rec.Pack(g.packed[:0])
	return g.links.Add([]byte(rec.URL), g.packed)
}

// takeFast handles a bare URL or a link record that is in canonical form already.
func (g *gatherer) takeFast(line []byte) (done bool, err error) {
	if line[0] != '{' {
		if !isCanonical(unsafe.String(unsafe.SliceData(line), len(line))) { // which keeps nothing
			return false, nil
		}
		g.Taken++
		return true, g.links.Add(line, nil)
	}
	link := &g.link
	if !link.Scan(line) {
		return false, nil
	}
	if !link.Followed() && !g.all {
		g.PassedOver++
		return true, nil
	}
	g.packed = link.Pack(g.packed[:0])
	slot := g.recent.slot(link.URL)
	if !slot.beats(link.URL, g.packed) {
		if !isCanonical(link.URL) {
			return false, nil
		}
		slot.set(link.URL, g.packed)
		err = g.links.Add([]byte(link.URL), g.packed)
	}
	g.Taken++
	return true, err
}

func isCanonical(url string) bool {
	canonical, _, err := weburl.Typed(url)
	return err == nil && canonical == url
}

const (
	recentSlots = 1 << 14
	recentWidth = 512 // the longest link that is remembered
)

// recent remembers some links that were taken. Most of a level's links name a
// URL that another page has named, and need not be sorted only to lose.
type recent struct {
	slots []remembered
	seed  maphash.Seed
	asked int
}

type remembered struct {
	text    []byte // the URL, then the packed record
	urlSize int
}

func (r *recent) slot(url string) *remembered {
	r.asked++
	if r.asked > 4*len(r.slots) && len(r.slots) < recentSlots { // a small level should not pay for many
		r.slots, r.seed = make([]remembered, max(16*len(r.slots), 64)), maphash.MakeSeed()
	}
	return &r.slots[maphash.String(r.seed, url)&uint64(len(r.slots)-1)]
}

func (r *remembered) beats(url string, link []byte) bool {
	return string(r.text[:r.urlSize]) == url && bytes.Compare(r.text[r.urlSize:], link) <= 0
}

func (r *remembered) set(url string, link []byte) {
	if len(url)+len(link) <= recentWidth {
		r.text, r.urlSize = append(append(slices.Grow(r.text[:0], len(url)+len(link)), url...), link...), len(url)
	}
}
