package audit

import (
	"slices"
	"strings"
)

// The severities.
const (
	Error   = "error"
	Warning = "warning"
	Notice  = "notice"
)

// Severities lists them, the worst first.
var Severities = []string{Error, Warning, Notice}

// A Check is one kind of fault.
type Check struct {
	ID, Severity string
	Title        string
	Rule, Advice string

	// ByTarget is true if the findings with one target are one fault, as the links to one dead URL are.
	ByTarget bool

	needs    []need
	prepare  func(*run) error // fills a table that only this check reads
	archived bool             // a finding names its target's copy in the Wayback Machine
	own      bool             // the fault is each page's own, however many pages have it
	at       string           // the htmldoc.Mark that gives a finding's line; after a space, the one with its target

	// query gives url, target and detail, at most once for each url and target.
	// With ByTarget it also gives the link's anchor and kind. With shared it
	// also gives fault, which is what the findings of one fault have in common.
	// Otherwise a url has one finding at most. It reads the tables of tables.sql, and of crawl.db
	// as crawldb.WithJudged gives it.
	query  string
	shared bool
}

// All lists every check, the worst first.
var All = slices.Concat(withSeverity(Error, errorChecks), withSeverity(Warning, warningChecks), withSeverity(Notice, noticeChecks))

func withSeverity(severity string, checks []*Check) []*Check {
	for _, c := range checks {
		c.Severity = severity
	}
	return checks
}

// Named returns the check with an ID, or nil.
func Named(id string) *Check {
	if i := slices.IndexFunc(All, func(c *Check) bool { return c.ID == id }); i >= 0 {
		return All[i]
	}
	return nil
}

func (c *Check) grouped() bool { return c.ByTarget || c.shared }

// rows returns the query with all the columns of a finding.
func (c *Check) rows() string {
	given, rest := "", "NULL AS fault, NULL AS anchor, NULL AS kind"
	if c.ByTarget {
		given, rest = ", anchor, kind", "target AS fault, anchor, kind"
	} else if c.shared {
		given, rest = ", fault", "fault, NULL AS anchor, NULL AS kind"
	}
	return "WITH found (url, target, detail" + given + ") AS (" + c.query + ") SELECT url, coalesce(target, '') AS target, detail, " + rest + " FROM found"
}

// onContent reports whether the check looks at indexable pages only.
func (c *Check) onContent() bool {
	return strings.Contains(c.query, "FROM content") || strings.Contains(c.query, "FROM readable")
}
