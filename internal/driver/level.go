package driver

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/journal"
)

func (c *Crawl) level() int { return max(c.at.Levels-1, 0) }

// file returns the path of one of the current level's files.
func (c *Crawl) file(name string) string { return c.dir.Level(c.level(), name) }

// quota is how many URLs of the current frontier --max-pages leaves to fetch.
func (c *Crawl) quota() int {
	if limit := c.options.MaxPages; limit > 0 {
		return min(max(limit-c.at.Before, 0), c.at.Size)
	}
	return c.at.Size
}

// prepareLevel repairs the journal before fetch reads it, so that fetch and
// extract agree on what is recorded.
func (c *Crawl) prepareLevel(plan *Plan) error {
	plan.pages, plan.links, plan.held = c.file(crawldir.Pages), c.file(crawldir.Links), c.file(crawldir.Held)
	if c.options.KeepBodies {
		plan.add(toExtract, "bodies", c.file(crawldir.Bodies))
	}
	plan.add(toDedupe, "pages", plan.pages)
	c.offerLastRound(plan, toFetch|toExtract)
	plan.add(toFetch, "audit", c.options.Audit)
	if !c.at.LastChance {
		plan.add(toFetch, "defer", c.file(crawldir.Deferred))
	}
	if _, err := journal.Repair(plan.pages, plan.links); err != nil {
		return err
	}
	if c.quota() == c.at.Size {
		plan.input = c.file(crawldir.Frontier)
		return nil
	}
	return c.writeInput(func(w io.Writer) error { return copyLines(w, c.file(crawldir.Frontier), c.quota()) })
}

func (c *Crawl) prepareRelease(plan *Plan) error {
	plan.input = os.DevNull
	return nil
}

func (c *Crawl) commitLevel() error {
	// dedupe makes no file where it holds nothing, but a glob over the levels should always work.
	if err := touch(c.file(crawldir.Held), 0o666); err != nil {
		return err
	}
	recorded, err := countLines(c.file(crawldir.Pages))
	if err != nil {
		return err
	}
	deferred, err := countLines(c.file(crawldir.Deferred))
	switch {
	case err != nil:
		return err
	case recorded+deferred < c.quota():
		return fmt.Errorf("level %d ended with %d of %d pages recorded; run the same command again", c.level(), recorded, c.quota())
	case c.quota() == c.at.Size:
		if err := c.dir.NoteSizes(c.level()); err != nil {
			return err
		}
		c.at.Waiting += deferred
		return c.commitFrontier()
	}
	// The batch number stays, so a raised --max-pages replays this level's batch.
	c.conclude(crawldir.MaxPages)
	_, err = journal.Repair(c.file(crawldir.Pages), c.file(crawldir.Links))
	return err
}

// commitFrontier makes a level of what dedupe wrote, if there is anything to fetch.
// The deferred URLs join the last level that there may be, which defers nothing.
func (c *Crawl) commitFrontier() error {
	found, err := countLines(c.dir.Path(crawldir.Next))
	if err != nil {
		return err
	}
	at, limit := &c.at, c.options.MaxPages
	at.Batch, at.Fetched = at.Batch+1, at.Levels
	if found+at.Waiting == 0 {
		return c.outOfLinks()
	}
	last := found == 0 || limit > 0 && at.Before+at.Size+found > limit
	at.Levels, at.Before, at.Size = at.Levels+1, at.Before+at.Size, found
	at.Finished, at.LastChance = time.Time{}, last
	if last && at.Waiting > 0 {
		return c.takeDeferred()
	}
	return c.keepOutput(c.file(crawldir.Frontier))
}

// keepOutput moves what the step wrote into a directory that may be new.
func (c *Crawl) keepOutput(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := durable.Rename(c.dir.Path(crawldir.Next), path); err != nil {
		return err
	}
	return durable.Sync(filepath.Dir(dir))
}

// outOfLinks records why no level was made.
func (c *Crawl) outOfLinks() (err error) {
	// A level that was made but never committed may lie beyond the last.
	if err := os.RemoveAll(c.dir.Level(c.at.Levels, "")); err != nil {
		return err
	}
	c.at.DepthCut, err = c.depthCut()
	return err
}

func (c *Crawl) concludeAtEndOfLinks() error {
	held, err := trap.Held(c.dir.Path(crawldir.Seen))
	if len(held) > 0 {
		c.conclude(crawldir.StillHeld)
	} else {
		c.conclude(crawldir.Complete)
	}
	return err
}

// conclude records why no page is left to fetch.
func (c *Crawl) conclude(outcome string) {
	c.at.Outcome, c.at.Outbound = outcome, ""
	if c.at.Finished.IsZero() { // else it was reopened only to write its outputs again
		c.at.Finished = time.Now().UTC()
	}
	if c.options.CheckExternal {
		c.at.Outbound = crawldir.OutboundPending
	}
}

// prepareList leaves each level's records in one file, and writes the round's
// snapshot, for the outputs to read. The level at which --max-pages stopped may yet grow, and stays plain.
func (c *Crawl) prepareList(*Plan) error {
	if err := c.removeUnwantedOutputs(); err != nil {
		return err
	}
	for level := range c.at.Levels {
		packed := c.options.Compress && (level < c.level() || c.at.Outcome != crawldir.MaxPages)
		if err := c.dir.Tidy(level, packed); err != nil {
			return err
		}
	}
	return c.writeSnapshot(c.options)
}
