package pace

import (
	"cmp"
	"math"
	"time"
)

const (
	leastPause     = time.Second
	mostGuessed    = 10 * time.Minute // of a pause whose length the host did not name
	mostPause      = 24 * time.Hour
	mostGap        = 8 * time.Second // unless refusals come at regular intervals
	leastGap       = 2 * time.Millisecond
	freshRun       = 300         // accepted requests after which a refusal is judged anew
	earlyPauses    = 6           // a host that has had more keeps its gap, even if that does not help
	leastTrialWait = time.Minute // after a trial that was refused
	trialSpeed     = 3           // of its first step; each further one doubles
	stepLength     = time.Second
	stepLeast      = 4 // requests
)

// A rate learns from refusals how far apart a host wants its requests.
type rate struct {
	Gap       time.Duration // 0 until the host has refused
	Confirmed time.Duration // the gap, less what still unexplained refusals added

	Second, Now, Prior int64 // a second of the host's clock; accepted in it and in the one before
	Run, LastRun       int64 // accepted since the last pause, and before it

	Pauses     int64 // ever; a request knows the count at its start
	Streak     int64 // pauses with nothing accepted between them
	Status     int64
	PauseUntil instant
	Measuring  bool // answers still under way belong to the second that was refused

	// Slowing down, for as long as that may stop the refusals.
	From, Limit time.Duration
	Alike       int64 // runs of equal length in a row
	Useless     bool  // slowing has not stopped the refusals

	// A trial raises the rate step by step, until the host refuses or no gap is left.
	TrialAt   instant       // when it begins, or its step may end
	TrialWait time.Duration // 0 until one has been refused
	Trial     trial
}

type trial struct {
	Speed    int16 // 0 outside a trial
	Accepted int16 // in this step
	Clean    int16 // in a row
	FirstHit int16 // which of the step's requests was the first to be refused, from 1
}

func (r *rate) gap() time.Duration { return r.Gap / time.Duration(max(r.Trial.Speed, 1)) }

// accept counts an answer, given in that second of the host's clock, to a
// request that started after that many pauses.
func (r *rate) accept(now instant, second, pauses int64) {
	r.turnTo(second)
	if second == r.Second {
		r.Now++
	} else if second == r.Second-1 {
		r.Prior++
	}
	if pauses != r.Pauses {
		if r.Measuring {
			r.Gap = min(r.Gap, r.halfRate()) // a later second, which the pause emptied, says nothing of the rate
		}
		return
	}
	r.Run++
	r.Streak, r.Measuring = 0, false
	r.trial(now)
}

func (r *rate) turnTo(second int64) {
	switch {
	case second == r.Second+1:
		r.Second, r.Now, r.Prior = second, 0, r.Now
	case second > r.Second || second < r.Second-60:
		r.Second, r.Now, r.Prior = second, 0, 0
	}
}

// halfRate is the gap that takes half of what the host lately accepted in a second.
func (r *rate) halfRate() time.Duration {
	return 2 * time.Second / time.Duration(max(r.Now, r.Prior, 1))
}

func (r *rate) trial(now instant) {
	t := &r.Trial
	t.Accepted, t.Clean = min(t.Accepted+1, stepLeast), min(t.Clean+1, stepLeast)
	switch {
	case r.Gap == 0 || now < r.TrialAt:
	case t.Speed == 0:
		*t, r.TrialAt = trial{Speed: trialSpeed}, now.add(stepLength)
	case t.Clean < stepLeast:
	case r.gap() < 2*leastGap || t.Speed > math.MaxInt16/2:
		r.unspace()
	default:
		*t, r.TrialAt = trial{Speed: 2 * t.Speed}, now.add(stepLength)
	}
}

func (r *rate) unspace() {
	r.Gap, r.Confirmed, r.Limit, r.Useless, r.Trial, r.TrialWait = 0, 0, 0, false, trial{}, 0
}

// hit notes a refusal, whether or not it pauses the host.
func (t *trial) hit() { t.Clean, t.FirstHit = 0, cmp.Or(t.FirstHit, t.Accepted+1) }

// endTrial keeps what a refused trial has shown to be safe. A limit that refuses
// a step at once allows no burst, and lies between that step's rate and the last one's.
// Any other has let through all that it accepted since its last pause.
func (r *rate) endTrial(now instant) {
	safe := 2 * (time.Duration(now-r.PauseUntil) + leastPause) / time.Duration(max(r.Run, 1))
	if r.Trial.Speed > trialSpeed && r.Trial.FirstHit <= 2 {
		safe = scale(r.gap(), 2*math.Sqrt2)
	}
	r.Gap, r.Trial, r.TrialWait = min(r.Gap, safe), trial{}, min(max(4*r.TrialWait, leastTrialWait), mostPause)
}

// refuse pauses the host.
func (r *rate) refuse(now instant, second, pauses int64, a Answer) {
	pause := min(max(a.RetryAfter, leastPause), mostPause)
	if pauses != r.Pauses { // it was under way when the pause began
		r.PauseUntil = max(r.PauseUntil, now.add(min(a.RetryAfter, mostPause)))
		return
	}
	if a.RetryAfter == 0 {
		pause = min(leastPause<<min(r.Streak, 16), mostGuessed)
	}
	r.turnTo(second)
	switch {
	case r.Trial.Speed > 0:
		r.endTrial(now)
	case r.Run == 0: // nothing was accepted, so our rate is not the cause
	case r.Gap == 0:
		r.Gap, r.Measuring, r.Limit, r.Useless = r.halfRate(), true, 0, false
	default:
		r.slowDown(pause, a.RetryAfter == 0)
	}
	if r.TrialWait > 0 {
		r.TrialWait = max(r.TrialWait, 20*pause)
	}
	r.PauseUntil, r.Status = now.add(pause), int64(a.Status)
	r.TrialAt = r.PauseUntil.add(cmp.Or(r.TrialWait, min(max(a.RetryAfter, stepLength), mostPause))) // the first is soon: the refusal may have been a passing one
	r.Pauses, r.Streak, r.Run = r.Pauses+1, r.Streak+1, 0
}

// slowedInVain reports whether a refusal now shows that a host's first refusals did not depend on our rate.
func (r *rate) slowedInVain() bool {
	slowest := r.Gap > 0 && r.Limit > 0 && (r.Useless || r.Gap >= r.Limit)
	return slowest && r.Run > 0 && r.Trial.Speed == 0 && r.Pauses <= earlyPauses
}

// slowDown answers a refusal that came although requests were spaced. A quota
// or a token bucket gives runs that do not shrink as we slow, and stops refusing
// at half of what it let through, pause included. Anything else, such as other
// visitors using the limit up, is not helped by slowing, which is then undone.
func (r *rate) slowDown(pause time.Duration, guessed bool) {
	run, last := r.Run, r.LastRun
	r.LastRun, r.Alike = run, r.Alike+1
	if run != last {
		r.Alike = 0
	}
	if r.Limit == 0 || run >= freshRun {
		r.From, r.Limit, r.Useless, last = r.Gap, 2*(r.Gap+pause/time.Duration(run)), false, 0
	}
	r.Useless = r.Useless || r.Gap >= r.Limit || 10*run < 7*last
	if r.Useless {
		r.Gap = min(r.Gap, r.From)
		return
	}
	gap := min(max(2*r.Gap, r.halfRate()), r.Limit)
	if run >= 5 && (run == last || guessed) { // a quota, or a bucket that filled during the pause
		gap = r.Limit
	}
	if r.Alike < 3 {
		gap = min(gap, max(mostGap, r.Gap))
	}
	r.Gap = gap
}
