package audit

import (
	"context"
	"database/sql/driver"
	_ "embed"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
)

// findingColumns are those of a table of findings. Pages is NULL for a check whose findings are all one fault.
const findingColumns = `(crawl INTEGER, name TEXT, severity TEXT, url TEXT, target TEXT, detail TEXT, rounds INTEGER,
	anchor TEXT, kind TEXT, fault TEXT, pages INTEGER)`

const findingsView = `CREATE VIEW findings AS
SELECT url, name AS "check", severity, nullif(target, '') AS target, detail, rounds, anchor, kind, crawl FROM finding`

// Store adds the findings of its crawls to a database that is being written.
func Store(ctx context.Context, db *crawldb.DB, crawls []*report.Crawl) error {
	if len(crawls) != 1 {
		return storeCopies(ctx, db, crawls)
	}
	a := &Audit{crawl: crawls[0], db: db, table: "finding"}
	if err := a.run(ctx, "main"); err != nil {
		return err
	}
	summary, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return db.Exec(ctx, crawldb.Q(findingsView+"; CREATE TABLE audit (checks TEXT, summary TEXT); INSERT INTO audit VALUES (?, ?)", checksSum(), string(summary)))
}

// storeCopies audits each crawl in a database of its own, since the queries take a database for one site.
func storeCopies(ctx context.Context, into *crawldb.DB, crawls []*report.Crawl) error {
	if err := into.Exec(ctx, crawldb.Q("CREATE TABLE finding "+findingColumns+"; "+findingsView)); err != nil {
		return err
	}
	return into.Insert(ctx, "finding", func(add func(...driver.Value) error) error {
		for i, c := range crawls {
			err := crawldb.WithJudged(ctx, c, func(db *crawldb.DB) error {
				a, err := Open(ctx, db, c)
				for n := 0; err == nil && n < len(All); n++ {
					err = a.Each(ctx, a.Results[n], func(f *Finding) error {
						return add(int64(i+1), f.Check, f.Severity, f.URL, f.Target, f.Detail, int64(f.Rounds), orNull(f.Anchor), orNull(f.Kind), nil, nil)
					})
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func orNull(text string) driver.Value {
	if text == "" {
		return nil
	}
	return text
}

// checksSum tells whether stored findings are those of this version's checks.
func checksSum() string {
	text := workTables
	for _, c := range All {
		text += c.ID + c.Severity + c.query
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text)))
}
