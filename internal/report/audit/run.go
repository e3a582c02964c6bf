package audit

import (
	"context"
	"database/sql"
	"database/sql/driver"
	_ "embed"
	"errors"
	"fmt"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/traffic"
)

//go:embed tables.sql
var workTables string

// A run is an audit while its checks run.
type run struct {
	*Audit
	ctx     context.Context
	tempDir string
	counts  counts
	traffic *traffic.Traffic // nil without logs
}

// run puts the findings into a new table of the database's schema main or temp.
func (a *Audit) run(ctx context.Context, schema string) error {
	r := &run{Audit: a, ctx: ctx, tempDir: a.crawl.TempDir()}
	if err := r.exec(workTables + "CREATE TABLE " + schema + ".finding " + findingColumns); err != nil {
		return err
	}
	if err := r.count(); err != nil {
		return err
	}
	if err := errors.Join(r.readLast(), r.readVisited(), r.findMisleading()); err != nil {
		return err
	}
	r.Gaps = r.gaps()
	for _, c := range All {
		result := &Result{Check: c, NotRun: r.lacks(c.needs)}
		a.Results = append(a.Results, result)
		if err := r.check(result); err != nil {
			return fmt.Errorf("check %s: %w", c.ID, err)
		}
	}
	return nil
}

func (r *run) exec(statements string, args ...any) error {
	return r.db.Exec(r.ctx, crawldb.Q(statements, args...))
}

func (r *run) check(result *Result) error {
	if result.NotRun != "" {
		return nil
	}
	if result.prepare != nil {
		if err := result.prepare(r); err != nil {
			return err
		}
	}
	rounds := "1"
	if r.HasLast {
		rounds = "1 + coalesce((SELECT rounds FROM last_finding l WHERE l.name = :name AND l.url = f.url AND l.target = f.target), 0)"
	}
	rows := result.rows()
	if r.crawl.Settings.Root != "" { // a file that has several URLs has each finding once
		rows = "SELECT min(url) AS url, target, detail, fault, anchor, kind FROM (" + rows + ") GROUP BY file_of(url), iif(instr(target, url || '#') = 1, substr(target, length(url) + 1), target)"
	}
	return r.store(r.ctx, result, "SELECT *, "+rounds+" AS rounds FROM ("+rows+") f",
		sql.Named("start", r.crawl.Start), sql.Named("base", r.base()), sql.Named("root", r.crawl.Settings.Root))
}

// base is the URL below which the crawl stays, if it is not the whole host.
func (r *run) base() string {
	if path := r.crawl.BasePath(); path != "/" {
		return weburl.Origin(r.crawl.Start) + path
	}
	return ""
}

// store appends the findings that a query gives to the audit's table, in the order of Each, and counts them.
func (a *Audit) store(ctx context.Context, r *Result, query string, args ...any) error {
	if err := a.db.Row(ctx, "SELECT coalesce(max(rowid), 0) + 1 FROM "+a.table, &r.First); err != nil {
		return err
	}
	rows, counts := "NULL FROM ("+query+") ORDER BY url", "count(*), count(*)"
	if r.grouped() {
		rows = "count(*) OVER (PARTITION BY fault) AS n FROM (" + query + ") ORDER BY n DESC, fault, url, target"
		counts = "count(DISTINCT url), count(DISTINCT fault)"
	}
	insert := "INSERT INTO " + a.table + " SELECT 1, :name, :severity, url, target, detail, rounds, anchor, kind, fault, " + rows
	if err := a.db.Exec(ctx, crawldb.Q(insert, append(args, sql.Named("name", r.ID), sql.Named("severity", r.Severity))...)); err != nil {
		return err
	}
	return a.db.Row(ctx, fmt.Sprintf("SELECT count(*), sum(rounds = 1), %s FROM %s WHERE rowid >= %d", counts, a.table, r.First),
		&r.Count, &r.New, &r.Pages, &r.Faults)
}

func (r *run) readUnread() error {
	return r.db.Insert(r.ctx, "unread_sitemap", func(add func(...driver.Value) error) error {
		return r.crawl.Unread(func(sitemap *record.Record) error {
			if sitemap.Error == record.ErrorUnchecked {
				return nil // counted among the gaps
			}
			detail := verdict.Answer(sitemap.Status, sitemap.Error)
			if sitemap.Detail != "" {
				detail += ": " + sitemap.Detail
			}
			return add(sitemap.URL, detail)
		})
	})
}

func (r *run) readSitemapFaults() error {
	return r.db.Insert(r.ctx, "sitemap_fault", func(add func(...driver.Value) error) error {
		return r.crawl.Listed(func(entry *record.Record) error {
			if entry.Detail == "" {
				return nil
			}
			return add(entry.From, entry.URL, entry.Detail)
		})
	})
}

func (r *run) readHeld() error {
	held, err := r.crawl.HeldPatterns()
	for i := 0; i < len(held) && err == nil; i++ {
		p := held[i]
		err = r.exec("INSERT INTO held_pattern VALUES (?, ?, ?)", p.Example, p.Pattern, report.Count(p.Count, "URL(s) (is|are) held: ")+p.Reason)
	}
	return err
}
