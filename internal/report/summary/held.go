package summary

import (
	"cmp"
	"strconv"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/trap"
)

func (s *Summary) readHeld() (err error) {
	if s.Levels > 0 {
		s.Held, err = trap.Held(s.Path(crawldir.Seen))
	}
	return err
}

// HeldURLs is how many URLs the held patterns keep back.
func (s *Summary) HeldURLs() (n int) {
	for _, p := range s.Held {
		n += p.Count
	}
	return n
}

// Budget returns a --pattern-budget that releases every URL now held: no
// pattern can have more URLs than the whole crawl knows.
func (s *Summary) Budget() int {
	now, _ := strconv.Atoi(s.Options.Value("pattern-budget"))
	return roundUp(max(s.Before+s.Size+s.HeldURLs(), 2*cmp.Or(now, trap.DefaultBudget)))
}

// roundUp keeps one significant digit.
func roundUp(n int) int {
	if n < 10 {
		return n
	}
	return 10 * roundUp((n+9)/10)
}
