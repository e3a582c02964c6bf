// Package pace owns when a request to a host may start: how many at once, how
// far apart, and not during a pause. It learns all three from the host's
// answers, and shares them with other processes through the state directory.
package pace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"pipecrawl/internal/client/hoststate"
)

// A Pacer holds what is the same for all hosts. Set its fields before the first use.
type Pacer struct {
	PerHost  int
	Delay    time.Duration
	MaxWait  time.Duration    // the longest acceptable wait; 0 is no limit
	Deadline time.Time        // no request starts later; zero is no limit
	Slots    chan struct{}    // its capacity is the most requests under way, to all hosts together
	Store    *hoststate.Store // nil keeps each pace in memory
	Now      func() time.Time
	OnPause  func(Wait) // if set, told once of each pause that is waited out
}

// A Wait is a time for which a host must be left alone. As an error, it is one that is too long.
type Wait struct {
	Host   string
	Status int // of the refusal; 0 for a wait between two requests
	Until  time.Time
}

func (w Wait) Error() string {
	until := w.Until.Format(time.TimeOnly)
	if time.Until(w.Until) > 12*time.Hour {
		until = w.Until.Format(time.DateTime)
	}
	if w.Status == 0 {
		return fmt.Sprintf("%s is not due another request until %s", w.Host, until)
	}
	return fmt.Sprintf("%s answered %d and is paused until %s", w.Host, w.Status, until)
}

// The other reasons why Acquire gives no slot.
var (
	ErrDeadline  = errors.New("the time is up")
	ErrWithdrawn = errors.New("the request was withdrawn")
)

// A Host is one host's pace. A process has one for each host at a time.
type Host struct {
	pacer *Pacer
	name  string
	turn  chan struct{} // held by the first in line
	first atomic.Int64  // requests that go before the line
	freed chan struct{}

	mu                 sync.Mutex
	state              state
	busy               int64
	announced          int64
	queued             time.Duration // spent waiting for one of the pacer's slots
	queuedAt           time.Time     // since when, during such a wait
	refusals, failures faults
	share
}

// Host returns the pace of the host with that name.
func (p *Pacer) Host(name string) *Host {
	return &Host{pacer: p, name: name, turn: make(chan struct{}, 1), freed: make(chan struct{}, 1)}
}

// UnknownDelay stands for the Crawl-delay of a request for robots.txt itself.
const UnknownDelay time.Duration = -1

// A Request is what the pace needs to know of one.
type Request struct {
	Delay    time.Duration   // the host's Crawl-delay
	MaxWait  time.Duration   // if not 0, in place of the Pacer's
	First    bool            // it goes before those in line
	Withdraw <-chan struct{} // closing it ends the wait
}

