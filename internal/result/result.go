// Package result owns the result of a round: an entry for each URL, in order, with its
// record and all that is judged of it. The sitemap and every report read that, and judge nothing again.
//
// It is made in three passes, none of which holds the URLs in memory:
//
//  1. gather.go sorts all that the crawl says of each URL.
//  2. judge.go decides what one URL's records and its earlier rounds can show.
//  3. relate.go decides what depends on other URLs: redirects, canonicals and copies.
package result

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

// Totals describe a round as a whole.
type Totals struct {
	Start    string    `json:"start"` // where the first start URL led
	Scope    string    `json:"scope"` // equal for rounds that looked for the same pages; empty if unknown
	Finished time.Time `json:"finished"`
	State    string    `json:"state,omitempty"` // the StateOf the crawl that it was made from

	Pages  int            `json:"pages"`            // the lines of urls.txt
	HTML   int            `json:"html"`             // of those
	Dead   int            `json:"dead"`             // URLs of the site whose own answer is an error
	Checks map[string]int `json:"checks,omitempty"` // the outbound URLs that were checked, by verdict

	Cut      bool `json:"cut,omitempty"`      // --max-pages or --max-depth kept some URL out
	Unread   bool `json:"unread,omitempty"`   // some sitemap could not be read
	Outbound bool `json:"outbound,omitempty"` // outbound links were checked
	Assets   bool `json:"assets,omitempty"`   // and so were assets
}

// A Result is a sorted set with an Entry under each URL. It is not safe for concurrent use.
type Result struct {
	Totals
	*Lookup
	Dir   crawldir.Dir // of the crawl, also for one of its earlier rounds
	Round crawldir.Dir // where the round's own files are
	set   *sortedset.Set
}

// StateOf tells one state of a crawl's files from another, and is "" while pages are still to be fetched.
func StateOf(c *crawldir.Snapshot) string {
	if c.Outcome == "" {
		return ""
	}
	size := func(names ...string) int64 {
		if info, err := os.Stat(c.Path(names...)); err == nil {
			return info.Size()
		}
		return 0
	}
	return fmt.Sprint(c.Started.UnixNano(), " ", c.Outcome, " ", c.Levels, c.Before+c.Size, c.Batch, c.SitemapsRead,
		size(crawldir.NotFound), size(crawldir.Outbound, crawldir.Pages))
}

// Write stores the result of a crawl whose links have run out, unless it is stored already.
// Scope sums up the options that decide which pages the crawl finds.
func Write(crawl *crawldir.Snapshot, scope string, spent OpenSpent) error {
	stored, _ := open(crawl.Dir, crawl.Dir) // one that is damaged is made anew
	defer stored.Close()
	if stored.isOf(crawl) && stored.Scope == scope {
		return nil
	}
	return store(crawl.Dir, ofCrawl(crawl, scope, spent))
}

// A maker adds the entries of a result in order, and returns its totals.
type maker func(sortedset.Add) (Totals, error)

func store(dir crawldir.Dir, fill maker) error {
	batch, err := sortedset.Begin(context.Background(), dir.Path(crawldir.Result), "result") // each replaces the one before
	if err != nil {
		return err
	}
	defer batch.Close()
	totals, err := fill(batch.Add)
	if err != nil {
		return err
	}
	note, _ := json.Marshal(totals) // it cannot fail
	return batch.Commit(note)
}

// Of returns the result of a crawl as it stands: the stored one, or a temporary one if the crawl is unfinished or older.
func Of(crawl *crawldir.Snapshot, spent OpenSpent) (*Result, error) {
	stored, err := open(crawl.Dir, crawl.Dir)
	if err != nil || stored.isOf(crawl) {
		return stored, err
	}
	scope := olderScope(crawl.Dir)
	if stored != nil {
		scope = stored.Scope
		stored.Close()
	}
	return temporary(crawl.Dir, ofCrawl(crawl, scope, spent))
}

func (r *Result) isOf(crawl *crawldir.Snapshot) bool {
	return r != nil && r.State != "" && r.State == StateOf(crawl)
}

func temporary(dir crawldir.Dir, fill maker) (*Result, error) {
	var totals Totals
	set, err := sortedset.Temporary(func(add sortedset.Add) (err error) {
		totals, err = fill(add)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Result{totals, &Lookup{set.Finder()}, dir, dir, set}, nil
}

// open returns the result that is stored in a round of a crawl, or nil.
func open(crawl, round crawldir.Dir) (*Result, error) {
	set, err := sortedset.Open(round.Path(crawldir.Result), "")
	if err != nil || len(set.Note) == 0 {
		return nil, err
	}
	r := &Result{Dir: crawl, Round: round, set: set, Lookup: &Lookup{set.Finder()}}
	if err := json.Unmarshal(set.Note, &r.Totals); err != nil {
		set.Close()
		return nil, fmt.Errorf("%s is damaged (%w); restore it, or remove it", round.Path(crawldir.Result), err)
	}
	return r, nil
}

// Close lets go of the files. Nil is none.
func (r *Result) Close() {
	if r != nil {
		r.set.Close()
	}
}

// Each calls visit for every entry, in order of URL.
func (r *Result) Each(visit func(*Entry) error) error { return eachEntry(r.set.From(nil), visit) }

// EachWithout is Each for the URLs that none of the others has.
func (r *Result) EachWithout(others Rounds, visit func(*Entry) error) error {
	return sortedset.Each(r.set.From(nil), func(url, value []byte) error {
		for _, other := range others {
			if found, err := other.finder.Has(url); found || err != nil {
				return err
			}
		}
		return visitEntry(value, visit)
	})
}

func visitEntry(value []byte, visit func(*Entry) error) error {
	e, err := decodeEntry(value)
	if err != nil {
		return err
	}
	return visit(e)
}

func eachEntry(entries sortedset.Cursor, visit func(*Entry) error) error {
	return sortedset.Each(entries, func(_, value []byte) error { return visitEntry(value, visit) })
}

// NewLookup returns a Lookup with a position of its own.
func (r *Result) NewLookup() *Lookup { return &Lookup{r.set.Finder()} }

// A Lookup finds entries. It is quickest in order of URL.
type Lookup struct{ finder *sortedset.Finder }

// Entry returns a URL's entry, or nil.
func (l *Lookup) Entry(url string) (*Entry, error) {
	value, found, err := l.finder.Get([]byte(url))
	if !found {
		return nil, err
	}
	return decodeEntry(value)
}
