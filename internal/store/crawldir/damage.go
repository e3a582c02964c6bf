package crawldir

import (
	"fmt"
	"os"
)

// Missing is the error for something that a crawl cannot do without.
func Missing(path string) error {
	return fmt.Errorf("%s is missing; restore it, or start anew with --fresh", path)
}

// CutShort is the error for a file that has lost some of its records.
func CutShort(path string) error {
	return fmt.Errorf("%s has lost a part of its records; restore it, or start anew with --fresh", path)
}

// CheckLevels names a file of records that the position counts on, and that is missing or cut short.
func (d Dir) CheckLevels(at Position) error {
	if at.Step == "" && at.Levels == 0 && Stored(d.Level(0, Pages)) != "" {
		return Missing(d.Path(positionFile))
	}
	var needed []string
	for level := range at.Levels {
		// The two files of the journal are made together.
		if pages, links := d.Level(level, Pages), d.Level(level, Links); at.finished(level) || size(pages) > 0 || size(links) > 0 {
			needed = append(needed, pages, links)
		}
		if err := d.checkSizes(level); err != nil && at.finished(level) {
			return err
		}
	}
	if at.SitemapsRead {
		needed = append(needed, d.Path(SitemapEntries))
	}
	return present(needed...)
}

// NoteSizes records how long a finished level's journal is. It needs no sync: without it, nothing is checked.
func (d Dir) NoteSizes(level int) error {
	return os.WriteFile(d.Level(level, sizesFile), fmt.Appendln(nil, size(d.Level(level, Pages)), size(d.Level(level, Links))), 0o666)
}

// checkSizes leaves a compressed file to its reader, which notices a cut unless it leaves nothing.
func (d Dir) checkSizes(level int) error {
	var pages, links int64
	text, _ := os.ReadFile(d.Level(level, sizesFile)) // see NoteSizes
	_, _ = fmt.Sscan(string(text), &pages, &links)
	for path, least := range map[string]int64{d.Level(level, Pages): pages, d.Level(level, Links): links} {
		if Stored(path) != path {
			path, least = path+".zst", 1
		}
		if n := size(path); n >= 0 && n < least {
			return CutShort(path)
		}
	}
	return nil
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

// size is -1 for a file that is missing.
func size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}
