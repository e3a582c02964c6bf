package driver

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
)

// apply moves the position before it saves the options: a kill between the
// two then redoes some work, rather than leave old results under new options.
func (c *Crawl) apply(r *Request) error {
	saved := c.options
	if len(saved.Saved) == 0 && c.at.Levels > 0 && !r.fresh {
		return crawldir.Missing(c.dir.Path(crawldir.SavedOptions))
	}
	c.options = r.Over(saved)
	if c.options.Starts == nil && c.options.Seeds == "" {
		return cli.Usagef("%s has no start URL; give one", c.dir)
	}
	old := readSecrets(c.dir, saved, nil)
	if err := c.bindHeaders(r, old); err != nil {
		return err
	}
	step, err := c.resumeAt(saved, r)
	if err == nil {
		err = c.guardSecrets(r, old, step)
	}
	if err == nil && step != crawldir.StepDone {
		err = result.Upgrade(c.dir)
	}
	switch {
	case err != nil:
	case step == crawldir.StepDone:
		err = c.stayDone(saved)
	case step == crawldir.StepProbe:
		err = c.startRound(saved, r)
	default:
		err = c.goOn(step, saved)
	}
	if err != nil {
		return err
	}
	return c.save(r, saved)
}

// resumeAt returns the step at which the crawl goes on under its new options.
func (c *Crawl) resumeAt(saved crawldir.Settings, r *Request) (string, error) {
	age, finished := c.age()
	again := r.again || r.retryFailed
	if c.at.Step == crawldir.StepSeed && !r.fresh && c.at.Recipe == c.recipe() {
		return crawldir.StepSeed, nil
	}
	inParts := !finished && (c.Run.Step || c.Run.MaxTime > 0)
	if saved.Rebuilt() && c.options.Rebuilt() && !inParts {
		return crawldir.StepProbe, nil // the build may have changed; but a round that is taken in parts must get to its end
	}
	old := c.options.Refresh != nil && age >= *c.options.Refresh
	due := finished && (again || old)
	if r.fresh || due || c.at.Levels == 0 || c.at.Step == crawldir.StepProbe {
		return crawldir.StepProbe, nil
	}
	if what := c.changed(saved, needsFresh); what != "" {
		return "", cli.Usagef("%s differs from that of the crawl in %s; add --fresh to start anew, or use another directory", what, c.dir)
	}
	if i := slices.IndexFunc(c.at.Sites, func(site string) bool { return c.options.SignedIn && !c.named(site) }); i >= 0 {
		return "", cli.Usagef("the start URL led to %s, which may not have your credentials; start there, with --fresh", c.at.Sites[i])
	}
	if c.options.Content && !(saved.KeepBodies && c.hasBodies()) {
		return "", cli.Usagef("the crawl in %s has not kept its pages' bodies, which --field, --text and --markdown need; add --fresh to start anew", c.dir)
	}
	if again && !c.Run.Step {
		c.say("the last round is not finished, so this run goes on with it; --fresh would start anew")
	}
	switch reopened := c.at.Outcome != "" && c.changed(saved, reopens) != ""; {
	case reopened && c.at.Outcome == crawldir.MaxPages:
		return crawldir.StepLevel, nil
	case reopened:
		return crawldir.StepRelease, nil
	case c.at.Step == crawldir.StepDone && !finished:
		return crawldir.StepList, nil
	}
	return c.at.Step, nil
}

// hasBodies reports whether each level that has pages has their bodies too.
func (c *Crawl) hasBodies() bool {
	for level := range c.at.Levels {
		if crawldir.Stored(c.dir.Level(level, crawldir.Bodies)) == "" && (level < c.level() || c.at.Step != crawldir.StepLevel) &&
			crawldir.Stored(c.dir.Level(level, crawldir.Pages)) != "" {
			return false
		}
	}
	return true
}

