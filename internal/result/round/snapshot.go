// Package round owns what a crawl remembers of a finished round: the snapshot,
// which says what each URL answered and when its content last changed, and the
// index from which the next round takes the pages that have not changed.
package round

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

// Totals describe a round as a whole.
type Totals struct {
	Start    string    `json:"start"` // where the first start URL led
	Scope    string    `json:"scope"` // equal for rounds that looked for the same pages; empty if unknown
	Finished time.Time `json:"finished"`

	Pages   int `json:"pages"` // the lines of urls.txt
	HTML    int `json:"html"`  // of those
	NoIndex int `json:"noindex"`
	Dead    int `json:"dead"` // URLs of the site whose own answer is an error

	Cut      bool `json:"cut,omitempty"`       // --max-pages or --max-depth kept some URL out
	Unread   bool `json:"unread,omitempty"`    // some sitemap could not be read
	Outbound bool `json:"outbound,omitempty"`  // outbound links were checked
	Assets   bool `json:"assets,omitempty"`    // and so were assets
	MainText bool `json:"main_text,omitempty"` // the pages have h1 and main_hash, as those of format 1 have not
}

// A Snapshot is a sorted set with a page record under each URL of a round, cut
// down to what later rounds compare. An answer of the outbound check is marked
// External, and a URL that is still held has the error "unchecked".
type Snapshot struct {
	Totals
	Dir    crawldir.Dir // of the crawl, also for one of its earlier rounds
	set    *sortedset.Set
	finder *sortedset.Finder
}

// Open returns the snapshot of a crawl's current round, or nil if it has
// none. It is not safe for concurrent use.
func Open(dir crawldir.Dir) (*Snapshot, error) { return open(dir, dir.Path(crawldir.RoundSnapshot)) }

func open(dir crawldir.Dir, path string) (*Snapshot, error) {
	set, err := sortedset.Open(path, "")
	if err != nil || len(set.Note) == 0 {
		return nil, err
	}
	s, err := newSnapshot(dir, set)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); restore it, or remove it", path, err)
	}
	return s, nil
}

func newSnapshot(dir crawldir.Dir, set *sortedset.Set) (*Snapshot, error) {
	s := &Snapshot{Dir: dir, set: set, finder: set.Finder()}
	if err := json.Unmarshal(set.Note, &s.Totals); err != nil {
		set.Close()
		return nil, err
	}
	return s, nil
}

// Close lets go of the files. Nil is none.
func (s *Snapshot) Close() {
	if s != nil {
		s.set.Close()
	}
}

// Page returns a URL's record, or nil. It is quickest in order of URL.
func (s *Snapshot) Page(url string) (*record.Record, error) {
	line, found, err := s.finder.Get([]byte(url))
	if !found {
		return nil, err
	}
	page := new(record.Record)
	return page, page.Decode(line)
}

// Each calls visit for every record, in order of URL, except for the URLs that one of the others has too.
func (s *Snapshot) Each(others Snapshots, visit func(*record.Record) error) error {
	return sortedset.Each(s.set.From(nil), func(url, line []byte) error {
		for _, other := range others {
			if found, err := other.finder.Has(url); found || err != nil {
				return err
			}
		}
		var page record.Record
		if err := page.Decode(line); err != nil {
			return err
		}
		return visit(&page)
	})
}

// Verdict judges a record of a snapshot.
func Verdict(page *record.Record) string {
	if page.External {
		return verdict.OfOutbound(page)
	}
	return verdict.Of(page)
}

// Snapshots are those of several rounds, the newest first.
type Snapshots []*Snapshot

// Earlier opens the snapshots of the rounds that a crawl directory has kept.
func Earlier(dir crawldir.Dir) (all Snapshots, err error) {
	rounds, err := dir.Rounds()
	if err != nil {
		return nil, err
	}
	for _, kept := range rounds {
		s, err := open(dir, kept.Path(crawldir.RoundSnapshot))
		if err != nil {
			all.Close()
			return nil, err
		}
		if s != nil {
			all = append(all, s)
		}
	}
	return all, nil
}

// Close closes them all.
func (all Snapshots) Close() {
	for _, s := range all {
		s.Close()
	}
}

// History returns the totals of the kept rounds and of the current one, if it has a snapshot, oldest first.
func History(dir crawldir.Dir) (history []Totals, err error) {
	all, err := Earlier(dir)
	if err != nil {
		return nil, err
	}
	defer all.Close()
	for _, s := range slices.Backward(all) {
		history = append(history, s.Totals)
	}
	current, err := Open(dir)
	if current != nil {
		defer current.Close()
		history = append(history, current.Totals)
	}
	return history, err
}
