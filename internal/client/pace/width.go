package pace

import (
	"cmp"
	"time"
)

const (
	leastWindow = 4
	slack       = 10 * time.Millisecond // latency within this much is noise
	leastHold   = 8
	mostHold    = 128
	// On a host with uneven pages a few slow ones in a row mean nothing.
	unevenWindow = 32
	unevenMemory = 16 // windows
	// Nor does a short window whose answers differ by half: its mean is mostly chance.
	noisyWindow = 32
)

// A width learns how many requests a host serves at once without queueing.
//
// It judges a window of answers at a time. A window that is slower than usual
// may mean load, or only slower pages, so it narrows as an experiment: if
// latency falls too, the width is held down for a while; if not, the slower
// mean becomes the usual one and the width comes back.
type width struct {
	N     int64
	Usual time.Duration // mean latency without load
	Epoch int64         // counts narrowings; answers to earlier requests say nothing

	Count, Peak      int64 // the window: its answers, and the most requests under way
	Sum, Least, Most time.Duration
	Uneven           int64 // windows for which the host still counts as uneven

	Before    int64         // during an experiment, the width that was slow
	LoadBelow time.Duration // the mean under which the experiment shows load
	Hold      int64         // windows to pass before widening
	LastHold  int64
}

func (w *width) observe(latency time.Duration, most int64) {
	if w.Count == 0 || latency < w.Least {
		w.Least = latency
	}
	w.Count, w.Sum, w.Most = w.Count+1, w.Sum+latency, max(w.Most, latency)
	if w.Count < max(leastWindow, w.N) {
		return
	}
	// Our own queue makes no answer slower than all its requests together.
	if quick := min(w.Least, cmp.Or(w.Usual, w.Least)); w.Most > scale(quick, float64(max(3, w.N+1)))+slack {
		w.Uneven = unevenMemory
	}
	mean := w.Sum / time.Duration(w.Count)
	if w.Uneven > 0 && w.Count < unevenWindow && w.N > 1 && (w.Before > 0 || w.slow(mean)) {
		return
	}
	if w.noisy() && w.Count < min(noisyWindow, 12*w.N) && (w.N == 1 || w.Before > 0 || w.slow(mean)) {
		return
	}
	w.judge(mean, most)
	w.Count, w.Sum, w.Most, w.Peak, w.Uneven = 0, 0, 0, 0, max(w.Uneven-1, 0)
}

func (w *width) judge(mean time.Duration, most int64) {
	if w.Before > 0 {
		w.conclude(mean)
		return
	}
	if w.Usual == 0 || w.N == 1 {
		w.Usual = mean
	}
	if w.slow(mean) {
		w.experiment(mean)
		return
	}
	if w.noisy() && w.Uneven == 0 { // following only the low means would lower Usual until chance looks like load
		w.Usual += (min(max(mean, scale(w.Usual, 0.85)), scale(w.Usual, 1.15)) - w.Usual) / 8
	} else if mean <= scale(w.Usual, 1.1) {
		w.Usual += (mean - w.Usual) / 4
	}
	switch {
	case w.Hold > 0:
		w.Hold--
	case w.N >= most:
		w.LastHold = 0
	case w.Peak >= w.N: // a width that was not used has not been tested
		w.N++
	}
}

func (w *width) noisy() bool { return w.Most > scale(w.Least, 1.5)+slack }

// slow tells a queue from uneven pages: a queue delays the quickest answer too.
func (w *width) slow(mean time.Duration) bool {
	limit := scale(w.Usual, 1.3) + slack
	unqueued := w.Least <= limit && (scale(w.Least, 2.5) < mean || w.Uneven > 0 && w.Least < w.Usual/2)
	return mean > limit && !unqueued
}

// experiment halves the width. Under load, latency falls in proportion, but not below the usual.
func (w *width) experiment(mean time.Duration) {
	w.Before = w.N
	w.narrow((w.N + 1) / 2)
	w.LoadBelow = (mean + max(w.Usual, scale(mean, float64(w.N)/float64(w.Before)))) / 2
}

func (w *width) conclude(mean time.Duration) {
	if mean < w.LoadBelow {
		chance := w.Uneven > 0 && w.LastHold == 0
		w.LastHold = min(max(leastHold, 2*w.LastHold), mostHold)
		if !chance {
			w.Hold = w.LastHold
		}
	} else if w.Before > leastWindow {
		w.N, w.Usual = w.Before, mean
	} else { // other visitors blur so small a difference, and starting over costs little
		w.narrow(1)
	}
	w.Before = 0
}

func (w *width) narrow(n int64) {
	w.N = max(1, n)
	w.Epoch++
	w.Count, w.Sum, w.Most, w.Peak = 0, 0, 0, 0
}

func (w *width) fail() {
	w.narrow(w.N / 2)
	w.Before = 0
}

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }
