package driver

import (
	"cmp"
	"errors"
	"io"
	"os"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/journal"
)

// planQuestions returns the step that requests the URLs which dedupe has made up,
// or nil if there are none. The position stays, so after a kill the same questions come again.
func (c *Crawl) planQuestions() (*Plan, error) {
	file, s := c.dir.Path(crawldir.NextAsk), c.current()
	followsLinks := s.name == crawldir.StepRelease || s.name == crawldir.StepLevel && c.quota() == c.at.Size
	if !followsLinks || crawldir.Stored(file) == "" {
		return nil, nil
	}
	var questions []record.Record
	err := record.OpenFiles(file).Each(func(q *record.Record) error {
		questions = append(questions, *q)
		return nil
	})
	if err := errors.Join(err, durable.Remove(file)); err != nil || questions == nil {
		return nil, err
	}

	plan := c.plan(stepAsk)
	plan.pages, plan.links = c.dir.Path(crawldir.MadeUp), c.dir.Path(crawldir.MadeUpLinks)
	plan.add(toClients, "patience", 0) // a 404 needs no check of the host
	if !c.limit(plan) {
		return nil, cli.Pending(nil)
	}
	allowed, forbidden, err := c.inScope(questions)
	if err != nil {
		return nil, err
	}
	if _, err := journal.Repair(plan.pages, plan.links); err != nil {
		return nil, err
	}
	answers, err := os.OpenFile(plan.pages, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	_, err = answers.Write(forbidden)
	return plan, errors.Join(err, answers.Close(), c.writeInput(func(w io.Writer) error {
		_, err := w.Write(allowed)
		return err
	}))
}

// planReadmit returns the step that runs the last batch again, with the answers. It
// returns nil if they cannot change its output: the site has made up no page, and nothing is held.
func (c *Crawl) planReadmit() (*Plan, error) {
	held, err := trap.Held(c.dir.Path(crawldir.Seen))
	matters := len(held) > 0
	if err == nil {
		err = record.OpenFiles(c.dir.Path(crawldir.MadeUp)).Each(func(answer *record.Record) error {
			matters = matters || answer.OK()
			return nil
		})
	}
	if err != nil || !matters {
		return nil, err
	}
	plan := c.plan(stepReadmit)
	err = c.current().prepare(plan)
	plan.input = cmp.Or(plan.links, plan.input)
	return plan, err
}

// inScope returns the lines of the made-up URLs that the crawl may request, and those of the others as unchecked pages.
func (c *Crawl) inScope(questions []record.Record) (allowed, forbidden []byte, _ error) {
	limits := weburl.ScopeOptions{Under: c.options.Under, Include: c.options.Include, Exclude: c.options.Exclude}
	for _, q := range questions {
		limits.Sites = append(limits.Sites, weburl.Origin(q.URL)) // each is that of a page of the crawl
	}
	if questions == nil {
		return nil, nil, nil
	}
	scope, err := limits.Scope(nil)
	if err != nil {
		return nil, nil, err
	}
	for _, q := range questions {
		if _, _, skip := scope.Classify(q.URL, 0); skip == "" {
			allowed = q.Append(allowed)
		} else {
			q.Error = record.ErrorUnchecked
			forbidden = q.Append(forbidden)
		}
	}
	return allowed, forbidden, nil
}
