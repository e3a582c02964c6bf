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
	sampledRun  = 5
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
	twin    bool // another URL got the same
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

// Add notes an answer that is not Neutral, and returns those that it shows to
// be their URLs' own, itself included if it is like no other. It also reports
// whether the answer shows that the host worked when its request started.
func (ds *Doubts[T]) Add(a *Doubt[T]) (cleared []*Doubt[T], works bool) {
	ds.answers++
	a.twin = a.Kind != "" && a.Kind == ds.runKind
	for _, d := range ds.waiting {
		if a.Kind != "" && d.Kind == a.Kind && d.URL != a.URL {
			d.twin, a.twin = true, true
		}
	}
	if works = a.Class == Served && !a.twin; works {
		ds.run, ds.runKind = 0, ""
	}
	ds.waiting = append(ds.waiting, a)
	return ds.Take(func(d *Doubt[T]) bool {
		return d.Kind == "" || d != a && !d.InDoubt() && !d.Arrived.After(a.Started) && (works || !d.Odd)
	}), works
}

// Stale reports whether an answer belongs to an outage that is over.
func (ds *Doubts[T]) Stale(d *Doubt[T]) bool { return d.Suspect() && d.Started.Before(ds.stale) }

// OutageEnded notes that a sample got another answer than at first.
func (ds *Doubts[T]) OutageEnded(now time.Time) { ds.stale, ds.run, ds.runKind = now, 0, "" }

// Cause returns the latest of the answers that would need a check, and how many there are.
func (ds *Doubts[T]) Cause() (cause *Doubt[T], n int) {
	for _, d := range ds.waiting {
		if !d.Suspect() {
			continue
		}
		if n++; cause == nil || d.InDoubt() || !cause.InDoubt() {
			cause = d
		}
	}
	return cause, n
}

// CheckDue reports whether the run of answers in doubt is so long that the host must be checked now.
func (ds *Doubts[T]) CheckDue() bool {
	n := 0
	for _, d := range ds.waiting {
		if d.InDoubt() {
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

// Passed notes that a check found the host to work in the middle of a run. Only the
// start of a run needs a sample: an outage rarely ends just as a later check is due.
func (ds *Doubts[T]) Passed() {
	cause, n := ds.Cause()
	for _, d := range ds.waiting {
		d.Sampled = d.Sampled || ds.run > 0 && d.Kind == ds.runKind
	}
	ds.run, ds.runKind = ds.run+n, cause.Kind
}

// Samples returns the answers to ask for again, now that the host is known to have worked at that time.
// It takes the middle of each run of like answers, and the end of a long one, whose middle may be a section of real faults.
func (ds *Doubts[T]) Samples(worked time.Time) (samples []*Doubt[T]) {
	for _, first := range ds.waiting {
		if first.Sampled || !first.InDoubt() || first.Arrived.After(worked) {
			continue
		}
		var run []*Doubt[T]
		for _, d := range ds.waiting {
			if d.Kind == first.Kind && !d.Sampled {
				run = append(run, d)
			}
		}
		spare := ds.samples <= ds.answers/sampleShare
		if len(run) < 2 || len(run) < sampledRun && !spare {
			continue
		}
		slices.SortFunc(run, func(a, b *Doubt[T]) int { return a.Started.Compare(b.Started) })
		picked := []*Doubt[T]{run[len(run)/2]}
		if len(run) > LongRun {
			picked = append(picked, run[len(run)-2])
		}
		for _, d := range run {
			d.Sampled = true
		}
		samples, ds.samples = append(samples, picked...), ds.samples+len(picked)
	}
	return samples
}
