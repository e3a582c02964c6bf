// Package trap owns the policy that ends a crawl of a site without end, and
// the links that it holds back. docs/traps.md explains it.
//
// URLs are grouped by shape (name.go). Once a shape's pages have given enough new URLs, some that
// cannot exist are made up (madeup.go), and the site's replies say whether it ends (answers.go). With what
// its pages have shown (pages.go), that decides how many more of its own links it gets (policy.go).
package trap

import (
	"bytes"
	"encoding/json"
	"errors"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/sortedset"
)

// Options say how a Gate judges one batch.
type Options struct {
	Budget  int  // URLs that a pattern gets if it is not known to end; 0 is no limit
	Given   bool // by the user
	Asking  bool // the Questions will be put to the site
	Passive bool // admit every link that is offered, and release none
	Memory  int64
}

// A Gate admits each of one batch's links to the frontier, or holds it. Let it Hear the replies, Learn the
// pages, Offer it the links, Decide, take what it Admitted, and Save. It changes nothing by itself.
type Gate struct {
	Options
	*table
	set               *sortedset.Set
	seen, held, plain *sortedset.Finder

	questions  []record.Record
	replies    map[string]*reply
	noted      map[uint64]*noted // by the sum of the URL
	showedNew  map[*shape]bool
	newShapes  newShapes
	lengthened int // new URLs that add to that of a page without text of its own, and so make new shapes
	growth     map[*shape]*growth

	pages      *sortedset.Sorter // a text's key → the page
	facts      *sortedset.Sorter // the set's new keys about pages
	known      *sortedset.Sorter // URL → link, for the links of noted pages to known URLs
	unseen     *sortedset.Sorter // URL → entry
	classified *sortedset.Sorter // the same, with their shapes
	queued     *sortedset.Sorter // the queue's key → entry
	admitted   *sortedset.Sorter // URL → entry
	kept       *sortedset.Sorter // URL → entry, for the set's held links
	waiting    *sortedset.Sorter // their keys in the queues

	key, value []byte
	lastText   []byte // the key of the page that was learnt last
	lastPlain  []byte // the last URL offered that has no query
	page       string // the last that supplied a link
	pageShape  *shape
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
	g := &Gate{Options: opts, table: t, set: set, seen: set.Finder(), held: set.Finder(), plain: set.Finder(), replies: map[string]*reply{},
		noted: map[uint64]*noted{}, showedNew: map[*shape]bool{}, newShapes: newShapes{}, growth: map[*shape]*growth{}}
	for _, s := range g.sorters() {
		*s = sortedset.NewSorter(opts.Memory/4, "")
	}
	return g, nil
}

func (g *Gate) sorters() []**sortedset.Sorter {
	return []**sortedset.Sorter{&g.pages, &g.facts, &g.known, &g.unseen, &g.classified, &g.queued, &g.admitted, &g.kept, &g.waiting}
}

// Close gives back the gate's memory and temporary files.
func (g *Gate) Close() (err error) {
	for _, s := range g.sorters() {
		err = errors.Join(err, (*s).Close())
	}
	return err
}

// exempt reports whether a link comes from a list that ends: the user's own, or a sitemap.
func exempt(link record.Packed) bool { return fromOf(link) == "" || inSitemap(link) }

func inSitemap(link record.Packed) bool { return link.Kind() == record.KindSitemap }

func fromOf(link record.Packed) string {
	_, from, _ := link.Unpack()
	return string(from)
}

// shapeOfPage is shapeOf for a link's from, which neighbours in the order of URLs often share.
func (g *Gate) shapeOfPage(from string) *shape {
	if from != g.page {
		g.page, g.pageShape = from, g.shapeOf(from)
	}
	return g.pageShape
}

// Offer takes the best link to each URL of the batch, in order of URL.
func (g *Gate) Offer(url []byte, link record.Packed, seen bool) error {
	if !bytes.ContainsRune(url, '?') {
		g.lastPlain = append(g.lastPlain[:0], url...)
	}
	if seen {
		if len(g.replies) > 0 && g.noted[sumOf(fromOf(link))] != nil {
			return g.known.Add(url, link)
		}
		return nil
	}
	if bytes.Contains(url, []byte(madeUpWord)) && !exempt(link) {
		return nil // a page that lists recent visits or searches repeats a question
	}
	old, wasHeld, err := g.heldEntry(url)
	if err != nil {
		return err
	}
	e := entry{link: link}
	if view, err := g.addsQuery(url); err != nil {
		return err
	} else if view {
		e.flags = flagView
	}
	if wasHeld {
		e.shape, e.flags = old.shape, e.flags|flagHeld
		return g.addEntry(g.unseen, url, e)
	}
	if name := nameOf(string(url)); g.named[name] == nil {
		var supplier *shape
		if !exempt(link) {
			supplier = g.shapeOfPage(fromOf(link))
		}
		g.newShapes.note(supplier, name)
	}
	return g.addEntry(g.unseen, url, e)
}

// addsQuery reports whether a URL has a query, and is known without it.
func (g *Gate) addsQuery(url []byte) (bool, error) {
	plain, _, hasQuery := bytes.Cut(url, []byte("?"))
	if !hasQuery || bytes.Equal(plain, g.lastPlain) {
		return hasQuery, nil
	}
	return g.plain.Has(plain)
}

func (g *Gate) addEntry(to *sortedset.Sorter, key []byte, e entry) error {
	g.value = e.append(g.value[:0])
	return to.Add(key, g.value)
}

// Admitted visits the links that go on, in order of URL. Call it once.
func (g *Gate) Admitted(visit func(url []byte, link record.Packed) error) error {
	spending := map[*shape]bool{}
	return sortedset.Each(sortedset.Distinct(g.admitted.Cursor()), func(url, value []byte) error {
		e := readEntry(value)
		s := g.Shapes[e.shape]
		if e.flags&flagHeld != 0 {
			s.Waiting--
			s.Stale = s.Stale || s.Example == string(url)
		}
		if e.flags&flagCounted != 0 {
			s.Spent, s.Levels = s.Spent+1, s.Levels+count(!spending[s])
			spending[s] = true
		}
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
	if err := sortedset.Each(sortedset.Distinct(g.facts.Cursor()), add); err != nil {
		return nil, err
	}
	if err := g.kept.Each(func(url, value []byte) error { return add(g.heldKey(url), value) }); err != nil {
		return nil, err
	}
	if err := g.waiting.Each(add); err != nil {
		return nil, err
	}
	g.Batches++
	return json.Marshal(g.table)
}
