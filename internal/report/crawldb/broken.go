package crawldb

import (
	"context"

	"pipecrawl/internal/record"
)

// Broken calls visit with a record for each broken URL and page that links to
// it. Status and error are those at the end of the redirects, which is Location.
func (db *DB) Broken(ctx context.Context, visit func(*record.Record) error) error {
	var link record.Record
	query := Q(`SELECT b.url, p.depth + 1, b.from_url, b.kind, b.anchor, b.external, b.status, b.final_url, b.error, iif(a.hops, NULL, a.detail)
		FROM broken_links b CROSS JOIN answer a ON a.id = b.id CROSS JOIN pages p ON p.url = b.from_url
		ORDER BY b.external, b.url, b.from_url`)
	into := []any{&link.URL, &link.Depth, &link.From, &link.Kind, &link.Anchor, &link.External, &link.Status, &link.Location, &link.Error, &link.Detail}
	return db.Each(ctx, query, into, func() error { return visit(&link) })
}
