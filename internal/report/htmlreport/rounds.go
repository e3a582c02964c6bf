package htmlreport

import (
	"fmt"
	"slices"

	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/diff"
	"pipecrawl/internal/result"
)

const mostRounds = 24 // in a chart

// A change is the first differences of one kind since the last round.
type change struct {
	Word     string
	Count    int
	Examples []diff.Difference
}

// ChangeLists returns the kinds of change that occurred, the losses first.
func (s *site) ChangeLists() (lists []change) {
	words := []string{diff.Removed, diff.NoIndex, diff.Misdirected}
	for _, word := range diff.Changes {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	hidden := s.Changes.Examples[diff.NoIndex]
	for _, word := range words {
		c := change{word, s.Changes.Counts[word], s.Changes.Examples[word]}
		if word == diff.Changed { // a page that turned noindex has its own list
			c.Examples = slices.DeleteFunc(slices.Clone(c.Examples), func(d diff.Difference) bool {
				return slices.ContainsFunc(hidden, func(other diff.Difference) bool { return other.URL == d.URL })
			})
			c.Count -= len(s.Changes.Examples[word]) - len(c.Examples)
		}
		if c.Count > 0 {
			lists = append(lists, c)
		}
	}
	return lists
}

// FirstPassages returns as much of a page's changes as the report has room for.
func (s *site) FirstPassages(all []diff.Passage) (first []diff.Passage) {
	shorten := func(text string) string {
		if short := fmt.Sprintf("%.400s", text); short != text {
			return short + " …"
		}
		return text
	}
	for _, p := range all[:min(len(all), 3)] {
		first = append(first, diff.Passage{Old: shorten(p.Old), New: shorten(p.New)})
	}
	return first
}

// Differences is how many URLs differ from the last round.
func (s *site) Differences() (n int) {
	for _, word := range diff.Changes {
		n += s.Changes.Counts[word]
	}
	return n
}

// Trend says how the number of findings has moved since the last round.
func (s *site) Trend(severity string) string {
	if !s.Audit.HasLast {
		return ""
	}
	switch n := s.Audit.Count(severity) - s.Audit.Last[severity]; {
	case n > 0:
		return report.Number(n) + " more than last round"
	case n < 0:
		return report.Number(-n) + " fewer than last round"
	}
	return "as in the last round"
}

func (s *site) readRounds() error {
	earlier, err := result.Earlier(s.Dir)
	if err != nil {
		return err
	}
	defer earlier.Close()
	if len(earlier) == 0 || s.Outcome == "" && len(earlier) == 1 {
		return nil
	}
	history := earlier[:min(len(earlier), mostRounds-1)]
	if s.Outcome != "" {
		current, err := s.Result()
		if err != nil {
			return err
		}
		history = append(result.Rounds{current}, history...)
	}
	var pages, dead []bar
	for _, r := range slices.Backward(history) {
		label := fmt.Sprintf("%d. %s", len(pages)+1, r.Finished.UTC().Format("2006-01-02 15:04"))
		pages, dead = append(pages, bar{Label: label, Count: r.HTML}), append(dead, bar{Label: label, Count: r.Dead, Tone: audit.Error})
	}
	caption := fmt.Sprintf("At the end of each of the last %d rounds (UTC)", len(history))
	s.RoundCharts = []chart{newChart("Pages", caption, pages), newChart("URLs that answer with an error", caption, dead)}
	return err
}
