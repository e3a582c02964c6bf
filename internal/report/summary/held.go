package summary

import (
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
	now := trap.DefaultBudget
	if given := s.Settings.PatternBudget; given != nil && *given > 0 {
		now = *given
	}
	return roundUp(max(s.Before+s.Size+s.heldURLs(), 2*now))
}

// roundUp keeps one significant digit.
func roundUp(n int) int {
	if n < 10 {
		return n
	}
	return 10 * roundUp((n+9)/10)
}
