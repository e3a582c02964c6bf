package trap

import "math"

// A supply is the new URLs that one shape gave another in this batch.
type supply struct {
	paged int // later pages of a thread or listing
	other round
}

type edge struct{ from, to *shape }

// A trial is one pattern's standing in this batch.
type trial struct {
	*pattern
	shapes   []*shape
	supplier *trial // the other pattern that gave it most, if any
	fed      bool   // and that was more than it gave itself

	waiting int // URLs that want a place in its budget
	room    int // how many of them get one
	judged  bool
	suspect bool // it holds URLs back, so its links vouch for nothing
}

// judge weighs the batch, and returns the trial of each shape's pattern.
func (t *table) judge(supplies map[edge]*supply, budget int) []*trial {
	trials := t.trials()
	for e, s := range supplies {
		from, to := trials[e.from.id], trials[e.to.id]
		if from.descends(to) {
			to.Next = to.Next.plus(s.other)
			to.waiting += s.other.Fresh
		}
	}
	each := func(do func(*trial)) {
		for id, s := range t.Shapes {
			if s.Pattern != nil {
				do(trials[id])
			}
		}
	}
	each(func(tr *trial) {
		tr.Next.Known = known(tr.shapes)
		tr.learn(budget)
	})
	each(func(tr *trial) { tr.decide(budget) })
	each(func(tr *trial) { tr.suspect, tr.judged = tr.waiting > tr.room, false })

	// Now that the suspects are known, their links want places too.
	for e, s := range supplies {
		from, to := trials[e.from.id], trials[e.to.id]
		if from.suspect {
			to.waiting += s.paged
		}
		if from.suspect && !from.descends(to) {
			to.waiting += s.other.Fresh
		}
	}
	each(func(tr *trial) { tr.decide(budget) })
	each(func(tr *trial) {
		if budget > 0 && tr.Spent+tr.room > max(budget, tr.Earned) {
			tr.Earned = tr.Spent + tr.room
		}
	})
	return trials
}

func (t *table) trials() []*trial {
	trials := make([]*trial, len(t.Shapes))
	for _, s := range t.Shapes {
		if trials[s.Leader] == nil {
			trials[s.Leader] = &trial{pattern: t.patternOf(s)}
		}
		tr := trials[s.Leader]
		tr.shapes, tr.waiting = append(tr.shapes, s), tr.waiting+s.Waiting
		trials[s.id] = tr
	}
	for id, s := range t.Shapes {
		if s.Pattern != nil {
			trials[id].findSupplier(t, trials)
		}
	}
	return trials
}

func (tr *trial) findSupplier(t *table, trials []*trial) {
	whole := shape{From: map[int]int{}}
	for _, s := range tr.shapes {
		for id, n := range s.From {
			whole.From[t.Shapes[id].Leader] += n
		}
	}
	for rank, id := range whole.suppliers() {
		if trials[id] != tr {
			tr.supplier, tr.fed = trials[id], rank == 0
			return
		}
	}
}

// descends reports whether a pattern is origin, or lives on what origin feeds
// it. Its links to origin are then origin's own, by a detour.
func (tr *trial) descends(origin *trial) bool {
	const longestDetour = 8
	for range longestDetour {
		if tr == origin || !tr.fed {
			break
		}
		tr = tr.supplier
	}
	return tr == origin
}

// decide sets the room. A pattern that lives on a held one earns nothing,
// however soon it would end: it is what hangs on a trap.
func (tr *trial) decide(budget int) {
	if tr.judged {
		return
	}
	tr.judged, tr.room, tr.Reason = true, math.MaxInt, ""
	if budget == 0 {
		return
	}
	allowance, reason := tr.allowance(tr.waiting, budget)
	if have := max(budget, tr.Earned); tr.fed && tr.Spent+tr.waiting > have {
		if tr.supplier.decide(budget); tr.supplier.waiting > tr.supplier.room {
			allowance, reason = have, "its links come from "+tr.supplier.Name+", which is held"
		}
	}
	tr.room, tr.Reason = max(allowance-tr.Spent, 0), reason
}
