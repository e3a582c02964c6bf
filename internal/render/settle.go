package render

import (
	"context"
	"errors"
	"time"
)

// A page that never comes to rest (a clock, a carousel, polling) is taken once
// it has stalled: gone so long without a new link or the answer to a new request.
const (
	stallLimit      = 3 * time.Second
	timerStallLimit = 6 * time.Second // while a timer is pending that has not run before
	afterScroll     = time.Second     // what a stalled page gets to react to scrolling
	afterMatch      = time.Second     // what a page gets to come to rest once --wait-for has matched

	// longestLook is the most that one look adds to a stall: time in which
	// the page had no turn on the processor is no sign that it is done.
	longestLook = 400 * time.Millisecond

	scrollRounds = 20
)

// ErrSelector means that the browser does not understand Options.WaitFor.
var ErrSelector = errors.New("not a CSS selector")

// A sight is the answer of look in watcher.js.
type sight struct {
	Calm        bool // loaded, no timer pending, and nothing has happened for a moment
	Parsed      bool
	Timer       bool // a timer is pending that has not run before
	Links       int
	Left        bool // a script has asked for another page
	Matched     bool
	BadSelector bool
}

// A settler waits for one page to be built.
type settler struct {
	tab     *tab
	traffic *traffic
	waitFor string

	last    sight
	stalled time.Duration
	endless bool // scrolling was cut short
}

// run returns when the page is built, scrolled to its end, or on its way elsewhere.
func (s *settler) run(ctx context.Context) error {
	wait := s.untilRest
	if s.waitFor != "" {
		wait = s.untilMatch
	}
	if err := wait(ctx); err != nil {
		return err
	}
	for round := 0; !s.last.Left; round++ {
		moved := false
		if err := s.tab.ask(ctx, "scroll", nil, &moved); err != nil || !moved {
			return err
		}
		if s.endless = round == scrollRounds; s.endless {
			break
		}
		s.stalled = min(s.stalled, stallLimit-afterScroll)
		if err := s.untilRest(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *settler) untilRest(ctx context.Context) error {
	for {
		if rests, err := s.look(ctx); rests || err != nil {
			return err
		}
	}
}

func (s *settler) untilMatch(ctx context.Context) error {
	for !s.last.Parsed || !s.last.Matched && !s.last.Left {
		if _, err := s.look(ctx); err != nil {
			return err
		}
	}
	s.waitFor = ""
	for start := time.Now(); time.Since(start) < afterMatch; {
		if rests, err := s.look(ctx); rests || err != nil {
			return err
		}
	}
	s.traffic.ignoreOpen()
	return nil
}

// look watches the page for a moment, and tells whether there is nothing more to wait for.
func (s *settler) look(ctx context.Context) (rests bool, err error) {
	start, before := time.Now(), s.traffic.tally()
	var now sight
	if err := s.tab.ask(ctx, "look", s.waitFor, &now); err != nil {
		return false, err
	}
	if now.BadSelector {
		return false, ErrSelector
	}
	after := s.traffic.tally()
	quiet := after == tally{progress: before.progress} && before == after
	s.stalled += min(time.Since(start), longestLook)
	if now.Links != s.last.Links || after.progress != before.progress || after.requests > 0 {
		s.stalled = 0
	}
	s.last = now

	switch {
	case !now.Parsed:
		return false, nil
	case now.Left, now.Calm && quiet:
		return true, nil
	case now.Timer:
		return s.stalled > timerStallLimit, nil
	}
	return s.stalled > stallLimit, nil
}
