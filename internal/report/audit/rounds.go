package audit

import (
	"time"

	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/store/crawldir"
)

// readLast copies the last round's findings from the database that the crawl
// kept of it. It reads only documented views, so any version's will do.
func (r *run) readLast() error {
	rounds, err := r.crawl.Rounds()
	if err != nil || len(rounds) == 0 {
		return err
	}
	position, err := rounds[0].Position()
	if err != nil {
		return err
	}
	path := rounds[0].Path(crawldir.Database)
	if crawldir.Stored(path) == "" {
		return nil
	}
	if err := r.exec("ATTACH ? AS last", crawldb.ReadOnly(path)); err != nil {
		return err
	}
	// A round without a report leaves the database of an earlier one.
	q := crawldb.Q("SELECT count(*) FROM last.crawls, last.sqlite_schema WHERE started = ? AND name = 'findings'", position.Started.UTC().Format(time.RFC3339))
	if err := r.db.Each(r.ctx, q, []any{&r.HasLast}, func() error { return nil }); err != nil {
		return err
	}
	if r.HasLast {
		if err := r.copyLast(); err != nil {
			return err
		}
	}
	return r.exec("DETACH last")
}

func (r *run) copyLast() error {
	if err := r.exec(`INSERT OR IGNORE INTO last_finding SELECT "check", url, coalesce(target, ''), rounds FROM last.findings`); err != nil {
		return err
	}
	var severity string
	var n int
	r.Last = map[string]int{}
	return r.db.Each(r.ctx, crawldb.Q("SELECT severity, count(*) FROM last.findings GROUP BY 1"), []any{&severity, &n}, func() error {
		r.Last[severity] = n
		return nil
	})
}
