package render

import (
	"context"
	"fmt"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/action"
)

// The bounds of --click on one page, besides --render-timeout.
const (
	maxClicks    = 200
	maxFruitless = 20 // in a row
)

// A candidate is the answer of aim in watcher.js: the next element that matches --click.
type candidate struct {
	Found       bool
	Labels      []string
	Href        string
	BadSelector bool
}

func (c candidate) isAction() bool {
	if url, err := weburl.ParsePage(c.Href); err == nil && action.InURL(url) {
		return true
	}
	return action.InLabel(c.Labels...)
}

// clickAll clicks each match, and the same again for as long as that brings new links.
func (s *waiter) clickAll(ctx context.Context, selectors []string) error {
	for clicks, fruitless, again := 0, 0, false; len(selectors) > 0 && !s.last.Left && fruitless < maxFruitless; {
		var next candidate
		if err := s.tab.ask(ctx, "aim", params{"selectors": selectors, "again": again}, &next); err != nil {
			return err
		}
		switch again = false; {
		case next.BadSelector:
			return &SelectorError{"click", selectors}
		case !next.Found:
			return nil
		case next.isAction():
			continue
		case clicks == maxClicks:
			s.cutShort = fmt.Sprintf("clicking %d times", maxClicks)
			return nil
		}
		links := s.last.Links
		if err := s.tab.ask(ctx, "click", nil, nil); err != nil {
			return err
		}
		if err := s.settle(ctx); err != nil {
			return err
		}
		clicks, fruitless, again = clicks+1, fruitless+1, s.last.Links > links
		if again {
			fruitless = 0
		}
	}
	return nil
}
