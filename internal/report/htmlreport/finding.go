package htmlreport

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pipecrawl/internal/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
)

const mostRelated = 5

// A finding is a check with what it found.
type finding struct {
	*audit.Check
	Count   int // rows, shown or not
	Results int
	Rows    []row
	Hotspot *hotspot
}

// A hotspot is a page that holds a good part of all the broken links.
type hotspot struct {
	link
	Links int
}

// A row is one thing to fix.
type row struct {
	Subject   link
	Tag, Note string
	Related   []related
	More      int // related pages that are not shown
}

type related struct {
	link
	Anchor string
}

// rowOf describes a finding. Those that follow each other with one key make one row.
func rowOf(f *audit.Finding, origin string) (key string, r row) {
	if r.Tag = f.Label; f.Pages > 0 {
		r.Subject.Text, r.Related = "(no title)", []related{{link: linkTo(f.URL, origin)}}
		if f.Title != "" {
			r.Subject.Text = "“" + clip(f.Title) + "”"
		}
		return cmp.Or(f.Hash, f.Title), r
	}
	if r.Subject, r.Note = linkTo(f.URL, origin), clip(f.Title); f.Error == record.ErrorInvalid {
		r.Subject.Href = ""
	}
	if f.From != "" {
		r.Related = []related{{linkTo(f.From, origin), clip(f.Anchor)}}
	}
	if f.FinalURL != "" && f.Error != record.ErrorRedirectLoop {
		r.Note = "after redirecting to " + linkTo(f.FinalURL, origin).Text
	}
	for url := range strings.FieldsSeq(f.Path) {
		r.Note = strings.TrimSpace(r.Note + " → " + linkTo(url, origin).Text)
	}
	return f.URL, r
}

// runCheck counts all that a check finds, and keeps the first rows.
func runCheck(ctx context.Context, c *audit.Check, db *crawldb.DB, origin string, rows int) (*finding, error) {
	f, last := &finding{Check: c}, ""
	err := c.Each(ctx, db, func(found *audit.Finding) error {
		key, r := rowOf(found, origin)
		if f.Results++; key != last {
			f.Count++
		}
		switch {
		case f.Count > rows:
		case key != last:
			f.Rows = append(f.Rows, r)
		default:
			f.Rows[f.Count-1].relate(r.Related)
		}
		last = key
		return nil
	})
	return f, cmp.Or(err, f.findHotspot(ctx, db, origin))
}

func (r *row) relate(pages []related) {
	for _, page := range pages {
		if len(r.Related) == mostRelated {
			r.More++
			continue
		}
		if slices.ContainsFunc(r.Related, func(before related) bool { return before.Anchor == page.Anchor }) {
			page.Anchor = "" // a template's link reads the same on every page
		}
		r.Related = append(r.Related, page)
	}
}

// findHotspot looks for a page with a quarter of the links, where they are too many to take in at a glance.
func (f *finding) findHotspot(ctx context.Context, db *crawldb.DB, origin string) error {
	if !f.brokenLinks() || f.Count <= rowsInView {
		return nil
	}
	var h hotspot
	q := crawldb.Q("SELECT from_url, count(*) AS n FROM broken_links WHERE external = ? GROUP BY 1 HAVING 4 * n >= ? ORDER BY n DESC, 1 LIMIT 1",
		f.ID == "broken-outbound", f.Results)
	return db.Each(ctx, q, []any{&h.Href, &h.Links}, func() error {
		f.Hotspot = &hotspot{linkTo(h.Href, origin), h.Links}
		return nil
	})
}

// heldFinding comes from the summary, since the database does not know what is held.
func (s *site) heldFinding(rows int) *finding {
	f := &finding{Count: len(s.Held), Check: &audit.Check{
		ID: "held", Severity: audit.Look, Title: "Held patterns", Unit: "pattern(s)", Relation: "For example",
		Advice: fmt.Sprintf("These look like endless sets of URLs, such as a calendar or a filter, and were not fetched. "+
			"If they are real pages, --pattern-budget %d releases them; if not, robots.txt can spare other crawlers.", s.Budget()),
	}}
	for _, p := range s.Held[:min(len(s.Held), rows)] {
		f.Rows = append(f.Rows, row{
			Subject: link{Text: clip(p.Pattern)}, Tag: report.Count(p.Count, "URL(s)"), Note: clip(p.Reason),
			Related: []related{{link: linkTo(p.Example, s.origin())}},
		})
	}
	return f
}

// Amount says how much was found, as in "17 links to 3 dead URLs".
func (f *finding) Amount() string {
	amount := report.Count(f.Count, f.Unit)
	switch {
	case f.brokenLinks():
		return report.Count(f.Results, "link(s)") + " to " + amount
	case f.ID == "duplicates" || f.ID == "same-title":
		return amount + " on " + report.Count(f.Results, "page(s)")
	}
	return amount
}

func (f *finding) brokenLinks() bool { return f.ID == "broken" || f.ID == "broken-outbound" }

// A list is some of a finding's rows.
type list struct {
	Relation string
	Rows     []row
}

// InView and Folded are the rows that show at once, and those behind a click.
func (f *finding) InView() list { return list{f.Relation, f.Rows[:min(len(f.Rows), rowsInView)]} }
func (f *finding) Folded() list { return list{f.Relation, f.Rows[min(len(f.Rows), rowsInView):]} }

// Omitted is how many rows only the query gives.
func (f *finding) Omitted() int { return f.Count - len(f.Rows) }
