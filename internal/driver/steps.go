package driver

import (
	"fmt"
	"slices"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/store/crawldir"
)

// A step is a case of the script, with what the driver does before and after it.
type step struct {
	name     string
	doing    string // for the progress line, and for a run that ends here
	requests bool   // --max-time bounds it
	prepare  func(*Plan) error
	commit   func() error // takes over what the step wrote, and records in the position what came of it

	// These decide the order; see successor.
	wanted bool   // the crawl takes it when it comes to its row
	once   bool   // but only once a round
	repeat bool   // it has left work for itself
	then   string // the row to go on from, if that is not the next
}

// steps is the table of all steps, as it stands for the crawl's options and position.
// Each time that the links run out, the first wanted row after StepLevel looks for more.
func (c *Crawl) steps() []step {
	at, o := c.at, c.options
	open, checking := at.Outcome == "", at.Outbound == crawldir.OutboundPending
	// Where --max-depth cut links off, sitemaps and files would pass off pages that are merely deep as orphans.
	orphans := open && !at.DepthCut
	// The reports wait for the outbound check, unless --max-time may spread that over many runs.
	reports := !o.NoReport && (!checking || c.Run.MaxTime > 0)
	return []step{
		{name: crawldir.StepProbe, repeat: at.Moved != nil,
			doing: "trying the start URL", requests: true, prepare: c.prepareProbe, commit: c.commitProbe},
		{name: crawldir.StepSeed, wanted: true, then: crawldir.StepLevel,
			doing: "starting", prepare: c.prepareSeed, commit: c.commitFrontier},
		{name: crawldir.StepLevel, wanted: open && at.Fetched < at.Levels, then: crawldir.StepLevel,
			doing: "fetching a level", requests: true, prepare: c.prepareLevel, commit: c.commitLevel},
		{name: crawldir.StepRelease, then: crawldir.StepLevel, // a reopened crawl starts here
			doing: "releasing held URLs", prepare: c.prepareRelease, commit: c.commitFrontier},
		{name: crawldir.StepSitemaps, wanted: orphans && !at.SitemapsRead && !o.NoSitemaps && !o.List, then: crawldir.StepLevel,
			doing: "reading the site's sitemaps", requests: true, prepare: c.prepareSitemaps, commit: c.commitSitemaps},
		{name: crawldir.StepFiles, wanted: orphans && o.Root != "", once: true, then: crawldir.StepLevel,
			doing: "listing the files that nothing links to", prepare: c.prepareFiles, commit: c.commitFrontier},
		{name: crawldir.StepNofollow, wanted: open && o.Audit, once: true, then: crawldir.StepLevel,
			doing: "listing nofollow links", prepare: c.prepareNofollow, commit: c.commitFrontier},

		// No page is left to fetch.
		{name: crawldir.StepNotFound, wanted: !o.List, once: true, repeat: at.NotFoundFailed,
			doing: "asking for a page that does not exist", requests: true, prepare: c.prepareNotFound, commit: c.commitNotFound},
		{name: crawldir.StepList, wanted: true, doing: "writing urls.txt and the sitemap", prepare: c.prepareList},
		{name: crawldir.StepPublishEarly, wanted: checking && o.Publish != "" && c.mayPublish(), doing: "publishing the sitemap"},
		{name: crawldir.StepTraffic, wanted: o.Logs != nil && at.Outbound != crawldir.OutboundChecked, doing: "reading the access logs"},
		{name: crawldir.StepContent, wanted: o.Content && at.Outbound != crawldir.OutboundChecked, doing: "writing " + crawldir.Content},
		{name: crawldir.StepReport, wanted: reports, doing: "writing the reports"},
		{name: crawldir.StepListTable, wanted: o.List, doing: "writing " + crawldir.ListTable},
		{name: crawldir.StepArchive, wanted: o.WARC, doing: "completing the archive", requests: true},
		{name: crawldir.StepLastDatabase, wanted: c.wantsLastDatabase(), once: true,
			doing: "writing the last round's database", prepare: c.prepareLastDatabase},
		{name: crawldir.StepListOutbound, wanted: checking, doing: "listing outbound links", commit: c.commitListOutbound},
		{name: crawldir.StepOutbound, wanted: checking, repeat: at.Outbound == crawldir.OutboundAgain, then: crawldir.StepList,
			doing: "checking outbound links", requests: true, prepare: c.prepareOutbound, commit: c.commitOutbound},
		{name: crawldir.StepDone, wanted: true},
	}
}

