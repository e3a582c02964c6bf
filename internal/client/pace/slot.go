package pace

import (
	"net/http"
	"time"
)

// A Slot is the right to make one request.
type Slot struct {
	host   *Host
	epoch  int64
	pauses int64
}

// An Outcome is what a request says about its host's pace.
type Outcome int

// The outcomes.
const (
	Unsent   Outcome = iota // nothing
	Accepted                // an answer that is no refusal
	Refused                 // 429, 503 or another status of a limit
	Failed                  // an answer that may mean overload, or a lost connection
	TimedOut
)

// An Answer is how a request ended.
type Answer struct {
	Outcome    Outcome
	Status     int
	Latency    time.Duration // until the answer began; 0 if that is not typical of the host
	Date       time.Time     // by the host's clock, if it said
	RetryAfter time.Duration // 0 if the host did not say
	Again      bool          // this URL has been refused or has failed before
}

// Release ends the request and learns from its answer. It returns how many
// pauses in a row the host has asked for, with nothing accepted between them.
func (slot *Slot) Release(a Answer) (streak int, err error) {
	h := slot.host
	err = h.update(func(s *state, _ *process, now instant) {
		h.busy--
		slot.learn(s, now, a)
		streak = int(s.Rate.Streak)
	})
	<-h.pacer.Slots
	select {
	case h.freed <- struct{}{}:
	default:
	}
	return streak, err
}

func (slot *Slot) learn(s *state, now instant, a Answer) {
	s.Answered = now
	second := now.time().Unix()
	if !a.Date.IsZero() {
		second = a.Date.Unix()
	}
	current := slot.epoch == s.Width.Epoch
	switch a.Outcome {
	case Accepted:
		slot.host.refusals.good()
		slot.host.failures.good()
		s.Rate.accept(now, second, slot.pauses)
		if a.Again {
			s.Rate.Confirmed = s.Rate.Gap
		}
		if current && a.Latency > 0 {
			s.Width.observe(a.Latency, int64(slot.host.pacer.PerHost))
		}
	case Refused:
		slot.refused(s, now, second, a)
	case Failed, TimedOut:
		if !a.Again && (slot.host.failures.bad(s.Rate.Run) || a.Outcome == TimedOut) && current {
			s.Width.fail()
		}
	}
}

// refused pauses the host if the refusal is meant for all our requests. A 503 without
// Retry-After is what a limiter answers, but also a broken page, or any page now and then.
func (slot *Slot) refused(s *state, now instant, second int64, a Answer) {
	r := &s.Rate
	r.Trial.hit()
	bare := a.Status == http.StatusServiceUnavailable && a.RetryAfter == 0
	slowed := r.Streak > 0 || r.Gap > 0 && r.Trial.Speed == 0 || s.Delay > 0 || slot.host.pacer.Delay > 0
	switch {
	case !bare:
	case slot.pauses == r.Pauses && r.Status == http.StatusServiceUnavailable && r.slowedInVain():
		r.unspace()
		return
	case slowed:
	case a.Again || !slot.host.refusals.bad(r.Run):
		if r.Run >= fewAccepted {
			return
		} else if r.Pauses == 0 {
			r.Run = 0 // a pause, but too little is known to learn a rate from it
		}
	}
	r.refuse(now, second, slot.pauses, a)
}

// UndoRefusals takes back what the refusals of one URL taught, once they have proved
// to be that URL's own: the slower rate, and a pause that the host did not ask for.
func (h *Host) UndoRefusals(endPause bool) error {
	return h.update(func(s *state, _ *process, now instant) {
		r := &s.Rate
		r.Gap, r.Streak, r.Measuring = min(r.Gap, r.Confirmed), 0, false
		if endPause {
			r.PauseUntil = min(r.PauseUntil, now)
		}
	})
}
