package htmlreport

import (
	"bytes"
	"context"
	"errors"
	"html/template"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
)

const (
	rowsInView  = 8    // of a finding; the others are folded away
	pagesInView = 3    // of a row
	rowReserve  = 1000 // bytes that a row leaves for each one after it
)

// A finding is what the report shows of one check's result.
type finding struct {
	*audit.Result
	InView, Folded template.HTML
	Rows           int  // shown, folded or not
	Listed         int  // findings in those rows
	Template       bool // one fault of the template gives all the findings
	OfTemplate     bool // some fault is the template's
	WorstPage      *worstPage

	Download   template.HTMLAttr
	Downloaded int // findings
}

// A worstPage is a page that holds a quarter or more of the broken links.
type worstPage struct {
	URL   string
	Links int
}

// Amount says how much was found, as in "17 links to 3 URLs".
func (f *finding) Amount() string {
	switch {
	case f.brokenLinks():
		return report.Count(f.Count, "link(s)") + " to " + report.Count(f.Faults, "dead URL(s)")
	case f.ID == "held":
		return report.Count(f.Count, "pattern(s)")
	case f.ByTarget && f.Count > f.Faults:
		return report.Count(f.Count, "finding(s)") + " about " + report.Count(f.Faults, "URL(s)")
	case f.ByTarget:
		return report.Count(f.Faults, "URL(s)")
	case f.Count > f.Pages:
		return report.Count(f.Count, "finding(s)") + " on " + report.Count(f.Pages, "page(s)")
	case f.ID == "dead-start" || f.ID == "sitemap-unreadable" || f.ID == "redirect-loop" || f.ID == "redirect-chain":
		return report.Count(f.Count, "URL(s)")
	}
	return report.Count(f.Count, "page(s)")
}

func (f *finding) brokenLinks() bool { return f.ID == "broken-link" || f.ID == "broken-outbound" }

// FoldedRows is how many rows are folded.
func (f *finding) FoldedRows() int { return f.Rows - rowsInView }

var errFull = errors.New("the list has used its room")

// fill lists the findings, and offers them as CSV, in so many bytes each. It returns the bytes used.
func (f *finding) fill(ctx context.Context, a *audit.Audit, o origin, listRoom, fileRoom int) (int, error) {
	rows := &rowList{markup: markup{origin: o}, finding: f, room: listRoom, marksNew: a.HasLast}
	var line bytes.Buffer
	var file []byte
	csv, err := audit.NewWriter("csv", &line)
	if err != nil {
		return 0, err
	}
	seen := 0
	err = a.Each(ctx, f.Result, func(found *audit.Finding) error {
		listed := rows.add(found)
		seen++
		if f.Downloaded < seen-1 || len(file) >= fileRoom {
			if !listed {
				return errFull
			}
			return nil
		}
		err := errors.Join(csv.Write(found), csv.Flush())
		file, f.Downloaded = append(file, weburl.Escape(line.String(), unsafeInDataURL)...), seen
		line.Reset()
		return err
	})
	if err != nil && err != errFull {
		return 0, err
	}
	rows.endRow()
	f.InView = rows.done()
	if rows.fold > 0 {
		f.InView, f.Folded = f.InView[:rows.fold], f.InView[rows.fold:]
	}
	f.Download = template.HTMLAttr(`href="data:text/csv;charset=utf-8,%EF%BB%BF` + string(file) + `"`)
	return len(rows.html) + len(file), nil
}

func unsafeInDataURL(c byte) bool {
	return c <= ' ' || c >= 0x7f || c == '"' || c == '#' || c == '%' || c == '&' || c == '<' || c == '>' || c == '\''
}

// findWorstPage looks for one only if some rows are folded.
func (f *finding) findWorstPage(ctx context.Context, db *crawldb.DB) error {
	if !f.brokenLinks() || f.Faults <= rowsInView {
		return nil
	}
	var h worstPage
	q := crawldb.Q(`SELECT from_url, count(*) AS n FROM broken_links WHERE external = ? AND kind NOT IN ('asset', 'sitemap', 'start')
		GROUP BY 1 HAVING 4 * n >= ? ORDER BY n DESC, 1 LIMIT 1`, f.ID == "broken-outbound", f.Count)
	return db.Each(ctx, q, []any{&h.URL, &h.Links}, func() error {
		f.WorstPage = &h
		return nil
	})
}
