package listing

import (
	"context"
	"io"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/result"
)

// A Page is a URL that the crawl asked for.
type Page struct {
	*result.Entry
	Section string
	Inlinks int
}

var pageColumns = []column[Page]{
	{name: "url", text: true, value: func(p Page) any { return p.URL }},
	{name: "status", text: true, value: func(p Page) any { return unlessZero(p.Status) }},
	{name: "error", text: true, value: func(p Page) any { return p.Error }},
	{name: "verdict", added: true, text: true, value: func(p Page) any { return p.End.Verdict }},
	{name: "final_url", added: true, value: func(p Page) any { return p.End.URL() }},
	{name: "indexable", added: true, value: func(p Page) any { return p.Indexable() }},
	{name: "left_out", added: true, text: true, value: func(p Page) any { return p.LeftOut }},
	{name: "instead", added: true, value: func(p Page) any { return p.Instead }},
	{name: "section", added: true, value: func(p Page) any { return p.Section }},
	{name: "inlinks", added: true, value: func(p Page) any { return p.Inlinks }},
	{name: "depth", value: func(p Page) any { return p.Depth }},
	{name: "type", value: func(p Page) any { return p.Type }},
	{name: "title", text: true, value: func(p Page) any { return p.Title }},
	{name: "description", value: func(p Page) any { return p.Description }},
	{name: "h1", value: func(p Page) any { return p.H1 }},
	{name: "lang", value: func(p Page) any { return p.Lang }},
	{name: "canonical", value: func(p Page) any { return p.Canonical }},
	{name: "noindex", value: func(p Page) any { return p.NoIndex }},
	{name: "words", value: func(p Page) any { return p.Words }},
	{name: "links", value: func(p Page) any { return p.Links }},
	{name: "external_links", value: func(p Page) any { return p.ExternalLinks }},
	{name: "bytes", value: func(p Page) any { return unlessZero(p.Bytes) }},
	{name: "ms", value: func(p Page) any { return unlessZero(p.MS) }},
	{name: "from", value: func(p Page) any { return p.From }},
}

// NewPageWriter returns a Writer of pages.
func NewPageWriter(out io.Writer, format string) *Writer[Page] {
	return newWriter(out, format, pageColumns, func(p Page) *record.Record { return &p.Record })
}

// Pages calls visit for each URL of the site that a crawl asked for, in order.
func Pages(ctx context.Context, c *report.Crawl, visit func(Page) error) error {
	r, err := c.Result()
	if err != nil {
		return err
	}
	return crawldb.WithJudged(ctx, c, func(db *crawldb.DB) error {
		var url string
		var inlinks int
		q := crawldb.Q("SELECT u.url, u.inlinks FROM page p CROSS JOIN url u ON u.id = p.id ORDER BY p.id")
		return db.Each(ctx, q, []any{&url, &inlinks}, func() error {
			e, err := r.Entry(url)
			if e == nil {
				return err
			}
			return visit(Page{e, c.Section(url), inlinks})
		})
	})
}
