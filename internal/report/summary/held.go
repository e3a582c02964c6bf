package summary

// A HeldPattern is a shape of URL that the crawl keeps back as a possible trap.
type HeldPattern struct {
	Pattern, Reason, Example string
	Count                    int
}

// Budget returns a --pattern-budget that releases every URL now held.
func (s *Summary) Budget() int { return s.Pages + s.HeldURLs() }
