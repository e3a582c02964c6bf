package crawldb

import (
	"context"

	"pipecrawl/internal/base/record"
)

// Broken calls visit with a record for each broken URL and page or sitemap that
// names it, and for each dead start URL. Status and error are those at the end of the redirects, which is Location.
func (db *DB) Broken(ctx context.Context, visit func(*record.Record) error) error {
	var link record.Record
	query := Q(`SELECT b.url, coalesce(p.depth + 1, b.kind = 'sitemap'), b.from_url, b.kind, b.anchor, b.external,
			b.status, b.final_url, b.error, iif(a.hops, NULL, a.detail)
		FROM broken_links b CROSS JOIN answer a ON a.id = b.id
			LEFT JOIN page p ON p.id = (SELECT id FROM url WHERE url = b.from_url AND domain IS NULL)
		ORDER BY b.external, b.url, b.from_url, b.kind`)
	into := []any{&link.URL, &link.Depth, &link.From, &link.Kind, &link.Anchor, &link.External, &link.Status, &link.Location, &link.Error, &link.Detail}
	return db.Each(ctx, query, into, func() error { return visit(&link) })
}
