package diff

import (
	"slices"

	"pipecrawl/internal/report"
	"pipecrawl/internal/result/round"
)

// Recent compares a crawl's round, once that has ended, with the one before it. Without those two it returns nil.
func Recent(c *report.Crawl) (*Summary, error) {
	if !c.Ended() {
		return nil, nil
	}
	current, err := round.Open(c.Dir)
	if current == nil {
		return nil, err
	}
	defer current.Close()
	earlier, err := round.Earlier(c.Dir)
	if len(earlier) == 0 {
		return nil, err
	}
	defer earlier.Close()
	return Compare(current, earlier, func(*Difference) error { return nil })
}

// Finished returns a directory's finished rounds, the newest first.
func Finished(c *report.Crawl) (round.Snapshots, error) {
	all, err := round.Earlier(c.Dir)
	if err != nil {
		return nil, err
	}
	if c.Ended() || c.Restarting() && c.Outcome != "" {
		current, err := round.Read(c.Snapshot)
		if err != nil {
			all.Close()
			return nil, err
		}
		all = slices.Insert(all, 0, current)
	}
	return all, nil
}
