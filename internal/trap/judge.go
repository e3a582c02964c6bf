package trap

import "math"

// A supply is the new URLs that one shape gave another in this batch.
type supply struct {
	paged int // later pages of a thread or listing
	other sample
}

type edge struct {
	from, to *shape
	doubted  bool // its links promise only more repeats
}

// A decision is what one pattern may do in this batch.
type decision struct {
	*pattern
	shapes   []*shape
	supplier *decision // the other pattern that gave it most, if any
	fed      bool      // and that was more than it gave itself

	waiting    int  // URLs that want a place in its budget
	room       int  // how many of them get one
	repeatRoom int  // how many doubted URLs its debt allows
	limited    bool // there are more than that
	judged     bool
	holding    bool // it holds URLs back, so its links are never free
}

// judge weighs the batch, and sets each pattern's room.
func (t *table) judge(decisions []*decision, supplies map[edge]*supply, budget int) {
	for e, s := range supplies {
		from, to := decisions[e.from.id], decisions[e.to.id]
		if from.descends(to) {
			to.Next = to.Next.plus(s.other)
		}
		if from.descends(to) && !(e.doubted && to.limited) {
			to.waiting += s.other.Fresh
		}
	}
	each := func(do func(*decision)) {
		for id, s := range t.Shapes {
			if s.Pattern != nil {
				do(decisions[id])
			}
		}
	}
	each(func(d *decision) {
		d.Next.Known = known(d.shapes)
		d.learn(budget)
	})
	each(func(d *decision) { d.decide(budget) })
	each(func(d *decision) { d.holding, d.judged = d.waiting > d.room, false })

	// Now that it is known which patterns hold URLs, their links want places too.
	for e, s := range supplies {
		from, to := decisions[e.from.id], decisions[e.to.id]
		if !from.holding || e.doubted && to.limited {
			continue
		}
		if to.waiting += s.paged; !from.descends(to) {
			to.waiting += s.other.Fresh
		}
	}
	each(func(d *decision) { d.decide(budget) })
	each(func(d *decision) {
		if budget > 0 && d.Spent+d.room > max(budget, d.Earned) {
			d.Earned = d.Spent + d.room
		}
		if d.limited && d.waiting <= d.room {
			d.Reason = repeatReason
		}
	})
}

// newDecisions returns that of each shape's pattern.
func (t *table) newDecisions() []*decision {
	decisions := make([]*decision, len(t.Shapes))
	for _, s := range t.Shapes {
		if decisions[s.Leader] == nil {
			decisions[s.Leader] = &decision{pattern: t.patternOf(s)}
		}
		d := decisions[s.Leader]
		d.shapes, d.waiting = append(d.shapes, s), d.waiting+s.Waiting
		decisions[s.id] = d
	}
	for id, s := range t.Shapes {
		if s.Pattern != nil {
			decisions[id].findSupplier(t, decisions)
		}
	}
	return decisions
}

func (d *decision) findSupplier(t *table, decisions []*decision) {
	whole := shape{From: map[int]int{}}
	for _, s := range d.shapes {
		for id, n := range s.From {
			whole.From[t.Shapes[id].Leader] += n
		}
	}
	for rank, id := range whole.suppliers() {
		if decisions[id] != d {
			d.supplier, d.fed = decisions[id], rank == 0
			return
		}
	}
}

// descends reports whether a pattern is origin, or lives on what origin feeds
// it. Its links to origin are then origin's own, by a detour.
func (d *decision) descends(origin *decision) bool {
	const longestDetour = 8
	for range longestDetour {
		if d == origin || !d.fed {
			break
		}
		d = d.supplier
	}
	return d == origin
}

// decide sets the room. A pattern that lives on a held one earns nothing,
// however soon it would end: it is what hangs on a trap.
func (d *decision) decide(budget int) {
	if d.judged {
		return
	}
	d.judged, d.room, d.Reason = true, math.MaxInt, ""
	if budget == 0 {
		return
	}
	allowance, reason := d.allowance(d.waiting, budget)
	if have := max(budget, d.Earned); d.fed && d.Spent+d.waiting > have {
		if d.supplier.decide(budget); d.supplier.waiting > d.supplier.room {
			allowance, reason = have, "its links come from "+d.supplier.Name+", which is held"
		}
	}
	d.room, d.Reason = max(allowance-d.Spent, 0), reason
}
