package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/durable"
)

// Open locks the request's directory and saves its options there. The lock
// lasts as long as the returned file is open in any process.
func Open(r *Request) (*Crawl, *os.File, error) {
	r.Run.Began = time.Now()
	dir, lock, err := crawldir.Claim(r.Dir)
	switch {
	case errors.Is(err, crawldir.ErrBusy):
		return nil, nil, cli.Pending(fmt.Errorf("%s: %w; follow it with --status", r.Dir, err))
	case errors.Is(err, fs.ErrPermission):
		return nil, nil, fmt.Errorf("%w; choose a directory that you may write to with -d", err)
	case err != nil:
		return nil, nil, err
	}
	c, err := load(dir, r.Run)
	if err == nil {
		err = c.apply(r)
	}
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	if c.Run.Idle = c.at.Step == crawldir.StepDone; c.at.Step == crawldir.StepLevel {
		c.Run.Level = c.level()
	} else if c.at.Step != crawldir.StepProbe {
		c.Run.Level = c.at.Levels
	}
	return c, lock, nil
}

// apply moves the position before it saves the options: a kill between the
// two then redoes some work, rather than leave old results under new options.
func (c *Crawl) apply(r *Request) error {
	saved := c.options
	c.options = maps.Clone(saved)
	maps.Copy(c.options, r.given)
	maps.DeleteFunc(c.options, func(_ string, values []string) bool { return len(values) == 0 })
	if c.options[crawldir.Starts] == nil && c.options["seeds"] == nil {
		return cli.Usagef("%s has no start URL; give one", c.dir)
	}

	step, err := c.resumeAt(saved, r.fresh)
	if err != nil {
		return err
	}
	if step != c.at.Step {
		if c.at.Step = step; step != crawldir.StepProbe && step != crawldir.StepList {
			c.at.Outcome = ""
		}
		if err := c.dir.SetPosition(c.at); err != nil {
			return err
		}
	}
	if step != crawldir.StepDone {
		if err := durable.Remove(c.dir.Path(crawldir.Done)); err != nil {
			return err
		}
	}
	return c.save(r, saved)
}

// resumeAt returns the step at which the crawl goes on under its new options.
func (c *Crawl) resumeAt(saved crawldir.Options, fresh bool) (string, error) {
	age, finished := c.age()
	if fresh || c.at.Levels == 0 || c.at.Step == crawldir.StepProbe || finished && c.due(age) {
		return crawldir.StepProbe, nil
	}
	if what := c.changed(saved, needsFresh); what != "" {
		return "", cli.Usagef("%s differs from that of the crawl in %s; add --fresh to start anew, or use another directory", what, c.dir)
	}
	if i := slices.IndexFunc(c.at.Sites, func(site string) bool { return c.signedIn() && !c.named(site) }); i >= 0 {
		return "", cli.Usagef("the start URL led to %s, which may not have your credentials; start there, with --fresh", c.at.Sites[i])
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

// changed names an option with that kind of change whose value is not the saved one, if there is any.
func (c *Crawl) changed(saved crawldir.Options, kind change) string {
	if kind == needsFresh && !slices.Equal(saved[crawldir.Starts], c.options[crawldir.Starts]) {
		return "the start URL"
	}
	for _, o := range options {
		if o.change == kind && !slices.Equal(saved[o.name], c.options[o.name]) {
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

func (c *Crawl) due(age time.Duration) bool {
	var refresh time.Duration
	return cli.Duration(&refresh).Set(c.options.Value("refresh")) == nil && age >= refresh
}

// save writes the lists before the options that refer to them, and only what has changed.
func (c *Crawl) save(r *Request, saved crawldir.Options) error {
	if err := os.MkdirAll(c.dir.Path(crawldir.OptionsDir), 0o777); err != nil {
		return err
	}
	if r.seeds != nil && r.seeds.sum != saved.Value("seeds") {
		if err := durable.Write(c.dir.Path(crawldir.SeedList), 0o600, r.seeds.copyTo); err != nil {
			return err
		}
	}
	for _, name := range []string{crawldir.StartList, crawldir.SeedList, crawldir.SeedSites, crawldir.HeaderList, crawldir.ProxyList} {
		lines, given := r.lists[name]
		if err := saveList(c.dir.Path(name), asLines(lines), given); err != nil {
			return err
		}
	}
	if maps.EqualFunc(saved, c.options, slices.Equal) {
		return nil
	}
	return c.dir.SetOptions(c.options)
}

// saveList replaces a list that was given, and otherwise sees that its file exists.
func saveList(path string, text []byte, given bool) error {
	if old, _ := os.ReadFile(path); !given || slices.Equal(old, text) {
		return touch(path, 0o600)
	}
	return durable.WriteFile(path, text, 0o600)
}
