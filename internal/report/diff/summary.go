package diff

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/report"
	"pipecrawl/internal/round"
	"pipecrawl/internal/verdict"
)

// What is counted beside the changes.
const (
	NoIndex   = "noindex"   // the changed pages that turned noindex
	Forbidden = "forbidden" // the pages that robots.txt now forbids; what they answer is not known
)

const mostExamples = 50

// A Summary counts the differences, and says what could not be compared.
type Summary struct {
	Old, New round.Totals
	Counts   map[string]int          // by change, and under NoIndex and Forbidden
	Examples map[string][]Difference // the first of each

	Unanswered      int // old pages of which the new side says nothing
	Unverified      int // redirects whose target was not read
	firstUnanswered string
}

func newSummary(old, new *round.Snapshot) *Summary {
	return &Summary{Old: old.Totals, New: new.Totals, Counts: map[string]int{}, Examples: map[string][]Difference{}}
}

func (s *Summary) count(d *Difference) {
	if s.add(d.Change, d); d.TurnedNoIndex() {
		s.add(NoIndex, d)
	}
}

func (s *Summary) add(word string, d *Difference) {
	if s.Counts[word]++; s.Counts[word] <= mostExamples {
		s.Examples[word] = append(s.Examples[word], *d)
	}
}

// unanswered counts an old page that gave no content, unless it was checked as an asset and works.
func (s *Summary) unanswered(url, judged string) {
	if judged == verdict.OK {
		return
	}
	if s.Unanswered++; s.Unanswered == 1 {
		s.firstUnanswered = url
	}
}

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

var alarms = []struct{ word, what string }{
	{Removed, "page(s) (has|have) vanished"},
	{NoIndex, "page(s) (has|have) turned noindex"},
	{Forbidden, "page(s) (is|are) now forbidden by robots.txt"},
	{Misdirected, "page(s) now redirect(s|) to other content"},
}

// Alarming reports whether pages vanished, or turned noindex.
func (s *Summary) Alarming() bool { return len(s.Warnings()) > 0 }

// Warnings has a sentence for each kind of loss.
func (s *Summary) Warnings() (lines []string) {
	for _, a := range alarms {
		if n := s.Counts[a.word]; n > 0 {
			lines = append(lines, report.Count(n, a.what)+report.Inflect(n, "(:|, such as) ")+s.Examples[a.word][0].URL)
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
	if len(counts) == 0 && s.Unanswered+s.Counts[Forbidden] > 0 {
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
	if !s.Old.MainText && s.New.MainText && s.Old.Pages > 0 {
		lines = append(lines, "The earlier round recorded no h1 and no main text, so those were not compared.")
	}
	return lines
}

// Lines says what changed in a few lines, the losses first.
func (s *Summary) Lines() (lines []string) {
	for _, warning := range s.Warnings() {
		lines = append(lines, "WARNING: "+warning)
	}
	return slices.Concat(lines, []string{s.Headline()}, s.Limits())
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
