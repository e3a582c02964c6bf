package trap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/action"
)

// growth is what a shape's pages gave in this batch.
type growth struct {
	fromAlike  int    // new URLs like their own, from pages without text of their own
	page, link string // the best link to make up URLs from
	rank       int
}

// Decide judges the batch, and divides its links and those held earlier into admitted and held.
func (g *Gate) Decide() error {
	g.addShapes(g.newShapes)
	g.page = "" // its shape may be among them
	err := g.unseen.Each(func(url, value []byte) error {
		return g.addEntry(g.classified, url, g.classify(string(url), readEntry(value)))
	})
	if err := errors.Join(err, g.unseen.Close()); err != nil {
		return err
	}
	if g.Passive {
		return g.classified.Each(g.admitted.Add)
	}
	g.formPatterns()
	g.ask()
	g.formPatterns()
	if err := errors.Join(g.classified.Each(g.noteNewLink), g.known.Each(g.noteKnownLink), g.countIdle()); err != nil {
		return err
	}
	for _, s := range g.Shapes {
		if p := s.Pattern; p != nil {
			p.room = roomFor(p.evidence(), g.Budget, g.Given)
			p.Reason = p.why
		}
	}
	if err := errors.Join(g.classified.Each(g.route), g.classified.Close()); err != nil {
		return err
	}
	return g.serveQueues()
}

// classify fills in an entry, and counts its link if the URL is new.
func (g *Gate) classify(url string, e entry) entry {
	held := e.flags&flagHeld != 0
	if !held {
		e.shape = g.shapeOf(url).id
	}
	if exempt(e.link) {
		e.flags |= flagExempt
		return e
	}
	from := fromOf(e.link)
	supplier, s := g.shapeOfPage(from), g.Shapes[e.shape]
	e.supplier = supplier.id
	if held || e.link.CheckedOnly() {
		return e
	}
	if plain, _, _ := strings.Cut(url, "?"); e.flags&flagView != 0 && plain != s.lastViewed {
		s.Viewed, s.lastViewed = s.Viewed+1, plain
	}
	if s.From == nil {
		s.From = map[int]int{}
	}
	s.From[supplier.id]++
	supplier.Gave++
	if g.growth[supplier] == nil {
		g.growth[supplier] = new(growth)
	}
	grown, page, longer := g.growth[supplier], g.noted[sumOf(from)], extends(from, url)
	alike, near := page != nil && page.alike, s == supplier || longer
	if longer && s.Parent == "" {
		s.Parent = supplier.Name
	}
	g.lengthened += count(alike && longer)
	grown.fromAlike += count(alike && near)
	if rank := 1 + count(alike) + 2*count(near) + 4*count(s == supplier); rank > grown.rank && !action.InURL(from) {
		grown.page, grown.link, grown.rank = from, url, rank
	}
	return e
}

// noteNewLink credits a page that links to a new URL outside its pattern.
func (g *Gate) noteNewLink(url, value []byte) error {
	e := readEntry(value)
	from := fromOf(e.link)
	n := g.noted[sumOf(from)]
	if n == nil || e.flags&(flagExempt|flagHeld) != 0 || e.link.CheckedOnly() || g.Shapes[e.shape].Leader == n.shape.Leader {
		return nil
	}
	if to := g.Shapes[e.shape]; !extends(from, string(url)) || to.answer == finite {
		n.leadTo(to)
	}
	if g.patternOf(n.shape).Proof == "" {
		return nil
	}
	return g.facts.Add(linkedKey(n.shape, url), nil)
}

// noteKnownLink credits a page of an endless pattern that is the first of it to link to a known page, as in a second listing of the same items.
func (g *Gate) noteKnownLink(url, link []byte) error {
	n := g.noted[sumOf(fromOf(link))]
	p := g.patternOf(n.shape)
	if p.Proof == "" || record.Packed(link).CheckedOnly() || slices.Contains(g.replies[p.Proof].links, string(url)) {
		return nil
	}
	to := g.named[g.placed(string(url))]
	if to == nil || g.patternOf(to).Proof != "" {
		return nil
	}
	linked, err := g.seen.Has(linkedKey(n.shape, url))
	if linked || err != nil {
		return err
	}
	n.leadTo(to)
	return g.facts.Add(linkedKey(n.shape, url), nil)
}

func linkedKey(from *shape, url []byte) []byte {
	return appendSum(binary.BigEndian.AppendUint16([]byte{linkedPrefix}, uint16(from.Leader)), string(url))
}

// route admits a link, or puts it in its shape's queue.
func (g *Gate) route(url, value []byte) error {
	e := readEntry(value)
	s, from := g.Shapes[e.shape], fromOf(e.link)
	p, page := g.patternOf(s), g.noted[sumOf(from)]
	own := g.isOwn(g.Shapes[e.supplier], s)
	doubted := p.Proof != "" && own && page.idle() || p.Proof == "" && mayBeCopy(string(url), e, s, page)
	free := e.flags&flagExempt != 0 || !own && !doubted
	switch {
	case e.flags&flagHeld != 0:
		return g.routeHeld(url, e, e.flags&flagExempt != 0 || !e.link.CheckedOnly() && (free || !doubted && p.counted > 0))
	case free || e.link.CheckedOnly():
		return g.addEntry(g.admitted, url, e)
	}
	e.flags |= flagCounted
	left := p.counted
	if p.Proof != "" && p.Invented < math.MaxInt && page.led() {
		left = p.leading
	}
	if doubted || left <= 0 {
		return g.addEntry(g.queued, g.queueKey(url, e), e)
	}
	p.leading, p.counted = p.leading-1, p.counted-1
	return g.addEntry(g.admitted, url, e)
}

// isOwn reports whether a link stays in its pattern. Shapes that feed each other count as
// one, so that they meet the limits too; so does any shape that has given more than the hard limit.
func (g *Gate) isOwn(from, to *shape) bool {
	mutual := min(from.From[to.id], to.From[from.id]) > g.Budget
	return from.Leader == to.Leader || g.patternOf(to).Proof == "" && (mutual || to.Gave/mostURLs > g.Budget)
}

// mayBeCopy reports whether a link probably leads to a copy: it shows a known page under a token
// or among copies, as a file at some commit does; or it leads from a copy into a shape of them.
func mayBeCopy(url string, e entry, s *shape, page *noted) bool {
	if s.hasViews() && (hasToken(url) || e.flags&flagView != 0 && 2*s.Copies > s.Pages) {
		return true
	}
	fromCopy := page != nil && page.copied
	return fromCopy && 2*s.Copies >= s.Pages && (page.shape == s || strings.Contains(url, "?"))
}

// routeHeld handles another link to a held URL, which keeps the better of the
// two. A sitemap's is never better: it would make a linked page an orphan.
func (g *Gate) routeHeld(url []byte, e entry, admit bool) error {
	old, _, err := g.heldEntry(url)
	if err != nil {
		return err
	}
	better := bytes.Compare(e.link, old.link) < 0 && !inSitemap(e.link)
	if better {
		old.link = e.link
	}
	if admit {
		old.flags = flagHeld
		return g.addEntry(g.admitted, url, old)
	} else if better {
		old.flags &^= flagNew
		return g.addEntry(g.kept, url, old)
	}
	return nil
}
