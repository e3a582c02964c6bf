// Package trap owns the policy that ends a crawl of a site without end, and
// the links that it holds back. docs/traps.md explains it.
//
// URLs are grouped into patterns. A link from one pattern to another is
// admitted at once. One within a pattern is counted against its budget, and once
// that is spent the pattern goes on only while the evidence says that it will end.
// A pattern whose pages repeat one another is held much sooner.
package trap

import (
	"encoding/json"
	"errors"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/sortedset"
)

// Options say how a Gate judges one batch.
type Options struct {
	Budget     int  // URLs that each pattern gets without evidence; 0 is no limit
	Guaranteed bool // and even if its pages repeat one another
	Passive    bool // admit every link that is offered, and release none
	Memory     int64
}

// A Gate admits each of one batch's links to the frontier, or holds it. Let it Learn the pages, Offer it
// the links, Decide, take what it Admitted, and Save. It changes nothing by itself.
type Gate struct {
	Options
	*table
	set        *sortedset.Set
	seen, held *sortedset.Finder

	newShapes     newShapes
	anyNeedsReach bool        // needsReach is true of some pattern
	decisions     []*decision // by shape
	places        []int       // by shape: how many of its queue may go

	repeats   map[uint64]bool    // the sums of the URLs of this batch's repeats
	alike     map[[2]*shape]bool // shapes whose pages have one text
	originals map[[2]*shape]int  // pages that are no repeats, by the shape that led to them and their own

	pages      *sortedset.Sorter // a text's key → URL and from
	texts      *sortedset.Sorter // the keys that are new → the first page's signature
	unseen     *sortedset.Sorter // URL → entry
	classified *sortedset.Sorter // the same, with their shapes
	queued     *sortedset.Sorter // the queue's key → entry
	admitted   *sortedset.Sorter // URL → entry
	kept       *sortedset.Sorter // URL → entry, for the set's held links
	key        []byte
	value      []byte

	lastText  []byte // the key of the page that was learnt last
	lastShape *shape

	page, pageName string // the last that supplied a link
}

// NewGate reads the evidence and the held links of a set.
func NewGate(set *sortedset.Set, opts Options) (*Gate, error) {
	t, err := loadTable(set.Note)
	if err != nil {
		return nil, err
	}
	if opts.Passive {
		opts.Budget = 0
	}
	g := &Gate{Options: opts, table: t, set: set, seen: set.Finder(), held: set.Finder(), newShapes: newShapes{}}
	g.repeats, g.alike, g.originals = map[uint64]bool{}, map[[2]*shape]bool{}, map[[2]*shape]int{}
	for _, s := range []**sortedset.Sorter{&g.pages, &g.texts, &g.unseen, &g.classified, &g.queued, &g.admitted, &g.kept} {
		*s = sortedset.NewSorter(opts.Memory/4, "")
	}
	for _, s := range t.Shapes {
		g.anyNeedsReach = g.anyNeedsReach || s.Pattern != nil && g.needsReach(s.Pattern)
	}
	return g, nil
}

// Close gives back the gate's memory and temporary files.
func (g *Gate) Close() error {
	return errors.Join(g.pages.Close(), g.texts.Close(), g.unseen.Close(), g.classified.Close(), g.queued.Close(), g.admitted.Close(), g.kept.Close())
}

// needsReach reports whether a pattern has spent enough of its budget to be judged soon.
func (g *Gate) needsReach(p *pattern) bool { return p.Next.Pages > 0 && p.Spent > g.Budget/4 }

// exempt reports whether a link comes from a list that ends: the user's own, or a sitemap.
func exempt(link record.Packed) bool {
	_, from, _ := link.Unpack()
	return len(from) == 0 || inSitemap(link)
}

func inSitemap(link record.Packed) bool { return link.Kind() == record.KindSitemap }

func fromOf(link record.Packed) string {
	_, from, _ := link.Unpack()
	return string(from)
}

// shapeOfPage is shapeOf for a link's from, which neighbours in the order of URLs often share.
func (g *Gate) shapeOfPage(from string) *shape {
	if from != g.page {
		g.page, g.pageName = from, nameOf(from)
	}
	return g.shapeNamed(g.pageName, from)
}

// Offer takes the best link to each URL of the batch, in order of URL.
func (g *Gate) Offer(url []byte, link record.Packed, seen bool) error {
	if g.anyNeedsReach && !exempt(link) {
		g.noteReach(fromOf(link), url)
	}
	if seen {
		if len(g.repeats) > 0 && g.isFromRepeat(fromOf(link)) {
			g.noteKnownLink(fromOf(link), string(url))
		}
		return nil
	}
	old, wasHeld, err := g.heldEntry(url)
	if err != nil {
		return err
	}
	if wasHeld {
		return g.addEntry(g.unseen, url, entry{link: link, shape: old.shape, flags: flagHeld})
	}
	if name := nameOf(string(url)); g.named[name] == nil {
		var supplier *shape
		if !exempt(link) {
			supplier = g.shapeOfPage(fromOf(link))
		}
		g.newShapes.note(supplier, name)
	}
	return g.addEntry(g.unseen, url, entry{link: link})
}

func (g *Gate) noteReach(from string, url []byte) {
	supplier := g.shapeOfPage(from)
	if p := g.patternOf(supplier); g.needsReach(p) && !echoes(from, string(url)) {
		if to := g.named[nameOf(string(url))]; to == nil || to.Leader != supplier.Leader {
			p.Next.Reach = p.Next.Reach.with(hashOf(string(url)))
		}
	}
}

func (g *Gate) addEntry(to *sortedset.Sorter, key []byte, e entry) error {
	g.value = e.append(g.value[:0])
	return to.Add(key, g.value)
}

// Admitted visits the links that go on, in order of URL. Call it once.
func (g *Gate) Admitted(visit func(url []byte, link record.Packed) error) error {
	return sortedset.Each(sortedset.Distinct(g.admitted.Cursor()), func(url, value []byte) error {
		e := readEntry(value)
		s := g.Shapes[e.shape]
		if e.flags&flagHeld != 0 {
			s.Waiting--
			s.Stale = s.Stale || s.Example == string(url)
		}
		g.patternOf(s).admit(e.flags&flagCounted != 0, e.flags&flagPaged != 0)
		return visit(url, e.link)
	})
}

// NewlyHeld visits what this batch held, in order of URL, with pattern and reason.
func (g *Gate) NewlyHeld(visit func(*record.Record) error) error {
	return g.kept.Each(func(url, value []byte) error {
		if e := readEntry(value); e.flags&flagNew != 0 {
			return g.visitHeld(url, e, visit)
		}
		return nil
	})
}

// Save passes on the entries that the set must get after the admitted URLs,
// and returns the note to commit with them.
func (g *Gate) Save(add func(key, value []byte) error) (note []byte, err error) {
	if err := g.texts.Each(add); err != nil {
		return nil, err
	}
	if err := g.kept.Each(func(url, value []byte) error { return add(g.heldKey(url), value) }); err != nil {
		return nil, err
	}
	err = g.queued.Each(func(key, value []byte) error {
		id := readEntry(value).shape
		g.places[id]--
		if g.places[id] >= 0 {
			return nil
		}
		return add(key, nil)
	})
	if err != nil {
		return nil, err
	}
	g.Batches++
	return json.Marshal(g.table)
}
