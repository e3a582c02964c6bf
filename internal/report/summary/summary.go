// Package summary owns the figures of a crawl that can be had by reading its
// files once, and their forms for a terminal and for scripts.
package summary

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/trap"
	"pipecrawl/internal/verdict"
)

// A Summary holds the figures of one crawl.
type Summary struct {
	*report.Crawl

	Pages        int // URLs that have a record, whatever the answer
	InternalURLs int // the lines of urls.txt
	PerLevel     []int
	Statuses     Counts[int]
	Errors       Counts[string]
	Unanswered   Counts[string] // the errors that came without a status
	Verdicts     Counts[string]
	Failures     map[string]Counts[string] // for dead and refused URLs, what they answered
	Checks       Counts[string]            // the verdicts of the outbound check

	NeedsJS    Sample
	Unrendered Sample
	Blocked    Sample
	Truncated  Sample
	Routes     Sample // links to #/ routes
	Held       []trap.HeldPattern

	// Links is nil in a brief summary.
	Links *Links
}

// Brief reads a crawl's pages, and parses next to none of its links.
func Brief(c *report.Crawl) (*Summary, error) {
	s := &Summary{
		Crawl: c, PerLevel: make([]int, c.Levels),
		Statuses: Counts[int]{}, Errors: Counts[string]{}, Unanswered: Counts[string]{}, Verdicts: Counts[string]{},
		Checks: Counts[string]{}, Failures: map[string]Counts[string]{verdict.Dead: {}, verdict.Refused: {}},
	}
	routes := make(chan error, 1)
	go func() { routes <- c.EachRecordWith(crawldir.Links, '#', s.addRoute) }() // other URLs have lost their fragment
	return s, errors.Join(c.EachRecord(crawldir.Pages, s.addPage), c.Checked(s.addCheck), s.readHeld(), <-routes)
}

// Full reads a crawl's links as well.
func Full(c *report.Crawl) (*Summary, error) {
	s, err := Brief(c)
	if err == nil {
		s.Links, err = readLinks(c)
	}
	return s, err
}

func (s *Summary) addPage(level int, page *record.Record) error {
	s.Pages++
	s.PerLevel[level]++
	judged := verdict.Of(page)
	s.Verdicts[judged]++
	if answers, failed := s.Failures[judged]; failed {
		answers[verdict.Answer(page.Status, page.Error)]++
	}
	if page.Status != 0 {
		s.Statuses[page.Status]++
	} else {
		s.Unanswered[page.Error]++
	}
	if page.Error != "" {
		s.Errors[page.Error]++
	}
	if verdict.Listed(page) {
		s.InternalURLs++
	}
	if page.NeedsJS && !page.Rendered {
		s.NeedsJS.add(page.URL)
	}
	if page.Error == record.ErrorRender {
		s.Unrendered.add(page.URL)
	}
	if page.Blocked > 0 {
		s.Blocked.add(page.URL)
	}
	if page.Truncated && page.HTML() {
		s.Truncated.add(page.URL)
	}
	return nil
}

// addCheck counts each checked URL once, by the last of its hops.
func (s *Summary) addCheck(hop *record.Record) error {
	if judged := verdict.OfOutbound(hop); judged != verdict.Redirect {
		s.Checks[judged]++
	}
	return nil
}

func (s *Summary) addRoute(_ int, link *record.Record) error {
	if link.Skip == record.SkipFragment {
		s.Routes.add(link.URL)
	}
	return nil
}

// Pending is how many URLs of the frontiers have no record yet.
func (s *Summary) Pending() int { return max(s.Before+s.Size-s.Pages, 0) }

// A Sample is a count, and the first few of what was counted in sorted order,
// so that the same crawl names the same ones whatever the timing was.
type Sample struct {
	Count int
	First []string
}

const sampleSize = 3

func (s *Sample) add(url string) {
	s.Count++
	if i, found := slices.BinarySearch(s.First, url); !found && i < sampleSize {
		s.First = slices.Insert(s.First, i, strings.Clone(url))
		s.First = s.First[:min(len(s.First), sampleSize)]
	}
}

// Counts says how often each of a few values occurred.
type Counts[K cmp.Ordered] map[K]int

// Ranked returns the values, the most frequent first.
func (c Counts[K]) Ranked() []K {
	return slices.SortedFunc(maps.Keys(c), func(a, b K) int { return cmp.Or(c[b]-c[a], cmp.Compare(a, b)) })
}

// Total is the sum of the counts.
func (c Counts[K]) Total() (n int) {
	for _, count := range c {
		n += count
	}
	return n
}
