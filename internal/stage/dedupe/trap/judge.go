package trap

import "math"

// A supply is the new URLs that one shape gave another in this batch.
type supply struct {
	paged int // later pages of a thread or listing
	other sample
}

type edge struct {
	from, to *shape
	doubted  bool // its links probably lead to more repeats
}

// A decision is what one pattern may do in this batch.
type decision struct {
	*pattern
	shapes    []*shape
	supplier  *decision // the other pattern that gave it most, if any
	dependent bool      // and that was more than it gave itself

	waiting    int  // URLs that need a place in its budget
	room       int  // how many of them get one
	repeatRoom int  // how many doubted URLs its debt allows
	limited    bool // there are more than that
	judged     bool
	holding    bool // it holds URLs back, so its links are never free
}

// judge adds the batch to the evidence, and sets each pattern's room.
func (t *table) judge(decisions []*decision, supplies map[edge]*supply, budget int) {
	for e, s := range supplies {
		from, to := decisions[e.from.id], decisions[e.to.id]
		if !from.dependsOn(to) {
			continue
		}
		to.Next = to.Next.plus(s.other)
		if !(e.doubted && to.limited) {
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
		d.recordSample(budget)
	})
	each(func(d *decision) { d.setRoom(budget) })
	each(func(d *decision) { d.holding, d.judged = d.waiting > d.room, false })

	// Now that it is known which patterns hold URLs, their links need places too.
	for e, s := range supplies {
		from, to := decisions[e.from.id], decisions[e.to.id]
		if !from.holding || e.doubted && to.limited {
			continue
		}
		to.waiting += s.paged
		if !from.dependsOn(to) {
			to.waiting += s.other.Fresh
		}
	}
	each(func(d *decision) { d.setRoom(budget) })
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
			d.supplier, d.dependent = decisions[id], rank == 0
			return
		}
	}
}

// dependsOn reports whether a pattern is origin, or gets most of its URLs from origin,
// directly or through others. Its links to origin then count as origin's own.
func (d *decision) dependsOn(origin *decision) bool {
	const mostSuppliers = 8
	for range mostSuppliers {
		if d == origin || !d.dependent {
			break
		}
		d = d.supplier
	}
	return d == origin
}

// setRoom sets the room. A pattern that depends on a held one earns nothing,
// however soon it would end: its pages are those that a trap links to.
func (d *decision) setRoom(budget int) {
	if d.judged {
		return
	}
	d.judged, d.room, d.Reason = true, math.MaxInt, ""
	if budget == 0 {
		return
	}
	allowance, reason := d.allowance(d.waiting, budget)
	if have := max(budget, d.Earned); d.dependent && d.Spent+d.waiting > have {
		d.supplier.setRoom(budget)
		if d.supplier.waiting > d.supplier.room {
			allowance, reason = have, "its links come from "+d.supplier.Name+", which is held"
		}
	}
	d.room, d.Reason = max(allowance-d.Spent, 0), reason
}
