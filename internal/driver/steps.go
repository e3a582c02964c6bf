package driver

import (
	"errors"
	"fmt"
	"time"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/durable"
)

// A step is a case of the script, with what the driver does before and after it.
type step struct {
	doing    string // for the progress line, and for a run that ends here
	requests bool   // --max-time bounds it
	prepare  func(*Crawl, *Plan) error
	commit   func(*Crawl) error // takes over what the step wrote, and sets the next one
}

var steps = map[string]step{
	crawldir.StepProbe:        {"trying the start URL", true, (*Crawl).prepareProbe, (*Crawl).commitProbe},
	crawldir.StepSeed:         {"starting", false, (*Crawl).prepareSeed, (*Crawl).commitFrontier},
	crawldir.StepLevel:        {"fetching a level", true, (*Crawl).prepareLevel, (*Crawl).commitLevel},
	crawldir.StepRelease:      {"releasing held URLs", false, (*Crawl).prepareRelease, (*Crawl).commitFrontier},
	crawldir.StepSitemaps:     {"reading the site's sitemaps", true, (*Crawl).prepareSitemaps, (*Crawl).commitSitemaps},
	crawldir.StepListOutbound: {"listing outbound links", false, nil, (*Crawl).commitListOutbound},
	crawldir.StepOutbound:     {"checking outbound links", true, (*Crawl).prepareOutbound, (*Crawl).commitOutbound},
	crawldir.StepList:         {"writing urls.txt and the sitemap", false, (*Crawl).prepareList, (*Crawl).commitList},
	crawldir.StepReport:       {"writing the reports", false, nil, (*Crawl).commitReport},
}

// The steps that are never saved as a position. The script begins as if it had finished one called "start".
const (
	stepSummary = "summary"
	stepPublish = "publish"
	stepEnd     = "end"
)

// Next commits the step that the script has finished, and prepares the one to come.
func (c *Crawl) Next(finished string) (*Plan, error) {
	for ; finished == c.at.Step || c.at.Step == crawldir.StepLevel && c.quota() == 0; finished = "" {
		if err := c.commit(); err != nil {
			return nil, err
		}
	}
	if c.at.Step == crawldir.StepDone {
		name, err := c.afterDone(finished)
		return c.plan(name), err
	}
	s, known := steps[c.at.Step]
	if !known {
		return nil, fmt.Errorf("%s stands at the unknown step %q; start anew with --fresh", c.dir, c.at.Step)
	}
	plan := c.plan(c.at.Step)
	if s.requests && !c.limit(plan) {
		return nil, cli.Pending(nil)
	}
	if s.prepare == nil {
		return plan, nil
	}
	return plan, s.prepare(c, plan)
}

// limit gives a step that makes requests its share of the run, if any is left.
func (c *Crawl) limit(plan *Plan) bool {
	left, any := c.Run.left()
	wait := left
	if plan.step == crawldir.StepOutbound || c.Run.Step && left == 0 {
		wait = stepWait // another site's long pause counts as a refusal
	}
	plan.add(toFetch, "max-time", left)
	plan.add(toClients, "max-wait", wait)
	return any && !(c.Run.Step && plan.step == crawldir.StepLevel && c.level() > c.Run.Level)
}

// commit takes over what the current step wrote, and saves the position after it.
func (c *Crawl) commit() error {
	levels := c.at.Levels
	if err := steps[c.at.Step].commit(c); err != nil {
		return err
	}
	switch err := c.dir.SetPosition(c.at); {
	case err != nil:
		return err
	case c.at.Step == crawldir.StepDone:
		return c.markDone()
	case levels > 0 && c.at.Levels > levels && c.options.On("compress"):
		return c.dir.Tidy(levels-1, true)
	}
	return nil
}

func (c *Crawl) commitList() error {
	if c.at.Step = crawldir.StepReport; c.options.On("no-report") {
		c.at.Step = crawldir.StepDone
	}
	return nil
}

func (c *Crawl) commitReport() error {
	c.at.Step = crawldir.StepDone
	return nil
}

// conclude records why no page is left to fetch, and turns to the outputs.
func (c *Crawl) conclude(outcome string) {
	c.at.Outcome, c.at.Finished = outcome, time.Now().UTC()
	if c.at.Step = crawldir.StepList; c.options.On("check-external") {
		c.at.Step = crawldir.StepListOutbound
	}
}

func (c *Crawl) markDone() error {
	for _, name := range []string{crawldir.Next, crawldir.NextHeld, crawldir.NextInput} {
		if err := durable.Remove(c.dir.Path(name)); err != nil {
			return err
		}
	}
	text := c.at.Outcome + "\n" + c.at.Finished.Format(time.RFC3339) + "\n"
	return durable.WriteFile(c.dir.Path(crawldir.Done), []byte(text), 0o666)
}

// afterDone names what each run does with a finished crawl. Publishing is not
// a saved step: doing it again changes nothing, and a refusal stands until it is mended.
func (c *Crawl) afterDone(finished string) (string, error) {
	silent := c.Run.Quiet || c.Run.Step && c.Run.Idle
	switch {
	case finished != stepSummary && finished != stepPublish && !silent:
		return stepSummary, nil
	case finished == stepPublish || c.options.Value("publish") == "":
		return stepEnd, nil
	case c.at.Outcome == crawldir.MaxPages && !c.Run.Force:
		return "", errors.New("not published: --max-pages stopped the crawl, so its sitemap lacks pages; raise --max-pages, or use --force")
	}
	return stepPublish, nil
}
