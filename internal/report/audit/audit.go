// Package audit owns the checks of a site, and their findings in every format.
//
// A check is a row in errors.go, warnings.go or notices.go, with a query over
// crawl.db. The checks run once, when the database is written, and their
// findings are stored in it in the order in which they are shown.
package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
)

// leastTemplate is the fewest pages on which a fault can count as the template's.
const leastTemplate = 5

// An Audit is what the checks found in one crawl.
type Audit struct {
	Results []*Result // in the order of All
	Gaps    []string  // sentences that say what was not looked at

	Pages     int  // HTML pages that were read
	Indexable int  // those of them that the content checks looked at
	Answered  int  // URLs of the site that work, pages or not
	Shells    int  // those of them that need scripts which were not run
	LonePage  bool // see report.Crawl.HasLonePage

	HasLast bool           // the last round's findings are known
	Last    map[string]int // their number, by severity

	crawl   *report.Crawl
	db      *crawldb.DB
	table   string // holds the findings
	located bool   // the table place holds their files and lines
}

// A Result is what one check found.
type Result struct {
	*Check `json:"-"`
	NotRun string // why it could not run

	Count  int // findings
	Pages  int // URLs to fix
	Faults int // groups of findings with one Fault; a finding without one counts by itself
	New    int // findings that the last round did not have
	First  int // the row of the first finding; the others follow it
}

// Open returns the audit of a crawl, and runs the checks unless its database holds their findings.
func Open(ctx context.Context, db *crawldb.DB, c *report.Crawl) (*Audit, error) {
	a := &Audit{crawl: c, db: db, table: "finding"}
	var stored string
	if db.Row(ctx, "SELECT summary FROM audit WHERE checks = '"+checksSum()+"'", &stored) != nil {
		return a, a.run(ctx, "temp")
	}
	if err := json.Unmarshal([]byte(stored), a); err != nil || len(a.Results) != len(All) {
		return nil, fmt.Errorf("%s is damaged; make it again with: %s", c.Path("crawl.db"), cli.Advice("report", "db", c.Path()))
	}
	for i, r := range a.Results {
		r.Check = All[i]
	}
	return a, nil
}

// Each calls visit with the findings of one check. Those of one fault follow
// each other, and the fault with the most pages comes first.
func (a *Audit) Each(ctx context.Context, r *Result, visit func(*Finding) error) error {
	f := Finding{Check: r.ID, Severity: r.Severity}
	place, join := "NULL, NULL", ""
	if a.located {
		place, join = "file, line", " LEFT JOIN place ON place.finding = f.rowid"
	}
	q := crawldb.Q("SELECT url, target, detail, rounds, anchor, kind, fault, coalesce(pages, ?1), "+place+" FROM "+a.table+" f"+join+
		" WHERE f.rowid >= ?2 AND f.rowid < ?2 + ?1 ORDER BY f.rowid", r.Count, r.First)
	all := a.Pages
	if r.onContent() {
		all = a.Indexable
	}
	into := []any{&f.URL, &f.Target, &f.Detail, &f.Rounds, &f.Anchor, &f.Kind, &f.Fault, &f.Pages, &f.File, &f.Line}
	return a.db.Each(ctx, q, into, func() error {
		if r.archived {
			f.Archive = report.Archived(f.Target)
		}
		f.Template = !r.own && f.Pages >= leastTemplate && 2*f.Pages > all
		return visit(&f)
	})
}

// EachURL calls visit with the URL to fix of each finding of one check.
func (a *Audit) EachURL(ctx context.Context, r *Result, visit func(url string)) error {
	var url string
	q := crawldb.Q("SELECT url FROM "+a.table+" WHERE rowid >= ?1 AND rowid < ?1 + ?2", r.First, r.Count)
	return a.db.Each(ctx, q, []any{&url}, func() error { visit(url); return nil })
}

// EachAt calls visit with the check, URL, target and detail of the findings on so many URLs nearest to the start.
func (a *Audit) EachAt(ctx context.Context, nearest int, visit func(*Finding)) error {
	var f Finding
	q := crawldb.Q("SELECT name, url, target, detail FROM "+a.table+
		" WHERE url IN (SELECT url FROM url WHERE id IN (SELECT id FROM page ORDER BY depth, id LIMIT ?)) ORDER BY rowid", nearest)
	return a.db.Each(ctx, q, []any{&f.Check, &f.URL, &f.Target, &f.Detail}, func() error { visit(&f); return nil })
}

// Count returns the number of findings of one severity.
func (a *Audit) Count(severity string) (n int) {
	for _, r := range a.Results {
		if r.Severity == severity {
			n += r.Count
		}
	}
	return n
}

// Unjudged says why the lack of findings would mean nothing, or returns "".
func (a *Audit) Unjudged() string {
	switch {
	case a.LonePage:
		return report.LonePage
	case a.Pages > 0 && a.Shells == a.Pages:
		return report.AllShells
	case a.Pages > 0 && slices.ContainsFunc(a.Results, func(r *Result) bool { return r.NotRun == needContent.lacking }):
		return needContent.lacking
	}
	return ""
}

// Tally gives the number of findings, as in "2 errors, 1 warning, 0 notices".
func (a *Audit) Tally() string {
	return report.Count(a.Count(Error), "error(s)") + ", " + report.Count(a.Count(Warning), "warning(s)") + ", " + report.Count(a.Count(Notice), "notice(s)")
}

// A NotRun is the checks that could not run for one reason.
type NotRun struct {
	Reason      string
	IDs, Titles []string
}

// NotRun returns the checks that could not run, by reason.
func (a *Audit) NotRun() (all []NotRun) {
	for _, r := range a.Results {
		if i := slices.IndexFunc(all, func(n NotRun) bool { return n.Reason == r.NotRun }); i >= 0 {
			all[i].IDs, all[i].Titles = append(all[i].IDs, r.ID), append(all[i].Titles, r.Title)
		} else if r.NotRun != "" {
			all = append(all, NotRun{r.NotRun, []string{r.ID}, []string{r.Title}})
		}
	}
	return all
}

// Unseen says which checks could not run and why, and what else was not looked at.
func (a *Audit) Unseen() (sentences []string) {
	for _, n := range a.NotRun() {
		sentences = append(sentences, "Could not run "+strings.Join(n.IDs, ", ")+": "+n.Reason+".")
	}
	return append(sentences, a.Gaps...)
}
