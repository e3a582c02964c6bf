package render

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// A page that is never quiet (a clock, a carousel, polling) is taken once
// it has stalled: gone so long without a new link or the answer to a new request.
const (
	stallLimit      = 3 * time.Second
	timerStallLimit = 6 * time.Second // while a timer is pending that has not run before
	afterScroll     = time.Second     // what a stalled page gets to react to scrolling or a click
	afterMatch      = time.Second     // what a page gets to become quiet once --wait-for has matched

	// maxStallStep is the most that one look adds to a stall: time in which
	// the page had no turn on the processor is no sign that it is done.
	maxStallStep = 400 * time.Millisecond

	maxScrolls = 20
)

// A SelectorError means that the browser does not understand an option's value.
type SelectorError struct {
	flag      string
	selectors []string
}

func (e *SelectorError) Error() string {
	return fmt.Sprintf("--%s %q: not a CSS selector", e.flag, strings.Join(e.selectors, ", "))
}

// A pageState is the answer of look in watcher.js.
type pageState struct {
	Calm        bool // loaded, no timer pending, and nothing has happened for a moment
	Parsed      bool
	Timer       bool // a timer is pending that has not run before
	Links       int
	Left        bool // a script has asked for another page
	Matched     bool
	BadSelector bool
}

// A waiter waits for one page to be built.
type waiter struct {
	tab     *tab
	traffic *traffic
	waitFor string

	last     pageState
	stalled  time.Duration
	cutShort string // what still brought more when it reached its bound
}

// run returns when the page is built, scrolled to its end and clicked through, or on its way elsewhere.
func (s *waiter) run(ctx context.Context, click []string) error {
	wait := s.untilQuiet
	if s.waitFor != "" {
		wait = s.untilMatch
	}
	if err := wait(ctx); err != nil {
		return err
	}
	if err := s.scrollDown(ctx); err != nil {
		return err
	}
	return s.clickAll(ctx, click)
}

func (s *waiter) scrollDown(ctx context.Context) error {
	for scrolls := 0; !s.last.Left; scrolls++ {
		moved := false
		if err := s.tab.ask(ctx, "scroll", nil, &moved); err != nil || !moved {
			return err
		}
		if scrolls == maxScrolls {
			s.cutShort = fmt.Sprintf("scrolling %d times", maxScrolls)
			break
		}
		if err := s.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// settle waits for what scrolling or a click has set off.
func (s *waiter) settle(ctx context.Context) error {
	s.stalled = min(s.stalled, stallLimit-afterScroll)
	return s.untilQuiet(ctx)
}

func (s *waiter) untilQuiet(ctx context.Context) error {
	for {
		if done, err := s.look(ctx); done || err != nil {
			return err
		}
	}
}

func (s *waiter) untilMatch(ctx context.Context) error {
	for !s.last.Parsed || !s.last.Matched && !s.last.Left {
		if _, err := s.look(ctx); err != nil {
			return err
		}
	}
	s.waitFor = ""
	for start := time.Now(); time.Since(start) < afterMatch; {
		if done, err := s.look(ctx); done || err != nil {
			return err
		}
	}
	s.traffic.ignoreOpen()
	return nil
}

// look watches the page for a moment, and tells whether there is nothing more to wait for.
func (s *waiter) look(ctx context.Context) (done bool, err error) {
	start, before := time.Now(), s.traffic.counts()
	var now pageState
	if err := s.tab.ask(ctx, "look", s.waitFor, &now); err != nil {
		return false, err
	}
	if now.BadSelector {
		return false, &SelectorError{"wait-for", []string{s.waitFor}}
	}
	after := s.traffic.counts()
	quiet := after == counts{progress: before.progress} && before == after
	s.stalled += min(time.Since(start), maxStallStep)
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
