package trap

import (
	"fmt"
	"slices"
)

// DefaultBudget is how many URLs each pattern gets without evidence.
const DefaultBudget = 4000

const (
	endingYield    = 0.98 // new URLs a page, below which a pattern is running out
	branchingYield = 1.5  // new URLs a page, above which it is no chain
	leastFall      = 0.02 // by which that figure must fall from sample to sample
	clearFall      = 0.15 // the same, where it is near 1: that of a map or a grid falls too, but never below
	mostCombined   = 0.75 // share of links that add a choice or name a date, above which a fall means nothing
	leastReach     = 0.7  // URLs outside that a chain must lead to, or distinct pages that it must have, a page

	largestWeb   = 125 // budgets
	longestChain = 8   // budgets
)

// A pattern is one or more shapes with one budget.
type pattern struct {
	Name     string   `json:"name"`
	Admitted int      `json:"admitted,omitempty"`
	Spent    int      `json:"spent,omitempty"`  // of those, how many were counted against the budget
	Earned   int      `json:"earned,omitempty"` // what evidence has raised the budget to
	Samples  []sample `json:"rounds,omitempty"` // the last few; the newest is still open
	Next     sample   `json:"next,omitzero"`    // the pages being fetched, whose links the next batch brings
	Reason   string   `json:"reason,omitempty"` // why URLs are held
	Debt     int      `json:"debt,omitempty"`   // repeats that no distinct pages have made up for
	Led      sketch   `json:"led,omitempty"`    // known pages that its repeats link to

	repeats, cost, credit int // of this batch
}

// A sample is what some of a pattern's pages showed.
type sample struct {
	Pages    int    `json:"pages,omitempty"`
	Paged    int    `json:"paged,omitempty"`    // of those, later pages of a thread or listing
	Fresh    int    `json:"fresh,omitempty"`    // new URLs that they gave their own pattern, such pages aside
	Combined int    `json:"combined,omitempty"` // of those, how many add a choice or name a date
	Known    int    `json:"known,omitempty"`    // the pattern's URLs at the sample's end
	Reach    sketch `json:"reach,omitempty"`    // the URLs outside the pattern that they link to
	Distinct int    `json:"distinct,omitempty"` // pages with words or pictures of their own
}

func (r sample) plus(later sample) sample {
	return sample{
		Pages: r.Pages + later.Pages, Paged: r.Paged + later.Paged,
		Fresh: r.Fresh + later.Fresh, Combined: r.Combined + later.Combined,
		Known: max(r.Known, later.Known), Reach: r.Reach.union(later.Reach), Distinct: r.Distinct + later.Distinct,
	}
}

// yield is the new URLs a page.
func (r sample) yield() float64 { return float64(r.Fresh) / float64(max(r.Pages-r.Paged, 1)) }

// middle is how many URLs were known halfway through the sample.
func (r sample) middle() float64 { return float64(r.Known) - float64(r.Fresh)/2 }

func (p *pattern) admit(counted, paged bool) {
	p.Admitted++
	p.Next.Pages++
	if counted {
		p.Spent++
	}
	if paged {
		p.Next.Paged++
	}
}

func (p *pattern) merge(other *pattern) {
	p.Name = generalize(p.Name, other.Name)
	p.Admitted, p.Spent, p.Earned = p.Admitted+other.Admitted, p.Spent+other.Spent, p.Earned+other.Earned
	p.Next, p.Led = p.Next.plus(other.Next), p.Led.union(other.Led)
	p.Debt, p.repeats = max(p.Debt, 0)+max(other.Debt, 0), p.repeats+other.repeats
	p.cost, p.credit = p.cost+other.cost, p.credit+other.credit
}

// sampleSize is how many pages make evidence. A sample grows with the pattern, so
// that chance cannot earn one extension after another.
func (p *pattern) sampleSize(budget int) int { return max(budget/4, p.Spent/5, 1) }

// recordSample adds Next to the samples.
func (p *pattern) recordSample(budget int) {
	shown, size, last := p.Next, p.sampleSize(budget), len(p.Samples)-1
	p.Next = sample{}
	switch {
	case shown.Pages == 0 && shown.Fresh == 0:
	case last < 0 || p.Samples[last].Pages >= size || shown.Pages >= size:
		p.Samples = append(p.Samples[max(last-2, 0):], shown)
	default:
		p.Samples[last] = p.Samples[last].plus(shown)
	}
}

// evidence returns the latest pages that are enough to judge by, and two samples before them.
func (p *pattern) evidence(budget int) (recent sample, before []sample, enough bool) {
	for i, r := range slices.Backward(p.Samples) {
		recent = r.plus(recent)
		if recent.Pages >= max(budget/4, 1) {
			return recent, p.Samples[max(i-2, 0):i], true
		}
	}
	return recent, nil, false
}

// allowance returns how many URLs the pattern may spend in all, when so many
// are waiting, and why it gets no more.
func (p *pattern) allowance(waiting, budget int) (int, string) {
	have := max(budget, p.Earned)
	if p.Spent+waiting <= have {
		return have, ""
	}
	oneMoreSample := max(have, p.Spent+max(budget, p.Spent, 2)/2)
	recent, before, enough := p.evidence(budget)
	switch yield := recent.yield(); {
	case !enough:
		return max(have, p.Spent+max(budget/4, 1)-recent.Pages), "its pages have yet to show whether it ends"
	case yield < endingYield:
		return max(oneMoreSample, p.Spent+waiting), ""
	case yield < branchingYield && recent.listingOrGallery() && p.Spent < longestChain*budget:
		return min(oneMoreSample, max(have, longestChain*budget)), "a long chain, which is followed while it leads to distinct pages"
	case slices.ContainsFunc(before, func(r sample) bool { return recent.saturates(r, budget) }):
		return oneMoreSample, "its pages link to ever fewer new ones, so it is followed a part at a time"
	case yield < branchingYield:
		return have, "a chain of pages with no end in sight"
	default:
		return have, fmt.Sprintf("each page links to about %.0f new ones like it, with no end in sight", yield)
	}
}

// listingOrGallery reports whether a chain is a listing, whose pages lead to others and not
// all to the same, or a gallery, whose pages are distinct and not named by dates.
func (r sample) listingOrGallery() bool {
	least := leastReach * float64(r.Pages)
	return r.Reach.count() >= least || float64(r.Distinct) >= least && !r.combining()
}

func (r sample) combining() bool { return float64(r.Combined) > mostCombined*float64(r.Fresh) }

// saturates reports whether the pattern is a web of moderate size. In a web of
// N pages a link is new with a chance of 1 - known/N, so two yields give N.
// Filters run out in the same way, but only after millions.
func (r sample) saturates(before sample, budget int) bool {
	if before.Fresh == 0 || r.combining() {
		return false
	}
	fall := 1 - r.yield()/before.yield()
	if r.yield() < branchingYield && fall < clearFall {
		return false
	}
	return fall >= leastFall && before.middle()+(r.middle()-before.middle())/fall <= largestWeb*float64(budget)
}
