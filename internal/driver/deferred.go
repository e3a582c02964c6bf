package driver

import (
	"fmt"
	"io"
	"os"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
)

// takeDeferred makes the new level's frontier of the deferred URLs, sorted, and then of what dedupe wrote.
func (c *Crawl) takeDeferred() error {
	deferred, err := c.sortDeferred(c.level())
	defer func() { _ = deferred.Close() }() // its files have no name
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.file(""), 0o777); err != nil {
		return err
	}
	err = durable.Write(c.file(crawldir.Frontier), 0o666, func(w io.Writer) error {
		err := deferred.Each(func(_, line []byte) error {
			_, err := w.Write(line)
			return err
		})
		if err != nil {
			return err
		}
		return copyLines(w, c.dir.Path(crawldir.Next), -1)
	})
	if err != nil {
		return err
	}
	at := &c.at
	if at.Size == 0 {
		at.RetryLevels++
	}
	at.Before, at.Size, at.Waiting, at.Retried = at.Before-at.Waiting, at.Size+at.Waiting, 0, c.level()
	return durable.Sync(c.dir.Path(crawldir.Levels))
}

func (c *Crawl) sortDeferred(levels int) (*sortedset.Sorter, error) {
	sorter, n := sortedset.NewSorter(sortMemory, string(c.dir)), 0
	err := record.OpenFiles(c.deferredFiles(levels)...).Each(func(entry *record.Record) error {
		n++
		return sorter.Add([]byte(entry.URL), entry.Append(nil))
	})
	if err == nil && n != c.at.Waiting {
		err = c.lostDeferred(n)
	}
	return sorter, err
}

// countedLevels returns how many levels have added their deferred URLs to Position.Waiting.
func (c *Crawl) countedLevels() int {
	if c.at.Step == crawldir.StepLevel || c.at.Outcome == crawldir.MaxPages {
		return c.level()
	}
	return c.at.Levels
}

// deferredFiles returns those of the levels before one whose URLs are still waiting.
func (c *Crawl) deferredFiles(before int) (files []string) {
	for level := c.at.Retried; level < before; level++ {
		if file := crawldir.Stored(c.dir.Level(level, crawldir.Deferred)); file != "" {
			files = append(files, file)
		}
	}
	return files
}

func (c *Crawl) lostDeferred(found int) error {
	return fmt.Errorf("the files %s hold %d URLs, and should hold %d; restore them, or start anew with --fresh",
		c.dir.Path(crawldir.Levels, "*", crawldir.Deferred), found, c.at.Waiting)
}
