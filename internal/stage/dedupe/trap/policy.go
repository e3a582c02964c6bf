package trap

import (
	"fmt"
	"math"

	"pipecrawl/internal/base/weburl"
)

// DefaultBudget is how many URLs a pattern gets that is not known to end.
const DefaultBudget = 4000

const (
	mostIdle      = 40  // pages of an endless pattern that may show nothing new
	mostIdleDates = 200 // the same for dates, since a calendar has gaps

	mostCopies    = 100
	pagesForACopy = 8 // other pages that allow one more

	askAfter = 250 // new URLs that a shape's pages give
	askAgain = 4   // times as many as when it was last asked about

	// The hard limits, in budgets.
	mostURLs   = 125
	mostLevels = 8
)

// An answer is what the site did with a shape's made-up URLs.
type answer byte

const (
	unasked answer = iota // or it could not be asked
	finite
	endless
)

// evidence is all that a pattern is judged by.
type evidence struct {
	answer              answer
	proof               string
	dated               bool
	spent, levels, idle int
	pages, copies       int
}

// room is how many more of a pattern's own links may go, and why no more.
type room struct {
	leading int // links from pages that led outside the pattern
	counted int // any other
	doubted int // of those, links that probably lead to nothing new
	why     string
}

// roomFor is the policy. A budget that the user gave is guaranteed to each pattern.
func roomFor(e evidence, budget int, given bool) room {
	if budget == 0 {
		return room{math.MaxInt, math.MaxInt, math.MaxInt, ""}
	}
	budget = min(budget, math.MaxInt/mostURLs)
	hard := mostURLs*budget - e.spent
	if e.levels >= mostLevels*budget {
		hard = 0
	}
	r := room{hard, budget - e.spent, math.MaxInt, "its budget is spent, and the site could not be asked whether it ends"}
	switch e.answer {
	case finite:
		r.counted, r.why = hard, fmt.Sprintf("it has not ended within the limit of %d URLs or %d levels", mostURLs*budget, mostLevels*budget)
	case endless:
		r.doubted, r.why = mostIdle-e.idle, "the site made up a page for "+weburl.Target(e.proof)
		if e.dated {
			r.doubted = mostIdleDates - e.idle
		}
	}
	if e.answer != endless {
		excess := e.copies - (e.pages-e.copies)/pagesForACopy
		r.doubted = mostCopies - excess
		if excess > 0 && r.doubted < r.counted {
			r.why = "its pages are copies of others"
		}
	}
	if given {
		r.leading, r.doubted = r.counted, max(r.doubted, budget-e.spent)
	}
	return r
}

func (p *pattern) evidence() evidence {
	e := evidence{proof: p.Proof, answer: p.shapes[0].answer}
	if p.Proof != "" {
		e.answer = endless
	}
	for _, s := range p.shapes {
		e.dated = e.dated || s.dated()
		e.spent, e.levels, e.idle = e.spent+s.Spent, max(e.levels, s.Levels), e.idle+s.Idle
		e.pages, e.copies = e.pages+s.Pages, e.copies+s.Copies
	}
	return e
}
