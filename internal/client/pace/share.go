package pace

import (
	"bytes"
	"time"
)

// claimLength is how long a process may keep a host to itself.
//
// Each change to a pace is made under the store's lock, which at thousands of
// requests a second costs as much as the requests. So a process that finds a
// host unused by others, and neither paused nor spaced, claims it for a moment
// and works in memory. Others wait for the claim to end, and are then seen.
const claimLength = 20 * time.Millisecond

// A share is a Host's link to the store.
type share struct {
	encoded           []byte // what this process last stored
	started, answered instant
	claim             instant
	unsaved           bool
}

// update changes the newest state, whichever process wrote that.
func (h *Host) update(change func(s *state, mine *process, now instant)) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	store := h.pacer.Store
	if store == nil {
		h.apply(1, change)
		return nil
	}
	if now := h.pacer.now(); now >= h.claim || now < h.state.Updated {
		return h.save(change)
	}
	h.apply(store.ID(), change)
	if !h.unsaved {
		h.unsaved = true
		time.AfterFunc(claimLength, func() { _ = h.Flush() }) // the next update meets the same error
	}
	if !h.unspaced() {
		return h.save(nil)
	}
	return nil
}

// Flush stores what only this process knows yet.
func (h *Host) Flush() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.unsaved {
		return nil
	}
	return h.save(nil)
}

func (h *Host) apply(id int64, change func(s *state, mine *process, now instant)) *process {
	now := h.pacer.now()
	h.state.advance(now)
	mine := h.state.processOf(id)
	if change != nil {
		change(&h.state, mine, now)
	}
	mine.Busy, mine.Seen = h.busy, now
	return mine
}

func (h *Host) unspaced() bool {
	s := &h.state
	return h.pacer.Delay == 0 && s.Delay == 0 && s.Rate.Gap == 0 && s.Rate.Streak == 0
}

func (h *Host) save(change func(s *state, mine *process, now instant)) error {
	return h.pacer.Store.Update("pace", h.name, func(stored []byte) []byte {
		if stored != nil && !bytes.Equal(stored, h.encoded) {
			h.merge(stored)
		}
		s, mine := &h.state, h.apply(h.pacer.Store.ID(), change)
		mine.Claim = 0
		if change != nil && h.unspaced() && s.alone(mine) {
			mine.Claim = s.Updated.add(claimLength)
		}
		h.share = share{encoded: s.encode(h.encoded), started: s.Started, answered: s.Answered, claim: mine.Claim}
		return h.encoded
	})
}

// merge keeps what was learned under a claim if others have done no more than wait.
func (h *Host) merge(stored []byte) {
	var theirs state
	theirs.decode(stored)
	if h.unsaved && theirs.Started == h.started && theirs.Answered == h.answered {
		h.state.Processes = theirs.Processes
	} else {
		h.state = theirs
	}
}

func (s *state) alone(mine *process) bool {
	for i := range s.Processes {
		if other := &s.Processes[i]; other != mine && other.active(s.Updated) {
			return false
		}
	}
	return true
}
