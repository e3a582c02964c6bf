package health

import (
	"slices"
	"time"
)

const (
	// LongRun is how many answers in doubt call for a check.
	LongRun = 10
	// Once a check has shown that the host works, the next comes after longerRun more
	// answers in doubt, and in a very long run after as many again, up to longestRun.
	// A kill repeats what is held, and a section of dead links must cost few checks.
	longerRun  = 24
	longestRun = 256

	// A run of like answers that ends by itself may have been a short outage, so one
	// of its URLs is asked for again: always from sampledRun on, and for shorter runs
	// while such requests are under one in sampleShare.
	sampledRun  = 4
	sampleShare = 100
)

// A Doubts is the answers of one origin whose records wait to see whose fault they are, each with an item of the caller's.
//
// A page waits too, until a later request gets something else: the first copy of a maintenance page looks like any page.
type Doubts[T any] struct {
	waiting []*Doubt[T]
	run     int       // answers in doubt that checks have cleared since the last page
	runKind string    // of those
	stale   time.Time // an answer in doubt to an earlier request belongs to an outage that is over

	answers, samples int
}

// A Doubt is one answer that waits.
type Doubt[T any] struct {
	Answer
	Item    T
	Sampled bool // it needs no sample, or has had it

	twin   bool      // another URL got the same
	goesOn bool      // it is like a run that a check has cleared
	worked time.Time // when the host was first seen to work after it
}

// InDoubt reports whether the answer may be the host's and not the URL's.
func (d *Doubt[T]) InDoubt() bool { return d.Class == Bad || d.twin }

// Suspect reports whether the answer needs a check if no other follows.
func (d *Doubt[T]) Suspect() bool { return d.InDoubt() || d.Odd }

// Waiting returns the answers that wait, in the order of their arrival.
func (ds *Doubts[T]) Waiting() []*Doubt[T] { return ds.waiting }

// Take removes the answers that chosen picks, and returns them.
func (ds *Doubts[T]) Take(chosen func(*Doubt[T]) bool) (taken []*Doubt[T]) {
	ds.waiting = slices.DeleteFunc(ds.waiting, func(d *Doubt[T]) bool {
		take := chosen(d)
		if take {
			taken = append(taken, d)
		}
		return take
	})
	return taken
}

// Add notes an answer that is not Neutral, and returns those that were never
// suspect and now need wait no longer, itself included if it is like no other.
func (ds *Doubts[T]) Add(a *Doubt[T]) []*Doubt[T] {
	ds.answers++
	a.goesOn = a.Kind != "" && a.Kind == ds.runKind
	a.twin = a.goesOn
	for _, d := range ds.waiting {
		if a.Kind != "" && a.Like(d.Answer) && d.URL != a.URL {
			d.twin, a.twin, a.Kind = true, true, d.Kind
		}
	}
	// A page with few links, amid such pages that are alike, may be one of them that differs by chance.
	amid := func(d *Doubt[T]) bool { return d.Class == Served && d.Odd && d.twin && d.worked.IsZero() }
	a.twin = a.twin || a.Class == Served && a.Odd && slices.ContainsFunc(ds.waiting, amid)
	if a.Class == Served && !a.twin {
		ds.hostWorked(a.Started, a.Arrived)
		ds.run, ds.runKind = 0, ""
	}
	ds.waiting = append(ds.waiting, a)
	return ds.Take(func(d *Doubt[T]) bool { return d.Kind == "" || d != a && !d.Suspect() && !d.Arrived.After(a.Started) })
}

func (ds *Doubts[T]) hostWorked(asked, answered time.Time) {
	for _, d := range ds.waiting {
		if d.worked.IsZero() && !d.Arrived.After(asked) {
			d.worked = answered
		}
	}
}

// Stale reports whether an answer may belong to an outage that is over. A host that
// has had one may have more, so from then on no first answer in doubt is believed.
func (ds *Doubts[T]) Stale(d *Doubt[T], first bool) bool {
	return d.Suspect() && d.Started.Before(ds.stale) || first && d.InDoubt() && !ds.stale.IsZero()
}

// OutageEnded notes that a sample got another answer than at first, or that a host that was down is back.
func (ds *Doubts[T]) OutageEnded(now time.Time) { ds.stale, ds.run, ds.runKind = now, 0, "" }

// Cause returns how many answers need a check unless a page follows, and one of their most common kind.
func (ds *Doubts[T]) Cause() (cause *Doubt[T], n int) {
	var counts map[string]int
	for _, d := range ds.waiting {
		if !d.Suspect() || !d.worked.IsZero() {
			continue
		}
		n++
		if n == 1 {
			cause, counts = d, map[string]int{}
		}
		counts[d.Kind]++
		if counts[d.Kind] > counts[cause.Kind] || d.InDoubt() && !cause.InDoubt() {
			cause = d
		}
	}
	return cause, n
}

// CheckDue reports whether the run of answers in doubt is so long that the host must be checked now.
func (ds *Doubts[T]) CheckDue() bool {
	n := 0
	for _, d := range ds.waiting {
		if d.InDoubt() && d.worked.IsZero() {
			n++
		}
	}
	switch {
	case ds.run == 0:
		return n >= LongRun
	case ds.run < 3*longerRun:
		return n >= longerRun
	}
	return n >= min(ds.run, longestRun)
}

// Passed notes that a check has found the host to work. Only the ends of a long
// run need samples: an outage rarely ends just as a later check is due.
func (ds *Doubts[T]) Passed(now time.Time, midRun bool) {
	if cause, n := ds.Cause(); midRun {
		ds.run, ds.runKind = ds.run+n, cause.Kind
		for _, d := range ds.waiting {
			d.Sampled = d.Sampled || d.goesOn
		}
	}
	ds.hostWorked(now, now)
}

// Cleared reports whether the host has worked since the answer, and all requests that were then under way have
// ended, as those have that started before ended. Only then is it known how many were answered alike.
func (d *Doubt[T]) Cleared(ended time.Time) bool { return !d.worked.IsZero() && !d.worked.After(ended) }

// Samples returns the answers to ask for again before any are taken as Cleared. It takes the middle of each
// run of like answers, and the ends of a long one, which may be an outage beside a section of real faults.
func (ds *Doubts[T]) Samples(ended time.Time) (samples []*Doubt[T]) {
	for _, first := range ds.waiting {
		if first.Sampled || !first.InDoubt() || !first.Cleared(ended) {
			continue
		}
		run := slices.DeleteFunc(slices.Clone(ds.waiting), func(d *Doubt[T]) bool {
			return d.Kind != first.Kind || d.Sampled || d.Started.After(first.worked)
		})
		slices.SortFunc(run, func(a, b *Doubt[T]) int { return a.Started.Compare(b.Started) })
		n := len(run)
		switch spare := ds.samples <= ds.answers/sampleShare; {
		case first.goesOn:
			samples = append(samples, run[max(n-2, 0)])
		case n >= LongRun:
			samples = append(samples, run[1], run[n/2], run[n-2])
		case n >= sampledRun && spare:
			samples = append(samples, run[n/3], run[2*n/3])
		case n >= sampledRun, n > 1 && spare:
			samples = append(samples, run[n/2])
		default:
			continue
		}
		for _, d := range run {
			d.Sampled = true
		}
		ds.samples++
	}
	return samples
}
