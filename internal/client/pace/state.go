package pace

import (
	"encoding/binary"
	"time"
)

const (
	// A request that waits on another process looks again this often.
	pollInterval = 5 * time.Millisecond
	// A process that misses its turn by this much, stopped perhaps, loses it.
	turnGrace = 100 * time.Millisecond
	// Requests of a process that has been silent this long no longer count.
	silenceLimit = 2 * time.Minute
)

// An instant is wall-clock time in nanoseconds, which processes can compare.
type instant int64

func (t instant) add(d time.Duration) instant { return t + instant(d) }
func (t instant) time() time.Time             { return time.Unix(0, int64(t)) }

// A state is all that is known of a host's pace. It is stored as it stands,
// little-endian, so a change to its fields is a new version of the format.
type state struct {
	Width width
	Rate  rate

	Updated   instant
	Started   instant // the last request
	Answered  instant // the last answer
	Delay     time.Duration
	Processes [8]process
}

// A process is what a state holds about one process that uses the host.
type process struct {
	ID      int64
	Busy    int64   // requests under way
	Waiting instant // since when its next request has waited, else 0
	Seen    instant
	Back    instant // when it will look again
	Claim   instant // until then the host is this process's alone; see share.go
}

func (p *process) waiting(now instant) bool { return p.Waiting != 0 && now < p.Back.add(turnGrace) }

func (p *process) active(now instant) bool { return p.Busy > 0 || p.Claim > now || p.waiting(now) }

func (s *state) decode(b []byte) {
	if _, err := binary.Decode(b, binary.LittleEndian, s); err != nil {
		*s = state{}
	}
}

func (s *state) encode(b []byte) []byte {
	b, _ = binary.Append(b[:0], binary.LittleEndian, s) // it has a fixed size
	return b
}

// advance moves to now. If the clock was set back, all times move with it, so
// a pause keeps what was left of it and no more.
func (s *state) advance(now instant) {
	if back := s.Updated - now; back > 0 {
		s.Started, s.Answered = s.Started-back, s.Answered-back
		s.Rate.PauseUntil, s.Rate.TrialAt = s.Rate.PauseUntil-back, s.Rate.TrialAt-back
		for i := range s.Processes {
			p := &s.Processes[i]
			p.Seen, p.Back, p.Claim = min(p.Seen, now), min(p.Back, now), 0
		}
	}
	s.Updated = now
	s.Width.N = max(s.Width.N, 1)
}

// processOf returns a process's entry. A new process replaces the one that has been silent longest.
func (s *state) processOf(id int64) *process {
	oldest := &s.Processes[0]
	for i := range s.Processes {
		if s.Processes[i].ID == id {
			return &s.Processes[i]
		} else if s.Processes[i].Seen < oldest.Seen {
			oldest = &s.Processes[i]
		}
	}
	*oldest = process{ID: id}
	return oldest
}

// others returns how many requests other processes have under way, and
// whether one of them has waited longer than mine.
func (s *state) others(mine *process, now instant, running func(id int64) bool) (busy int64, ahead bool) {
	for i := range s.Processes {
		other := &s.Processes[i]
		waiting := other.waiting(now)
		if other == mine || !other.active(now) {
			continue
		}
		if !running(other.ID) || !waiting && now > other.Seen.add(silenceLimit) {
			if other.Busy > 0 { // its last request may have reached the host only now
				s.Answered = max(s.Answered, min(now, other.Seen.add(silenceLimit)))
			}
			*other = process{}
			continue
		}
		busy += other.Busy
		ahead = ahead || other.Claim > now || waiting && other.Waiting < mine.Waiting
	}
	return busy, ahead
}

// due returns when the next request may start, and how many may be under way.
//
// A delay counts from the last answer, one request at a time: only then is it
// sure to hold at the host, however long a connection takes to open.
func (s *state) due(delay time.Duration, most int64) (instant, int64) {
	at := max(s.Rate.PauseUntil, s.Started.add(s.Rate.gap()))
	if delay > 0 {
		at = max(at, max(s.Started, s.Answered).add(delay))
	}
	if delay > 0 || s.Rate.Streak > 0 {
		return at, 1
	}
	return at, min(s.Width.N, most)
}
