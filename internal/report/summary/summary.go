// Package summary owns the figures of a crawl that can be had by reading its
// files once, and their forms for a terminal and for scripts.
package summary

import (
	"cmp"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/diff"
	"pipecrawl/internal/result"
	"pipecrawl/internal/stage/dedupe/trap"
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
	Dead         Counts[string] // the site's URLs that `report broken` lists, by what they answered
	Refused      Counts[string]
	Checks       Counts[string] // the verdicts of the outbound check
	Unchanged    int

	HTMLPages int // of InternalURLs
	Indexable int
	NoIndex   Sample
	LeftOut   Counts[string] // of the sitemap, by reason

	NotFollowed map[string]Sample // URLs that were not read, by the skip of their links
	LeftScope   Sample            // pages that redirect to another domain
	Unchecked   Sample            // URLs of the site, each with its cause
	Unread      Sample            // sitemaps, each with its cause
	NeedsJS     Sample
	LoadMore    Sample
	Unrendered  Sample
	Blocked     Sample
	Truncated   Sample
	Routes      Sample // links to #/ routes
	Held        []trap.HeldPattern

	// Links is nil in a brief summary.
	Links *Links
	// Changes is nil until ReadChanges, and without an earlier round.
	Changes *diff.Summary

	result        *result.Result
	read          []key          // of the pages, sorted; not those that were only checked
	unnamed       map[key]string // the answers of dead URLs to which so far only a redirect has led
	invalid       map[key]bool   // the links that are no URL, once they are counted
	canonical     string         // the one that most left-out pages name
	lead          int            // of that one, in a majority vote
	sameCanonical int
	lonePage      bool
	elsewhere     int // pages that name another host as canonical
	unreadURLs    []string
}

// Brief reads a crawl's result, and decodes only the few links that it needs.
func Brief(c *report.Crawl) (s *Summary, err error) {
	s = &Summary{
		Crawl: c, PerLevel: make([]int, c.Levels), NotFollowed: map[string]Sample{}, unnamed: map[key]string{}, invalid: map[key]bool{},
		Statuses: Counts[int]{}, Errors: Counts[string]{}, Unanswered: Counts[string]{}, Verdicts: Counts[string]{},
		Refused: Counts[string]{}, Dead: Counts[string]{}, LeftOut: Counts[string]{},
	}
	if s.result, err = c.Result(); err != nil {
		return nil, err
	}
	s.Checks = s.result.Checks
	if s.lonePage, err = c.HasLonePage(); err != nil {
		return nil, err
	}
	if s.Held, err = c.HeldPatterns(); err != nil {
		return nil, err
	}
	for _, read := range []func() error{s.readResult, s.readSkipped, s.readSitemaps, s.countSameCanonical} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Full reads a crawl's links as well.
func Full(c *report.Crawl) (*Summary, error) {
	s, err := Brief(c)
	if err == nil {
		s.Links, err = readLinks(c)
	}
	return s, err
}

// ReadChanges compares a round that has ended with the one before it.
func (s *Summary) ReadChanges() (err error) {
	s.Changes, err = diff.Recent(s.Crawl)
	return err
}

func (s *Summary) readResult() error {
	err := s.result.Each(s.addEntry)
	slices.Sort(s.read)
	return err
}

func (s *Summary) readSitemaps() error {
	err := s.Crawl.Unread(func(sitemap *record.Record) error {
		s.unreadURLs = append(s.unreadURLs, sitemap.URL)
		s.Unread.add(sitemap.URL + " (" + cmp.Or(sitemap.Detail, verdict.Answer(sitemap.Status, sitemap.Error)) + ")")
		return nil
	})
	if err != nil || len(s.unnamed) == 0 {
		return err
	}
	return s.Listed(s.addDeadLink)
}

func (s *Summary) addEntry(e *result.Entry) error {
	if e.Source != result.Crawled {
		return nil
	}
	s.Pages++
	s.PerLevel[e.Level]++
	s.addAnswer(&e.Record)
	if !e.Check || !e.OK() {
		s.read = append(s.read, keyOf(e.URL))
	}
	if e.Listed() {
		s.addListed(e)
	}
	s.addGaps(&e.Record)
	if e.End.Verdict == verdict.Dead {
		return s.addDead(e)
	}
	return nil
}

func (s *Summary) addAnswer(page *record.Record) {
	judged := verdict.Of(page)
	s.Verdicts[judged]++
	if judged == verdict.Refused {
		s.Refused[verdict.Answer(page.Status, page.Error)]++
	}
	if judged == verdict.Redirect && page.ExternalLinks > 0 && !s.Settings.List {
		s.LeftScope.add(page.URL + " → " + page.Location)
	}
	if judged == verdict.Unchecked {
		s.Unchecked.add(page.URL + textIf(page.Detail != "", " ("+page.Detail+")"))
	}
	if page.Unchanged {
		s.Unchanged++
	}
	if page.Status != 0 {
		s.Statuses[page.Status]++
	} else {
		s.Unanswered[page.Error]++
	}
	if page.Error != "" {
		s.Errors[page.Error]++
	}
}

func (s *Summary) addListed(page *result.Entry) {
	s.InternalURLs++
	if page.LeftOut != "" && s.Outcome != "" { // until then, a canonical may be yet to come
		s.addLeftOut(page)
	}
	if !page.HTML() {
		return
	}
	s.HTMLPages++
	if page.Indexable() {
		s.Indexable++
	}
	if page.NoIndex {
		s.NoIndex.add(page.URL)
	}
}

func (s *Summary) addGaps(page *record.Record) {
	if page.NeedsJS && !page.Rendered {
		s.NeedsJS.add(page.URL)
	}
	if page.LoadMore && !s.Settings.Click || strings.Contains(page.Detail, "still growing after clicking") {
		s.LoadMore.add(page.URL)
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
}
