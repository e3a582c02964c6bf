package driver

import (
	"fmt"
	"slices"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/store/crawldir"
)

// A step is a case of the script, with what the driver does before and after it.
type step struct {
	name     string
	doing    string // for the progress line, and for a run that ends here
	requests bool   // --max-time bounds it
	wanted   bool   // the crawl takes it when it comes to its row
	once     bool   // but only once a round
	prepare  func(*Plan) error
	commit   func() error // takes over what the step wrote; the next wanted row follows, unless this sets another step
}

// levelSteps make and fetch the levels. Each time that the links run out, the first that is wanted looks for more.
func (c *Crawl) levelSteps() []step {
	return []step{
		{name: crawldir.StepProbe, doing: "trying the start URL", requests: true, prepare: c.prepareProbe, commit: c.commitProbe},
		{name: crawldir.StepSeed, doing: "starting", prepare: c.prepareSeed, commit: c.commitFrontier},
		{name: crawldir.StepLevel, doing: "fetching a level", requests: true, prepare: c.prepareLevel, commit: c.commitLevel},
		{name: crawldir.StepRelease, doing: "releasing held URLs", prepare: c.prepareRelease, commit: c.commitFrontier},
		{name: crawldir.StepSitemaps, doing: "reading the site's sitemaps", requests: true, wanted: c.wantsSitemaps(), prepare: c.prepareSitemaps, commit: c.commitSitemaps},
		{name: crawldir.StepFiles, doing: "listing the files that nothing links to", once: true, wanted: c.root != nil && !c.at.DepthCut, prepare: c.prepareFiles, commit: c.commitFrontier},
		{name: crawldir.StepNofollow, doing: "listing nofollow links", once: true, wanted: c.options.On("audit"), prepare: c.prepareNofollow, commit: c.commitFrontier},
	}
}

// outputSteps follow when no page is left to fetch. The outbound check leads back to StepList.
func (c *Crawl) outputSteps() []step {
	checking := c.at.Outbound == crawldir.OutboundPending
	return []step{
		{name: crawldir.StepNotFound, doing: "asking for a page that does not exist", requests: true, once: true, wanted: c.root == nil && !c.listOnly(), prepare: c.prepareNotFound, commit: c.commitNotFound},
		{name: crawldir.StepList, doing: "writing urls.txt and the sitemap", wanted: true, prepare: c.prepareList},
		{name: crawldir.StepPublishEarly, doing: "publishing the sitemap", wanted: checking && c.publishes() && c.mayPublish()},
		{name: crawldir.StepReport, doing: "writing the reports", wanted: !c.options.On("no-report")},
		{name: crawldir.StepListTable, doing: "writing " + crawldir.ListTable, wanted: c.listOnly()},
		{name: crawldir.StepContent, doing: "writing " + crawldir.Content, wanted: wantsContent(c.options) && c.at.Outbound != crawldir.OutboundChecked},
		{name: crawldir.StepArchive, doing: "completing the archive", requests: true, wanted: c.options.On("warc")},
		{name: crawldir.StepLastDatabase, doing: "writing the last round's database", once: true, wanted: c.wantsLastDatabase(), prepare: c.prepareLastDatabase},
		{name: crawldir.StepListOutbound, doing: "listing outbound links", wanted: checking, commit: c.commitListOutbound},
		{name: crawldir.StepOutbound, doing: "checking outbound links", requests: true, prepare: c.prepareOutbound, commit: c.commitOutbound},
		{name: crawldir.StepDone, wanted: true},
	}
}

// current returns the step at which the crawl stands, and the rows after it. An unknown step has no name.
func (c *Crawl) current() (step, []step) {
	for _, rows := range [][]step{c.levelSteps(), c.outputSteps()} {
		if i := slices.IndexFunc(rows, func(s step) bool { return s.name == c.at.Step }); i >= 0 {
			return rows[i], rows[i+1:]
		}
	}
	return step{}, nil
}

func (c *Crawl) firstWanted(rows []step) string {
	for _, s := range rows {
		if s.wanted && !slices.Contains(c.at.Taken, s.name) {
			return s.name
		}
	}
	return ""
}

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
	s, _ := c.current()
	if s.name == "" {
		return nil, fmt.Errorf("%s stands at the unknown step %q; start anew with --fresh", c.dir, c.at.Step)
	}
	plan := c.plan(c.at.Step)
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
	levels := c.at.Levels
	s, later := c.current()
	if s.once {
		c.at.Taken = append(c.at.Taken, s.name)
	}
	c.at.Step = c.firstWanted(later)
	if s.commit != nil {
		if err := s.commit(); err != nil {
			return err
		}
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

// conclude records why no page is left to fetch, and turns to the outputs.
func (c *Crawl) conclude(outcome string) {
	c.at.Outcome, c.at.Outbound = outcome, ""
	if c.at.Finished.IsZero() { // else it was reopened only to write its outputs again
		c.at.Finished = time.Now().UTC()
	}
	if c.options.On("check-external") {
		c.at.Outbound = crawldir.OutboundPending
	}
	c.at.Step = c.firstWanted(c.outputSteps())
}
