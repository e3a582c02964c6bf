package driver

import (
	"errors"
	"fmt"
	"os"
	"time"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/durable"
)

// The steps that are never saved as a position. The script begins as if it had finished one called "start".
const (
	stepSummary = "summary"
	stepPublish = "publish"
	stepEnd     = "end"
)

// Scratch files, which mean nothing once their step is committed.
const (
	outputFile = "next.jsonl"      // what the step wrote
	heldFile   = "next-held.jsonl" // where a batch that belongs to no level may hold links
	inputFile  = "next-input"      // what the step reads, if that is no file of the layout
)

// ErrPending means that the run must end although work is left.
var ErrPending = errors.New("work is pending")

// A Plan is one step for the script to run. Its paths are within the crawl directory.
type Plan struct {
	Step       string
	Level      string
	Input      string
	Batch      int
	Time, Wait time.Duration // for --max-time and --max-wait
}

// String is the line that the script reads.
func (p Plan) String() string {
	return fmt.Sprintf("%s %s %s %d %dms %dms", p.Step, p.Level, p.Input, p.Batch, p.Time.Milliseconds(), p.Wait.Milliseconds())
}

// Next commits the step that the script has finished, and prepares the one to come.
func (c *Crawl) Next(finished string) (Plan, error) {
	if finished == c.at.Step {
		if err := c.commit(); err != nil {
			return Plan{}, err
		}
	}
	for c.at.Step == crawldir.StepLevel && c.quota() == 0 {
		if err := c.commit(); err != nil {
			return Plan{}, err
		}
	}
	plan := Plan{Step: c.at.Step, Level: crawldir.Dir("").Level(c.level(), ""), Input: inputFile, Batch: c.at.Batch}
	if c.at.Step == crawldir.StepDone {
		var err error
		plan.Step, err = c.afterDone(finished)
		return plan, err
	}
	if err := c.limit(&plan); err != nil {
		return plan, err
	}
	return plan, c.prepare(&plan)
}

// limit gives a step that makes requests its share of the run, or ends the run.
func (c *Crawl) limit(plan *Plan) error {
	switch plan.Step {
	case crawldir.StepProbe, crawldir.StepLevel, crawldir.StepSitemaps, crawldir.StepOutbound:
	default:
		return nil
	}
	left, any := c.Run.left()
	if !any || c.Run.Step && plan.Step == crawldir.StepLevel && c.level() > c.Run.Level {
		return ErrPending
	}
	plan.Time, plan.Wait = left, left
	if plan.Step == crawldir.StepOutbound || c.Run.Step && left == 0 {
		plan.Wait = stepWait // a stranger's long pause is an answer: "would not tell us"
	}
	return nil
}

func (c *Crawl) prepare(plan *Plan) error {
	switch plan.Step {
	case crawldir.StepProbe:
		plan.Input = crawldir.StartList
	case crawldir.StepSeed:
		return c.prepareSeed()
	case crawldir.StepLevel:
		return c.prepareLevel(plan)
	case crawldir.StepRelease:
		return os.WriteFile(c.dir.Path(inputFile), nil, 0o666)
	case crawldir.StepSitemaps:
		return c.prepareSitemaps()
	case crawldir.StepOutbound:
		plan.Input = crawldir.Dir("").Path(crawldir.Outbound, crawldir.Frontier)
		return repairChains(c.dir.Path(crawldir.Outbound, crawldir.Pages))
	case crawldir.StepList:
		return c.settleLevels()
	case crawldir.StepListOutbound, crawldir.StepReport:
	default:
		return fmt.Errorf("%s stands at the unknown step %q; start anew with --fresh", c.dir, plan.Step)
	}
	return nil
}

// commit takes over what the current step wrote, and saves the position after it.
func (c *Crawl) commit() (err error) {
	levels := c.at.Levels
	switch c.at.Step {
	case crawldir.StepProbe:
		err = c.commitProbe()
	case crawldir.StepSeed, crawldir.StepRelease:
		err = c.commitFrontier()
	case crawldir.StepLevel:
		err = c.commitLevel()
	case crawldir.StepSitemaps:
		c.at.SitemapsRead = true
		if err = durable.Sync(c.dir.Path(crawldir.SitemapEntries)); err == nil {
			err = c.commitFrontier()
		}
	case crawldir.StepListOutbound:
		c.at.Step, err = crawldir.StepOutbound, c.keepOutput(c.dir.Path(crawldir.Outbound, crawldir.Frontier))
	case crawldir.StepOutbound:
		c.at.Step, err = crawldir.StepList, durable.Sync(c.dir.Path(crawldir.Outbound, crawldir.Pages))
	case crawldir.StepList:
		if c.at.Step = crawldir.StepReport; c.options.On("no-report") {
			c.at.Step = crawldir.StepDone
		}
	case crawldir.StepReport:
		c.at.Step = crawldir.StepDone
	}
	if err == nil {
		err = c.dir.SetPosition(c.at)
	}
	switch {
	case err != nil:
		return err
	case c.at.Step == crawldir.StepDone:
		return c.markDone()
	case levels > 0 && c.at.Levels > levels && c.options.On("compress"):
		return c.dir.Compress(levels - 1)
	}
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
	for _, name := range []string{outputFile, heldFile, inputFile} {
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
