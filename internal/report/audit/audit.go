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

	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
)

// leastTemplate keeps a site of a few pages from having its every fault taken for the template's.
const leastTemplate = 5

// An Audit is what the checks found in one crawl.
type Audit struct {
	Results []*Result // in the order of All
	Gaps    []string  // sentences that say what was not looked at

	Pages     int // HTML pages that were read
	Indexable int // those of them that the content checks looked at
	Answered  int // URLs of the site that work, pages or not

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
	Pages  int // URLs to mend
	Faults int // groups of findings with one Fault; a finding without one counts by itself
	New    int // findings that the last round did not have
	First  int // the row of the first finding; the others follow it
}

// A Finding is one fault in one place.
type Finding struct {
	URL      string `json:"url"` // what to mend
	Check    string `json:"check"`
	Severity string `json:"severity"`
	Target   string `json:"target,omitempty"` // the other URL
	Detail   string `json:"detail"`
	Rounds   int    `json:"rounds"` // how many in a row it has stood
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Anchor   string `json:"anchor,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Template bool   `json:"template,omitempty"` // its fault stands on most pages

	Fault string `json:"-"` // what the findings of one fault have in common
	Pages int    `json:"-"` // how many have that fault
}

// Open returns the audit of a crawl, and runs the checks unless its database holds their findings.
func Open(ctx context.Context, db *crawldb.DB, c *report.Crawl) (*Audit, error) {
	a := &Audit{crawl: c, db: db, table: "finding"}
	var stored string
	if db.Row(ctx, "SELECT summary FROM audit WHERE checks = '"+checksSum()+"'", &stored) != nil {
		return a, a.run(ctx, "temp")
	}
	if err := json.Unmarshal([]byte(stored), a); err != nil || len(a.Results) != len(All) {
		return nil, fmt.Errorf("%s is damaged; make it again with: report db %s", c.Path("crawl.db"), c.Path())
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
		f.Template = !r.own && f.Pages >= leastTemplate && 2*f.Pages > all
		return visit(&f)
	})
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

// LastCount is Count for the last round, if HasLast.
func (a *Audit) LastCount(severity string) int { return a.Last[severity] }

// Tally words the number of findings, as in "2 errors, 1 warning, 0 notices".
func (a *Audit) Tally() string {
	return report.Count(a.Count(Error), "error(s)") + ", " + report.Count(a.Count(Warning), "warning(s)") + ", " + report.Count(a.Count(Notice), "notice(s)")
}

// Unseen says which checks could not run and why, and what else was not looked at.
func (a *Audit) Unseen() []string {
	var reasons []string
	ids := map[string]string{}
	for _, r := range a.Results {
		switch {
		case r.NotRun == "":
		case ids[r.NotRun] == "":
			reasons, ids[r.NotRun] = append(reasons, r.NotRun), r.ID
		default:
			ids[r.NotRun] += ", " + r.ID
		}
	}
	for i, reason := range reasons {
		reasons[i] = "Could not run " + ids[reason] + ": " + reason + "."
	}
	return slices.Concat(reasons, a.Gaps)
}
