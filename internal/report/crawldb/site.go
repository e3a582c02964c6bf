package crawldb

import (
	"context"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/graph"
)

// Site returns a crawl's part of the domain graph: at most so many of its
// domains, the most referenced first, and how many more there are.
func (db *DB) Site(ctx context.Context, c *report.Crawl, most int) (site graph.Site, more int, err error) {
	site = graph.Site{Site: c.Site(), Domain: c.Site()}
	if c.Start != "" {
		site.Domain = weburl.Domain(c.Start)
	}
	site.Links, err = All(ctx, db, Q("SELECT domain, refs, pages FROM external_domains ORDER BY refs DESC, domain LIMIT ?", most),
		func(l *graph.Link) []any { return []any{&l.Domain, &l.References, &l.Pages} })
	if err == nil {
		err = db.Row(ctx, "SELECT count(*) FROM domain", &more)
	}
	return site, more - len(site.Links), err
}