func row(steps []step, name string) int {
	return slices.IndexFunc(steps, func(s step) bool { return s.name == name })
}

// successor names the step after one that is committed: itself if it repeats,
// else the first that is wanted from its next row on. It also reports whether no page is left to fetch.
func (c *Crawl) successor(committed string) (name string, ended bool) {
	steps := c.steps()
	i := row(steps, committed)
	if s := steps[i]; !s.repeat {
		i++
		if s.then != "" {
			i = row(steps, s.then)
		}
		for !steps[i].wanted || c.taken(steps[i].name) {
			i++
		}
	}
	return steps[i].name, i >= row(steps, crawldir.StepNotFound)
}

func (c *Crawl) taken(name string) bool { return slices.Contains(c.at.Taken, name) }

// current returns the step at which the crawl stands. An unknown step has no name.
func (c *Crawl) current() step {
	steps := c.steps()
	if i := row(steps, c.at.Step); i >= 0 {
		return steps[i]
	}
	return step{}
}

// Next commits the step that the script has finished, and prepares the one to come.
func (c *Crawl) Next(finished string) (*Plan, error) {
	if c.current().name == "" {
		return nil, fmt.Errorf("%s stands at the unknown step %q; start anew with --fresh", c.dir, c.at.Step)
	}
	if finished == stepAsk {
		if plan, err := c.planReadmit(); plan != nil || err != nil {
			return plan, err
		}
	}
	if finished == stepAsk || finished == stepReadmit {
		finished = c.at.Step
	}
	if finished == c.at.Step {
		if plan, err := c.planQuestions(); plan != nil || err != nil {
			return plan, err
		}
	}
	nothingToFetch := func() bool { return c.at.Step == crawldir.StepLevel && c.quota() == 0 }
	for ; finished == c.at.Step || nothingToFetch(); finished = "" {
		if err := c.commit(); err != nil {
			return nil, err
		}
	}
	if c.at.Step == crawldir.StepDone {
		name, err := c.afterDone(finished)
		return c.plan(name), err
	}
	s, plan := c.current(), c.plan(c.at.Step)
	if s.requests && !c.limit(plan) {
		return nil, cli.Pending(nil)
	}
	if s.prepare == nil {
		return plan, nil
	}
	return plan, s.prepare(plan)
}

// limit gives a step that makes requests its share of the run, if any is left.
func (c *Crawl) limit(plan *Plan) bool {
	left, hasTime := c.Run.left()
	wait := left
	if plan.step == crawldir.StepOutbound || c.Run.Step && left == 0 {
		wait = stepWait // another site's long pause counts as a refusal
	}
	plan.add(toFetch|toRead|toArchive, "max-time", left)
	plan.add(toClients, "max-wait", wait)
	return hasTime && !(c.Run.Step && plan.step == crawldir.StepLevel && c.level() > c.Run.Level)
}

// commit takes over what the current step wrote, and saves the position after it.
func (c *Crawl) commit() error {
	s, levels := c.current(), c.at.Levels
	if s.commit != nil {
		if err := s.commit(); err != nil {
			return err
		}
	}
	if s.once && !c.taken(s.name) {
		c.at.Taken = append(c.at.Taken, s.name)
	}
	next, ended := c.successor(s.name)
	if ended && c.at.Outcome == "" {
		if err := c.concludeAtEndOfLinks(); err != nil {
			return err
		}
	}
	c.at.Step = next
	switch err := c.dir.SetPosition(c.at); {
	case err != nil:
		return err
	case next == crawldir.StepDone:
		return c.markDone()
	case levels > 0 && c.at.Levels > levels && c.options.Compress:
		return c.dir.Tidy(levels-1, true)
	}
	return nil
}
