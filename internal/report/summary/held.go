package summary

import (
	"cmp"
	"strconv"

	"pipecrawl/internal/stage/dedupe/trap"
)

// heldURLs is how many URLs the held patterns have.
func (s *Summary) heldURLs() (n int) {
	for _, p := range s.Held {
		n += p.Count
	}
	return n
}

// releasingBudget returns a --pattern-budget that releases every URL now held: no
// pattern can have more URLs than the whole crawl knows.
func (s *Summary) releasingBudget() int {
	now, _ := strconv.Atoi(s.Options.Value("pattern-budget"))
	return roundUp(max(s.Before+s.Size+s.heldURLs(), 2*cmp.Or(now, trap.DefaultBudget)))
}

// roundUp keeps one significant digit.
func roundUp(n int) int {
	if n < 10 {
		return n
	}
	return 10 * roundUp((n+9)/10)
}
