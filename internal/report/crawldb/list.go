package crawldb

import (
	"context"
	"database/sql/driver"
	"strconv"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
)

// ListHeader names the cells that List gives.
const ListHeader = "url,status,hops,final_url,final_status,verdict,title"

// List calls row for each of the URLs in their order, with where it ends. A
// request that had no status gives its error's word there.
func (db *DB) List(ctx context.Context, urls *record.Reader, row func(cells ...string) error) error {
	if err := db.exec(ctx, "CREATE TEMP TABLE given (url TEXT NOT NULL)"); err != nil {
		return err
	}
	err := db.Insert(ctx, "temp.given", func(add func(...driver.Value) error) error {
		return urls.Each(func(r *record.Record) error { return add(r.URL) })
	})
	if err != nil {
		return err
	}
	var url, status, finalURL, finalStatus, judged, title string
	var hops int
	q := Q(`SELECT g.url, coalesce(a.status, a.error), a.hops, coalesce(a.final_url, iif(a.id, g.url, NULL)),
			iif(a.hops, iif(a.final_error = ?2, ?2, coalesce(a.final_status, a.final_error)), coalesce(a.status, a.error)), coalesce(a.verdict, ?1),
			(SELECT p.title FROM url f CROSS JOIN page p ON p.id = f.id WHERE f.url = coalesce(a.final_url, g.url) AND f.domain IS NULL)
		FROM given g LEFT JOIN answer a ON a.id = (SELECT id FROM url WHERE url = g.url AND domain IS NULL) ORDER BY g.rowid`,
		verdict.Unchecked, record.ErrorRedirectLoop)
	return db.Each(ctx, q, []any{&url, &status, &hops, &finalURL, &finalStatus, &judged, &title}, func() error {
		return row(url, status, strconv.Itoa(hops), finalURL, finalStatus, judged, title)
	})
}
