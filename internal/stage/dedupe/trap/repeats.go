package trap

import "strings"

// Each repeat puts its pattern into debt, and the distinct pages that the
// pattern leads to pay that off. While the debt is at its limit, links that
// probably lead to more repeats are held.

const (
	mostDebt      = 250
	nestedCost    = 9    // added, for a URL whose parameter or path nests
	newKindCredit = 4    // for a new page of another kind, such as a listing's item
	mostLed       = 2000 // known pages that a pattern's sketch tells apart

	repeatReason = "its pages repeat one another, or differ only in a date or an echo of the URL"
)

// doubts reports whether a link probably leads to another repeat: it leads to a
// shape that repeats, and comes from a repeat or has a query.
func (g *Gate) doubts(from, url string, to *shape) bool {
	fromRepeat := g.isFromRepeat(from)
	if fromRepeat && to.Pages == 0 {
		to.Repeats = 1 // presumed, until its pages come
	}
	return to.repeating() && (fromRepeat || strings.Contains(url, "?"))
}

func (g *Gate) isFromRepeat(from string) bool { return len(g.repeats) > 0 && g.repeats[sumOf(from)] }

// noteKnownLink credits a repeat's link to a distinct page that is known already, as on the page of a tag.
func (g *Gate) noteKnownLink(from, url string) {
	if to := g.named[nameOf(url)]; to == nil || to.Pages == 0 || to.repeating() {
		return
	}
	p := g.patternOf(g.shapeOfPage(from))
	if p.Led.count() > mostLed {
		p.Led = nil
	}
	before := int(p.Led.count())
	p.Led = p.Led.with(hashOf(url))
	p.credit += max(int(p.Led.count())-before, 0)
}

// joinRepeating makes one pattern of repeating shapes that have the same pages,
// or of which one supplies the other.
func (g *Gate) joinRepeating() {
	edges := make(graph, len(g.Shapes))
	for pair := range g.alike {
		if pair[0].repeating() && pair[1].repeating() {
			edges.connect(pair[0].id, pair[1].id)
		}
	}
	for _, s := range g.Shapes {
		edges.connect(s.id, s.Leader)
		if !s.repeating() {
			continue
		}
		for rank, id := range s.suppliers() {
			if from := g.Shapes[id]; from.repeating() && (rank == 0 && s.Pages > 0 || grows(from.Name, s.Name)) {
				edges.connect(s.id, id)
			}
		}
	}
	g.joinComponents(edges, g.Budget, func(shapes []*shape) bool {
		repeats := 0
		for _, s := range shapes {
			repeats += s.Repeats
		}
		return repeats > mostDebt/10 // a few pages may mislead
	})
}

// limitRepeats updates each pattern's debt, and limits those whose doubted links exceed what is left.
func (g *Gate) limitRepeats(decisions []*decision, supplies map[edge]*supply) {
	for pair, n := range g.originals {
		if pair[0].repeating() && !pair[1].repeating() {
			g.patternOf(pair[0]).credit += newKindCredit * n
		}
	}
	arrivals := map[*decision]int{}
	for e, s := range supplies {
		if e.doubted {
			arrivals[decisions[e.to.id]] += s.paged + s.other.Fresh
		}
	}
	for _, s := range g.Shapes {
		if d := decisions[s.id]; s.Pattern != nil {
			d.Debt = min(max(d.Debt, 0)+d.cost, mostDebt) - d.credit
			d.limit(arrivals[d], g.Options)
		}
	}
}

func (d *decision) limit(arrivals int, opts Options) {
	held := 0
	for _, s := range d.shapes {
		if s.repeating() {
			held += s.Waiting
		}
	}
	d.repeatRoom = mostDebt - d.Debt
	if opts.Guaranteed {
		d.repeatRoom = max(d.repeatRoom, opts.Budget-d.Admitted)
	}
	runningOut := 2*(held+arrivals) <= d.repeats
	d.limited = opts.Budget > 0 && held+arrivals > d.repeatRoom && !runningOut
	if d.limited {
		d.waiting += d.repeatRoom - held
	}
}