// Acquire waits until one request may start, which must then be ended with Release.
// After an error of the store the Host is of no further use.
func (h *Host) Acquire(ctx context.Context, req Request) (*Slot, error) {
	if req.First {
		h.first.Add(1)
		defer h.first.Add(-1)
		return h.acquire(ctx, req)
	}
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
		return h.acquire(ctx, req)
	case <-req.Withdraw:
		return nil, ErrWithdrawn
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (h *Host) acquire(ctx context.Context, req Request) (*Slot, error) {
	for reserved := false; ; {
		select {
		case <-req.Withdraw:
			h.unreserve(reserved)
			return nil, ErrWithdrawn
		default:
		}
		slot, wait, err := h.try(req, reserved)
		if slot != nil {
			return slot, err
		}
		h.unreserve(reserved)
		if err == nil {
			reserved, err = h.await(ctx, wait, req.Withdraw)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (h *Host) unreserve(reserved bool) {
	if reserved {
		<-h.pacer.Slots
	}
}

// await waits that long, or with 0 for one of the pacer's slots. Only a host
// that is ready queues for those, so a paused one never holds any.
func (h *Host) await(ctx context.Context, wait time.Duration, withdraw <-chan struct{}) (reserved bool, err error) {
	slots, freed, timer := h.pacer.Slots, (chan struct{})(nil), (<-chan time.Time)(nil)
	if wait > 0 {
		slots, freed, timer = nil, h.freed, time.After(wait)
	} else {
		h.queue(h.pacer.Now())
		defer h.queue(time.Time{})
	}
	select {
	case slots <- struct{}{}:
		return true, nil
	case <-freed:
	case <-timer:
	case <-withdraw:
	case <-ctx.Done():
	}
	return false, ctx.Err()
}

func (h *Host) queue(since time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queued, h.queuedAt = h.queuedSoFar(), since
}

func (h *Host) queuedSoFar() time.Duration {
	if h.queuedAt.IsZero() {
		return h.queued
	}
	return h.queued + h.pacer.Now().Sub(h.queuedAt)
}

// Queued returns how long the host has been ready for a request while all the pacer's slots were taken.
func (h *Host) Queued() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.queuedSoFar()
}

// try returns a slot, or how long to wait before trying again.
func (h *Host) try(req Request, reserved bool) (slot *Slot, wait time.Duration, err error) {
	var tooLong error
	var pause *Wait
	err = h.update(func(s *state, mine *process, now instant) {
		if mine.Waiting == 0 || now > mine.Back.add(turnGrace) {
			mine.Waiting = now
		}
		others, ahead := s.others(mine, now, h.pacer.running)
		at, width := s.due(max(h.pacer.Delay, s.Delay, req.Delay), int64(h.pacer.PerHost))
		tooLong = h.tooLong(s, now, at, cmp.Or(req.MaxWait, h.pacer.MaxWait))
		switch {
		case tooLong != nil:
			mine.Waiting = 0
		case at > now:
			wait, pause = time.Duration(at-now), h.newPause(s, now)
		case ahead || !req.First && h.first.Load() > 0 || (others > 0 || req.First) && others+h.busy >= width:
			wait = pollInterval
		case h.busy >= width:
			wait = time.Second // or until one of them ends
		case reserved || h.pacer.reserve():
			slot, mine.Waiting = h.start(s, now, others, req.Delay), 0
		}
		mine.Back = now.add(wait)
	})
	if pause != nil && h.pacer.OnPause != nil {
		h.pacer.OnPause(*pause)
	}
	return slot, wait, errors.Join(err, tooLong)
}

func (h *Host) tooLong(s *state, now, at instant, most time.Duration) error {
	p := h.pacer
	late := !p.Deadline.IsZero() && max(at, now) > now.add(time.Until(p.Deadline))
	switch {
	case at > now && (late || most > 0 && at > now.add(most)):
		w := Wait{Host: h.name, Until: at.time()}
		if s.Rate.PauseUntil > now {
			w.Status = int(s.Rate.Status)
		}
		if late {
			return fmt.Errorf("%w: %w", ErrDeadline, w)
		}
		return w
	case late:
		return ErrDeadline
	}
	return nil
}

func (h *Host) newPause(s *state, now instant) *Wait {
	if s.Rate.PauseUntil <= now || h.announced == s.Rate.Pauses {
		return nil
	}
	h.announced = s.Rate.Pauses
	return &Wait{Host: h.name, Status: int(s.Rate.Status), Until: s.Rate.PauseUntil.time()}
}

func (h *Host) start(s *state, now instant, others int64, delay time.Duration) *Slot {
	h.busy++
	s.Started, s.Width.Peak = now, max(s.Width.Peak, others+h.busy)
	if delay != UnknownDelay {
		s.Delay = delay
	}
	return &Slot{host: h, epoch: s.Width.Epoch, pauses: s.Rate.Pauses}
}

func (p *Pacer) reserve() bool {
	select {
	case p.Slots <- struct{}{}:
		return true
	default:
		return false
	}
}

func (p *Pacer) now() instant { return instant(p.Now().UnixNano()) }

func (p *Pacer) running(id int64) bool { return p.Store != nil && p.Store.Running(id) }
