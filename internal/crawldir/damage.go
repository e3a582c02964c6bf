package crawldir

import (
	"fmt"
	"os"
)

// Missing is the error for something that a crawl cannot do without.
func Missing(path string) error {
	return fmt.Errorf("%s is missing; restore it, or start anew with --fresh", path)
}

// CheckLevels names a file of records that the position counts on, and that is missing.
func (d Dir) CheckLevels(at Position) error {
	if at.Step == "" && at.Levels == 0 && Stored(d.Level(0, Pages)) != "" {
		return Missing(d.Path(positionFile))
	}
	var needed []string
	for level := range at.Levels {
		// The two files of the journal are made together.
		if pages, links := d.Level(level, Pages), d.Level(level, Links); at.finished(level) || filled(pages) || filled(links) {
			needed = append(needed, pages, links)
		}
	}
	if at.SitemapsRead {
		needed = append(needed, d.Path(SitemapEntries))
	}
	return present(needed...)
}

// CheckResumable is CheckLevels for a crawl that is to go on, which needs more.
func (d Dir) CheckResumable(at Position) error {
	var needed []string
	if at.Levels > 0 {
		needed = append(needed, d.Path(StartList), d.Path(Sites), d.Path(Seen))
	}
	for level := range at.Levels {
		needed = append(needed, d.Level(level, Frontier))
	}
	if at.Step == StepOutbound {
		needed = append(needed, d.Path(Outbound, Frontier))
	}
	if err := present(needed...); err != nil {
		return err
	}
	return d.CheckLevels(at)
}

// finished reports whether a level's pass has ended.
func (p Position) finished(level int) bool {
	return level < p.Levels-1 || p.Outcome != MaxPages && p.Step != StepLevel && p.Step != StepProbe
}

func present(paths ...string) error {
	for _, path := range paths {
		if Stored(path) == "" {
			return Missing(path)
		}
	}
	return nil
}

func filled(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}
