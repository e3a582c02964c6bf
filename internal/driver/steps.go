package driver

import (
	"errors"
	"fmt"
	"os"
	"time"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/durable"
)

// The steps, in the order in which a crawl takes them. Those up to stepDone
// are saved as the crawl's position, so their names are part of the format.
const (
	stepProbe        = "probe"         // follow the start URLs' redirects
	stepSeed         = "seed"          // make level 0
	stepLevel        = "level"         // fetch a level and make the next
	stepRelease      = "release"       // make a level of held URLs, after a change of budget
	stepSitemaps     = "sitemaps"      // make a level of what only the sitemaps know
	stepListOutbound = "list-outbound" // make the frontier of the outbound check
	stepOutbound     = "outbound"      // request it
	stepList         = "list"          // write urls.txt and the sitemap
	stepReport       = "report"        // write the other outputs
	stepDone         = "done"

	stepStart   = "start" // what the script says it has finished before anything else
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
	for c.at.Step == stepLevel && c.quota() == 0 {
		if err := c.commit(); err != nil {
			return Plan{}, err
		}
	}
	plan := Plan{Step: c.at.Step, Level: crawldir.Dir("").Level(c.level(), ""), Input: inputFile, Batch: c.at.Batch}
	if c.at.Step == stepDone {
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
	case stepProbe, stepLevel, stepSitemaps, stepOutbound:
	default:
		return nil
	}
	left, any := c.Run.left()
	if !any || c.Run.Step && plan.Step == stepLevel && c.level() > c.Run.Level {
		return ErrPending
	}
	plan.Time, plan.Wait = left, left
	if plan.Step == stepOutbound || c.Run.Step && left == 0 {
		plan.Wait = stepWait // a stranger's long pause is an answer: "would not tell us"
	}
	return nil
}

func (c *Crawl) prepare(plan *Plan) error {
	switch plan.Step {
	case stepProbe:
		plan.Input = crawldir.StartList
	case stepSeed:
		return c.prepareSeed()
	case stepLevel:
		return c.prepareLevel(plan)
	case stepRelease:
		return os.WriteFile(c.dir.Path(inputFile), nil, 0o666)
	case stepSitemaps:
		return c.prepareSitemaps()
	case stepOutbound:
		plan.Input = crawldir.Dir("").Path(crawldir.Outbound, crawldir.Frontier)
		return repairChains(c.dir.Path(crawldir.Outbound, crawldir.Pages))
	case stepList:
		return c.settleLevels()
	case stepListOutbound, stepReport:
	default:
		return fmt.Errorf("%s stands at the unknown step %q; start anew with --fresh", c.dir, plan.Step)
	}
	return nil
}

// commit takes over what the current step wrote, and saves the position after it.
func (c *Crawl) commit() (err error) {
	levels := c.at.Levels
	switch c.at.Step {
	case stepProbe:
		err = c.commitProbe()
	case stepSeed, stepRelease:
		err = c.commitFrontier()
	case stepLevel:
		err = c.commitLevel()
	case stepSitemaps:
		c.at.SitemapsRead = true
		if err = durable.Sync(c.dir.Path(crawldir.SitemapEntries)); err == nil {
			err = c.commitFrontier()
		}
	case stepListOutbound:
		c.at.Step, err = stepOutbound, c.keepOutput(c.dir.Path(crawldir.Outbound, crawldir.Frontier))
	case stepOutbound:
		c.at.Step, err = stepList, durable.Sync(c.dir.Path(crawldir.Outbound, crawldir.Pages))
	case stepList:
		if c.at.Step = stepReport; c.options.On("no-report") {
			c.at.Step = stepDone
		}
	case stepReport:
		c.at.Step = stepDone
	}
	if err == nil {
		err = c.dir.SetPosition(c.at)
	}
	switch {
	case err != nil:
		return err
	case c.at.Step == stepDone:
		return c.markDone()
	case levels > 0 && c.at.Levels > levels && c.options.On("compress"):
		return c.dir.Compress(levels - 1)
	}
	return nil
}

// conclude records why no page is left to fetch, and turns to the outputs.
func (c *Crawl) conclude(outcome string) {
	c.at.Outcome, c.at.Finished = outcome, time.Now().UTC()
	if c.at.Step = stepList; c.options.On("check-external") {
		c.at.Step = stepListOutbound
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
