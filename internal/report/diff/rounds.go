package diff

import (
	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
)

// Recent compares a crawl's round, once that has ended, with the one before it. Without those two it returns nil.
func Recent(c *report.Crawl) (*Summary, error) {
	if !c.Ended() {
		return nil, nil
	}
	earlier, err := result.Earlier(c.Dir)
	if len(earlier) == 0 {
		return nil, err
	}
	defer earlier.Close()
	current, err := c.Result()
	if err != nil {
		return nil, err
	}
	return Compare(current, earlier, func(*Difference) error { return nil })
}

// Finished returns a directory's finished rounds, the newest first.
func Finished(c *report.Crawl) (result.Rounds, error) {
	earlier, err := result.Earlier(c.Dir)
	stillHere := c.Restarting() && c.Outcome != "" // the next round has not taken its place yet
	if err != nil || !c.Ended() && !stillHere {
		return earlier, err
	}
	current, err := c.Result()
	if err != nil {
		earlier.Close()
		return nil, err
	}
	return append(result.Rounds{current}, earlier...), nil
}
