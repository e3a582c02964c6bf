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

	needs   []need
	prepare func(*run) error // fills a table that only this check reads
	own     bool             // the fault is each page's own, however many pages have it
	at      string           // the mark that gives a finding's line; see lines.go

	// query gives url, target and detail, at most once for each url and target.
	// With ByTarget it also gives the link's anchor and kind. With shared it
	// also gives fault, which is what the findings of one fault have in common.
	// Otherwise a url has one finding at most. It reads the tables of crawl.db and of tables.sql.
	query  string
	shared bool
}

// All lists every check, the worst first.
var All = slices.Concat(rated(Error, errorChecks), rated(Warning, warningChecks), rated(Notice, noticeChecks))

func rated(severity string, checks []*Check) []*Check {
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

// brokenLinks is the query for the dead targets of links that meet a condition.
func brokenLinks(condition string) string {
	return `SELECT from_url, url, outcome(status, error, final_url), anchor, kind FROM broken_links b
		WHERE from_url IS NOT NULL AND (kind <> 'sitemap' OR from_url IS NOT (SELECT sitemap FROM listed WHERE id = b.id)) AND ` + condition
}

// linksTo is the query for the links to the URLs that targets gives as id and detail.
func linksTo(targets, condition string) string {
	return `SELECT s.url, t.url, x.detail, coalesce(l.anchor, t.anchor), coalesce(l.kind, t.kind, 'a') AS how
		FROM (` + targets + `) x CROSS JOIN url t ON t.id = x.id LEFT JOIN link l ON l.target = t.id
		CROSS JOIN url s ON s.id = coalesce(l.source, t.source) WHERE ` + condition
}

// inSitemap is the query for the entries of the site's sitemaps that meet a condition.
func inSitemap(condition, detail string) string {
	return `SELECT coalesce(e.sitemap, u.url), u.url, ` + detail + `, NULL, NULL FROM listed e CROSS JOIN url u ON u.id = e.id
		CROSS JOIN answer a ON a.id = e.id LEFT JOIN page p ON p.id = e.id WHERE ` + condition
}

// sameAs is the query for the pages of a table that share a value. Pages that
// name each other as translations may: en-US and en-GB often do.
func sameAs(table, value, detail string) string {
	return `SELECT c.url, iif(c.url = g.first, g.last, g.first), ` + detail + `, c.` + value + `
		FROM (SELECT ` + value + ` AS value, count(*) AS n, min(url) AS first, max(url) AS last FROM ` + table + `
			WHERE ` + value + ` IS NOT NULL GROUP BY 1 HAVING n > 1) g JOIN ` + table + ` c ON c.` + value + ` = g.value
		WHERE g.n - 1 > (SELECT count(DISTINCT o.id) FROM translation t CROSS JOIN doc o ON o.id = t.target_id
			WHERE t.id = c.id AND o.id <> c.id AND o.` + value + ` = g.value)`
}
