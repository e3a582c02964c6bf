package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
)

// What is counted beside the changes.
const (
	NoIndex   = "noindex"   // the changed pages that turned noindex
	Forbidden = "forbidden" // the pages that robots.txt now forbids; what they answer is not known
)

const mostExamples = 50

// A Summary counts the differences, and says what could not be compared.
type Summary struct {
	Old, New result.Totals
	Counts   map[string]int          // by change, and under NoIndex and Forbidden
	Examples map[string][]Difference // the first of each

	Unanswered      int // old pages of which the new side says nothing
	Unverified      int // redirects whose target was not read
	Unrecognisable  int // redirects of files whose size is not known
	firstUnanswered string
	notCompared     map[string]bool // facts that the two rounds define differently
}

func newSummary(old, new *result.Result) *Summary {
	return &Summary{Old: old.Totals, New: new.Totals, Counts: map[string]int{}, Examples: map[string][]Difference{}, notCompared: map[string]bool{}}
}

func (s *Summary) count(d *Difference) {
	s.add(d.Change, d)
	if d.TurnedNoIndex() {
		s.add(NoIndex, d)
	}
}

func (s *Summary) add(word string, d *Difference) {
	s.Counts[word]++
	if s.Counts[word] <= mostExamples {
		s.Examples[word] = append(s.Examples[word], *d)
	}
}

// countUnanswered counts an old page that gave no content, unless it was checked as an asset and works.
func (s *Summary) countUnanswered(url, judged string) {
	if judged == verdict.OK {
		return
	}
	s.Unanswered++
	if s.Unanswered == 1 {
		s.firstUnanswered = url
	}
}

var losses = []struct{ word, what string }{
	{Removed, "page(s) (has|have) vanished"},
	{NoIndex, "page(s) (has|have) turned noindex"},
	{Forbidden, "page(s) (is|are) now forbidden by robots.txt"},
	{Misdirected, "page(s) now redirect(s|) to other content"},
}

// HasLosses reports whether there are Warnings.
func (s *Summary) HasLosses() bool { return len(s.Warnings()) > 0 }

// Warnings has a sentence for each kind of loss.
func (s *Summary) Warnings() (lines []string) {
	for _, loss := range losses {
		if n := s.Counts[loss.word]; n > 0 {
			lines = append(lines, report.Count(n, loss.what)+report.Inflect(n, "(:|, such as) ")+s.Examples[loss.word][0].URL)
		}
	}
	return lines
}

// Headline counts the differences in one sentence.
func (s *Summary) Headline() string {
	var counts []string
	for _, change := range Changes {
		if n := s.Counts[change]; n > 0 {
			counts = append(counts, report.Number(n)+" "+change)
		}
	}
	if len(counts) == 0 && s.Unanswered+s.Unrecognisable+s.Counts[Forbidden] > 0 {
		counts = []string{"no change in the pages that were compared"}
	} else if len(counts) == 0 {
		counts = []string{"no change"}
	}
	return fmt.Sprintf("Since the round of %s: %s.", s.Old.Finished.Format(time.DateOnly), strings.Join(counts, ", "))
}

// Limits has a sentence for each thing that the comparison could not look at.
func (s *Summary) Limits() (lines []string) {
	if s.Unanswered > 0 {
		why := "refused, or not reached"
		if s.New.Cut {
			why = "a limit cut the round short"
		}
		lines = append(lines, fmt.Sprintf("%s not compared (%s), such as %s", report.Count(s.Unanswered, "earlier page(s) (was|were)"), why, s.firstUnanswered))
	}
	if s.Old.Cut {
		lines = append(lines, "A limit cut the earlier round short, so the URLs that it lacks do not count as added.")
	}
	if s.Unverified > 0 {
		lines = append(lines, report.Count(s.Unverified, "moved page(s) lead(s|) out of the crawl, so the content there was not compared."))
	}
	if s.Unrecognisable > 0 {
		lines = append(lines, report.Count(s.Unrecognisable, "file(s) of unknown size now redirect(s|), and could not be compared with (its target|their targets)."))
	}
	if len(s.notCompared) > 0 {
		lines = append(lines, "Another version recorded the earlier round, so this was not compared: "+strings.Join(slices.Sorted(maps.Keys(s.notCompared)), ", ")+".")
	}
	return lines
}
