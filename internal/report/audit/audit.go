// Package audit owns the checks of a site, and yields what they find as records.
package audit

import (
	"context"

	"pipecrawl/internal/report/crawldb"
)

// How much a finding matters.
const (
	Fix     = "fix"
	Improve = "improve"
	Look    = "look"
)

// A Check is one kind of fault.
type Check struct {
	ID, Severity string
	Title        string
	Passed       string // what to say if there is none; "" says nothing
	Unit         string // what a fault is, in the form that report.Count takes
	Advice       string
	Query        string
	Relation     string // what a fault's pages are to it

	// The check can run only if outbound links were requested, the site has a sitemap, or every link was followed.
	NeedsOutbound, NeedsSitemap, NeedsAllLinks bool

	label func(*Finding) string
}

// A Finding is one result of a check's query, which fills the fields that it names.
type Finding struct {
	URL, From, Anchor, Error, Path, FinalURL, Title, Hash string
	Status, Hops, Depth, Pages                            int

	Label string // the fault in a few words
}

// Each calls visit with everything that the check finds.
func (c *Check) Each(ctx context.Context, db *crawldb.DB, visit func(*Finding) error) error {
	var f Finding
	columns := map[string]any{
		"url": &f.URL, "from_url": &f.From, "anchor": &f.Anchor, "error": &f.Error,
		"path": &f.Path, "final_url": &f.FinalURL, "title": &f.Title, "hash": &f.Hash,
		"status": &f.Status, "hops": &f.Hops, "depth": &f.Depth, "pages": &f.Pages,
	}
	return db.EachByName(ctx, crawldb.Q(c.Query), columns, func() error {
		if c.label != nil {
			f.Label = c.label(&f)
		}
		return visit(&f)
	})
}