func (c *Crawl) stayDone(saved crawldir.Settings) error {
	if err := c.dir.CheckLevels(c.at); err != nil {
		return err
	}
	if what := cmp.Or(c.changed(saved, altersPages), c.changed(saved, holdsFromNow)); what != "" {
		c.say("%s has no effect on the finished crawl; it is saved for the next round, which --again starts", what)
	}
	return c.dir.Prune(c.options.KeepRounds)
}

// startRound leaves the last round in place, until the start URLs have answered.
func (c *Crawl) startRound(saved crawldir.Settings, r *Request) error {
	if c.at.Step == "" && !r.fresh {
		if err := c.dir.CheckLevels(c.at); err != nil {
			return err
		}
	}
	if c.at.Step == crawldir.StepSeed { // the last round is half put away
		if err := c.dir.ClearRound(); err != nil {
			return err
		}
	}
	if c.at.Step != crawldir.StepProbe {
		if err := c.setAside(saved); err != nil {
			return err
		}
	}
	switch {
	case r.fresh:
		if err := cookies.Forget(c.dir.Path(crawldir.State)); err != nil {
			return err
		}
		c.at.Reuse = ""
	case r.retryFailed:
		c.at.Reuse = crawldir.ReuseGood
	case c.at.Step == crawldir.StepDone:
		c.at.Reuse = crawldir.ReuseUnchanged
	}
	c.at.Moved = nil
	return c.moveTo(crawldir.StepProbe)
}

func (c *Crawl) goOn(step string, saved crawldir.Settings) error {
	if err := c.checkWhole(); err != nil {
		return err
	}
	if c.at.Recipe != c.recipe() {
		c.at.Recipe, c.at.Reuse = "", ""
	}
	if step == crawldir.StepLevel && saved.MaxPages != c.options.MaxPages {
		c.at.Finished = time.Time{}
	}
	if step == crawldir.StepLevel || step == crawldir.StepRelease {
		c.at.Outcome = ""
		c.at.Taken = slices.DeleteFunc(c.at.Taken, func(name string) bool { return name == crawldir.StepNofollow }) // more pages, more links
	}
	return c.moveTo(step)
}

func (c *Crawl) moveTo(step string) error {
	c.at.Step = step
	if err := c.dir.SetPosition(c.at); err != nil {
		return err
	}
	return durable.Remove(c.dir.Path(crawldir.Done))
}

// checkWhole refuses to go on with a crawl that has lost a part of itself.
func (c *Crawl) checkWhole() error {
	if err := c.dir.CheckResumable(c.at); err != nil || c.at.Levels == 0 {
		return err
	}
	if frontier := c.file(crawldir.Frontier); crawldir.Stored(frontier) == frontier {
		if n, err := countLines(frontier); err != nil || n < c.at.Size {
			return cmp.Or(err, crawldir.CutShort(frontier))
		}
	}
	deferred, err := c.sortDeferred(c.countedLevels())
	if err := errors.Join(err, deferred.Close()); err != nil {
		return err
	}
	set, err := sortedset.Open(c.dir.Path(crawldir.Seen), "")
	if err != nil {
		return err
	}
	defer set.Close()
	if urls := set.From(nil); !urls.Next() {
		return cmp.Or(urls.Err(), crawldir.Missing("the content of "+c.dir.Path(crawldir.Seen)))
	}
	return nil
}

// changed names an option with that kind of change whose value is not the saved one, if there is any.
func (c *Crawl) changed(saved crawldir.Settings, kind change) string {
	if kind == needsFresh && !slices.Equal(saved.Starts, c.options.Starts) {
		return "the start URL"
	}
	for _, o := range options {
		if o.change == kind && !slices.Equal(saved.Saved[o.name], c.options.Saved[o.name]) {
			return "--" + o.name
		}
	}
	return ""
}

// age returns how long ago the crawl finished, if it has.
func (c *Crawl) age() (time.Duration, bool) {
	done, err := os.Stat(c.dir.Path(crawldir.Done))
	if err != nil || c.at.Step != crawldir.StepDone {
		return 0, false
	}
	// A crawl that finished in the future, by a clock since set back, is of unknown age: count it either way.
	return time.Since(done.ModTime()).Abs(), true
}
