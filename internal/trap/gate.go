package trap

import (
	"bytes"
	"errors"

	"pipecrawl/internal/record"
	"pipecrawl/internal/sortedset"
)

// Options say how a Gate judges one batch.
type Options struct {
	Budget     int  // URLs that each pattern gets without evidence; 0 is no limit
	Guaranteed bool // and even if its pages repeat one another
	Passive    bool // admit every link that is offered, and release none
	Memory     int64
}

// A Gate stands between one batch's links and the frontier. Let it Learn the pages, Offer it
// the links, Decide, take what it Admitted, and Save. It changes nothing by itself.
type Gate struct {
	Options
	*table
	set        *sortedset.Set
	seen, held *sortedset.Finder

	newShapes newShapes
	watching  bool        // some pattern may come to need its reach
	decisions []*decision // by shape
	places    []int       // by shape: how many of its queue may go

	repeats   map[uint64]bool    // the sums of the URLs of this batch's repeats
	alike     map[[2]*shape]bool // shapes whose pages have one text
	originals map[[2]*shape]int  // pages that are no repeats, by the shape that led to them and their own

	pages    *sortedset.Sorter // a text's key → URL and from
	texts    *sortedset.Sorter // the keys that are new → the first page's signature
	unseen   *sortedset.Sorter // URL → entry
	weighed  *sortedset.Sorter // the same, with their shapes
	queued   *sortedset.Sorter // the queue's key → entry
	admitted *sortedset.Sorter // URL → entry
	kept     *sortedset.Sorter // URL → entry, for the set's held links
	key      []byte
	value    []byte

	lastText  []byte // the key of the page that was learnt last
	lastShape *shape

	page, pageName string // the last that supplied a link
}

// NewGate takes up the evidence and the held links of a set.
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
	for _, s := range []**sortedset.Sorter{&g.pages, &g.texts, &g.unseen, &g.weighed, &g.queued, &g.admitted, &g.kept} {
		*s = sortedset.NewSorter(opts.Memory/4, "")
	}
	for _, s := range t.Shapes {
		g.watching = g.watching || s.Pattern != nil && g.watched(s.Pattern)
	}
	return g, nil
}

// Close gives back the gate's memory and temporary files.
func (g *Gate) Close() error {
	return errors.Join(g.pages.Close(), g.texts.Close(), g.unseen.Close(), g.weighed.Close(), g.queued.Close(), g.admitted.Close(), g.kept.Close())
}

func (g *Gate) watched(p *pattern) bool { return p.Next.Pages > 0 && p.Spent > g.Budget/4 }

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
	if g.watching && !exempt(link) {
		g.noteReach(fromOf(link), url)
	}
	if seen {
		if len(g.repeats) > 0 && g.isFromRepeat(fromOf(link)) {
			g.noteLead(fromOf(link), string(url))
		}
		return nil
	}
	old, wasHeld, err := g.heldEntry(url)
	if err != nil {
		return err
	}
	if wasHeld {
		return g.send(g.unseen, url, entry{link: link, shape: old.shape, flags: flagHeld})
	}
	if name := nameOf(string(url)); g.named[name] == nil {
		var supplier *shape
		if !exempt(link) {
			supplier = g.shapeOfPage(fromOf(link))
		}
		g.newShapes.note(supplier, name)
	}
	return g.send(g.unseen, url, entry{link: link})
}

func (g *Gate) noteReach(from string, url []byte) {
	supplier := g.shapeOfPage(from)
	if p := g.patternOf(supplier); g.watched(p) && !echoes(from, string(url)) {
		if to := g.named[nameOf(string(url))]; to == nil || to.Leader != supplier.Leader {
			p.Next.Reach = p.Next.Reach.with(hashOf(string(url)))
		}
	}
}

func (g *Gate) send(to *sortedset.Sorter, key []byte, t entry) error {
	g.value = t.append(g.value[:0])
	return to.Add(key, g.value)
}

// Decide weighs the batch, and parts its links and those held earlier into admitted and held.
func (g *Gate) Decide() error {
	g.addShapes(g.newShapes)
	supplies := map[edge]*supply{}
	err := g.unseen.Each(func(url, value []byte) error {
		return g.send(g.weighed, url, g.weigh(string(url), readEntry(value), supplies))
	})
	if err := errors.Join(err, g.unseen.Close()); err != nil {
		return err
	}
	if g.Budget > 0 {
		g.joinRepeating()
		g.joinLoops(g.Budget)
	}
	g.decisions = g.newDecisions()
	g.limitRepeats(g.decisions, supplies)
	g.judge(g.decisions, supplies, g.Budget)
	arrivals := make([]int, len(g.Shapes))
	err = g.weighed.Each(func(url, value []byte) error { return g.route(url, readEntry(value), arrivals) })
	if err := errors.Join(err, g.weighed.Close()); err != nil || g.Passive {
		return err
	}
	return g.serveQueues(arrivals)
}

// weigh fills in an entry, and counts its link as evidence if the URL is new.
func (g *Gate) weigh(url string, t entry, supplies map[edge]*supply) entry {
	from, held, year := fromOf(t.link), t.flags&flagHeld != 0, yearOf(url)
	if !exempt(t.link) {
		t.supplier = g.shapeOfPage(from).id
	}
	if !held {
		t.shape = g.shapeOf(url).id
		g.Shapes[t.shape].count(year != 0, year == 0 && isSerial(url))
	}
	s := g.Shapes[t.shape]
	if exempt(t.link) {
		t.flags |= flagExempt
	} else if g.doubts(from, url, s) {
		t.flags |= flagDoubted
	}
	if held || t.flags&flagExempt != 0 {
		return t
	}
	e := edge{g.Shapes[t.supplier], s, t.flags&flagDoubted != 0}
	if supplies[e] == nil {
		supplies[e] = new(supply)
	}
	s.From[t.supplier]++
	if paging(from, url) && (year == 0 || !s.dated()) {
		t.flags |= flagPaged
		supplies[e].paged++
		return t
	}
	r := &supplies[e].other
	r.Fresh++
	if year != 0 || combines(from, url) {
		r.Combined++
	}
	return t
}

// route admits a link, or puts it in its shape's queue.
func (g *Gate) route(url []byte, t entry, arrivals []int) error {
	from, to := g.decisions[t.supplier], g.decisions[t.shape]
	limited := to.limited && t.flags&flagDoubted != 0
	free := t.flags&flagExempt != 0 || !limited && !from.holding && (t.flags&flagPaged != 0 || !from.descends(to))
	switch {
	case t.flags&flagHeld != 0:
		return g.meetAgain(url, t, free || g.Passive || to.limited && !limited && !to.holding)
	case free:
		return g.send(g.admitted, url, t)
	}
	if t.flags |= flagCounted; to.waiting <= to.room && !limited {
		return g.send(g.admitted, url, t)
	}
	arrivals[t.shape]++
	return g.send(g.queued, g.queueKey(url, t), t)
}

// meetAgain handles another link to a held URL, which keeps the better of the
// two. A sitemap's is never better: it would make a linked page an orphan.
func (g *Gate) meetAgain(url []byte, t entry, admit bool) error {
	old, _, err := g.heldEntry(url)
	if err != nil {
		return err
	}
	better := bytes.Compare(t.link, old.link) < 0 && !inSitemap(t.link)
	if better {
		old.link = t.link
	}
	if admit {
		old.flags = flagHeld
		return g.send(g.admitted, url, old)
	} else if better {
		old.flags &^= flagNew
		return g.send(g.kept, url, old)
	}
	return nil
}
