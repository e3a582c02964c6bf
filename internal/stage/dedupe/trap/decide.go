package trap

import (
	"bytes"
	"errors"
)

// Decide judges the batch, and divides its links and those held earlier into admitted and held.
func (g *Gate) Decide() error {
	g.addShapes(g.newShapes)
	supplies := map[edge]*supply{}
	err := g.unseen.Each(func(url, value []byte) error {
		return g.addEntry(g.classified, url, g.classify(string(url), readEntry(value), supplies))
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
	err = g.classified.Each(func(url, value []byte) error { return g.route(url, readEntry(value), arrivals) })
	if err := errors.Join(err, g.classified.Close()); err != nil || g.Passive {
		return err
	}
	return g.serveQueues(arrivals)
}

// classify fills in an entry, and counts its link as evidence if the URL is new.
func (g *Gate) classify(url string, e entry, supplies map[edge]*supply) entry {
	from, held, year := fromOf(e.link), e.flags&flagHeld != 0, yearOf(url)
	if exempt(e.link) {
		e.flags |= flagExempt
	} else {
		e.supplier = g.shapeOfPage(from).id
	}
	if !held {
		e.shape = g.shapeOf(url).id
		g.Shapes[e.shape].count(year != 0, year == 0 && isSerial(url))
	}
	if e.flags&flagExempt != 0 {
		return e
	}
	s := g.Shapes[e.shape]
	if g.doubts(from, url, s) {
		e.flags |= flagDoubted
	}
	if held {
		return e
	}
	key := edge{g.Shapes[e.supplier], s, e.flags&flagDoubted != 0}
	if supplies[key] == nil {
		supplies[key] = new(supply)
	}
	s.From[e.supplier]++
	if paging(from, url) && (year == 0 || !s.dated()) {
		e.flags |= flagPaged
		supplies[key].paged++
		return e
	}
	r := &supplies[key].other
	r.Fresh++
	if year != 0 || combines(from, url) {
		r.Combined++
	}
	return e
}

// route admits a link, or puts it in its shape's queue.
func (g *Gate) route(url []byte, e entry, arrivals []int) error {
	from, to := g.decisions[e.supplier], g.decisions[e.shape]
	limited := to.limited && e.flags&flagDoubted != 0
	free := e.flags&flagExempt != 0 || !limited && !from.holding && (e.flags&flagPaged != 0 || !from.dependsOn(to))
	switch {
	case e.flags&flagHeld != 0:
		return g.routeHeld(url, e, free || g.Passive || to.limited && !limited && !to.holding)
	case free:
		return g.addEntry(g.admitted, url, e)
	}
	e.flags |= flagCounted
	if to.waiting <= to.room && !limited {
		return g.addEntry(g.admitted, url, e)
	}
	arrivals[e.shape]++
	return g.addEntry(g.queued, g.queueKey(url, e), e)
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
