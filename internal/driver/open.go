package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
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
	c.Run.Idle = c.at.Step == crawldir.StepDone
	if c.at.Step == crawldir.StepLevel {
		c.Run.Level = c.level()
	} else if c.at.Step != crawldir.StepProbe {
		c.Run.Level = c.at.Levels
	}
	return c, lock, nil
}

// save writes the lists before the options that refer to them, and only what has changed.
func (c *Crawl) save(r *Request, saved crawldir.Settings) error {
	if err := os.MkdirAll(c.dir.Path(crawldir.OptionsDir), 0o777); err != nil {
		return err
	}
	if r.seeds != nil && r.seeds.sum != saved.Seeds {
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
	if maps.EqualFunc(saved.Saved, c.options.Saved, slices.Equal) {
		return nil
	}
	return c.dir.SetOptions(c.options.Saved)
}

// saveList replaces a list that was given, and otherwise sees that its file exists.
func saveList(path string, text []byte, given bool) error {
	if old, _ := os.ReadFile(path); !given || slices.Equal(old, text) {
		return touch(path, 0o600)
	}
	return durable.WriteFile(path, text, 0o600)
}
