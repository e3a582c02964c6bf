package htmlreport

import (
	"bytes"
	"context"
	"errors"
	"html/template"

	"pipecrawl/internal/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/weburl"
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
	Hotspot        *hotspot

	Download   template.HTMLAttr
	Downloaded int // findings
}

// A hotspot is a page that holds a good part of all the broken links.
type hotspot struct {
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

// FoldedRows is how many rows are behind a click.
func (f *finding) FoldedRows() int { return f.Rows - rowsInView }

var errFull = errors.New("the list has used its room")

// fill lists the findings, and offers them as CSV, in so many bytes each. It returns the bytes used.
func (f *finding) fill(ctx context.Context, a *audit.Audit, o origin, listRoom, fileRoom int) (int, error) {
	rows := &rowList{markup: markup{origin: o}, finding: f, room: listRoom}
	var line bytes.Buffer
	var file []byte
	csv, err := audit.NewWriter("csv", &line)
	if err != nil {
		return 0, err
	}
	seen := 0
	err = a.Each(ctx, f.Result, func(found *audit.Finding) error {
		listed := rows.add(found)
		if seen++; f.Downloaded < seen-1 || len(file) >= fileRoom {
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
	if f.InView = rows.done(); rows.fold > 0 {
		f.InView, f.Folded = f.InView[:rows.fold], f.InView[rows.fold:]
	}
	f.Download = template.HTMLAttr(`href="data:text/csv;charset=utf-8,` + string(file) + `"`)
	return len(rows.html) + len(file), nil
}

func unsafeInDataURL(c byte) bool {
	return c <= ' ' || c >= 0x7f || c == '"' || c == '#' || c == '%' || c == '&' || c == '<' || c == '>' || c == '\''
}

// A rowList writes a row for each fault: a dead URL with the pages that link to
// it, a title with the pages that share it, or one page.
type rowList struct {
	markup
	*finding
	room int
	fold int // where the folded rows start

	first         *audit.Finding // of the open row
	pages, listed int            // of the open row
	rowEnd        int            // where the open row has used its room
}

// add reports whether the list has room for more.
func (l *rowList) add(f *audit.Finding) bool {
	if l.first == nil || f.Fault != l.first.Fault || f.Fault == "" && !f.Template {
		if l.endRow(); len(l.html) >= l.room {
			return false
		}
		if l.Rows++; l.Rows == rowsInView+1 {
			l.fold = len(l.html)
		}
		if f.Fault == "" && !f.Template {
			l.Listed++
			l.tags("<li><div><span class=url>").link(f.URL).tags("</span>").wrap(" <small>", f.Detail, "</small>").tags("</div>")
			l.addTarget(f, "<div class=related>", "</div>")
			return true
		}
		l.startRow(f)
	}
	if l.pages++; l.pages > pagesInView && len(l.html) >= l.rowEnd {
		return l.Rows < l.Faults || !f.Template
	}
	l.addPage(f)
	return true
}

func (l *rowList) startRow(f *audit.Finding) {
	left, later := l.room-len(l.html), max(l.Faults-l.Rows, 0)
	if f.Fault == "" {
		later = 0
	}
	l.first, l.pages, l.listed = new(*f), 0, 0
	l.Template = f.Template && f.Pages == l.Count
	l.rowEnd = len(l.html) + max(left-later*rowReserve, left/(later+1))
	if l.tags("<li><div>"); l.ByTarget {
		l.tags("<span class=url>").link(f.Target).tags("</span>").wrap(" <small>", f.Detail, "</small>")
	} else {
		l.wrap("<b>", f.Detail, "</b>")
	}
	l.tags("</div><div class=tag>")
	if f.Template {
		l.text("A fault of the template, on " + report.Count(f.Pages, "page(s)"))
	} else if f.Pages > 1 {
		l.text(report.Count(f.Pages, "page(s)"))
	}
	l.tags("</div><div class=related><ul>")
}

var kinds = map[string]string{
	record.KindA: "link", record.KindArea: "image map", record.KindAsset: "embedded file", record.KindRefresh: "meta refresh",
	record.KindNext: "rel=next", record.KindPrev: "rel=prev", record.KindAlternate: "rel=alternate", record.KindCanonical: "rel=canonical",
}

func (l *rowList) addPage(f *audit.Finding) {
	if l.listed == pagesInView {
		l.tags("</ul><details><summary>").text("and " + report.Number(max(f.Pages-l.listed, 1)) + " more").tags("</summary><ul>")
	}
	l.listed++
	l.Listed++
	if l.tags("<li>"); l.ByTarget && f.Kind != "" {
		l.tags("on ")
	}
	l.link(f.URL).wrap(" <q>", f.Anchor, "</q>")
	if kind, found := kinds[f.Kind]; found {
		l.wrap(" <i>", kind, "</i>")
	} else {
		l.wrap(" <i>", f.Kind, "</i>")
	}
	if f.Detail != l.first.Detail {
		l.wrap(" ", f.Detail, "")
	}
	if !l.ByTarget && (f.Fault == "" || l.ID == "broken-fragment") {
		l.addTarget(f, " ", "")
	}
}

func (l *rowList) addTarget(f *audit.Finding, before, after string) {
	if f.Target != "" {
		l.tags(before + "→ ").link(f.Target).tags(after)
	}
}

func (l *rowList) endRow() {
	if l.first == nil {
		return
	}
	if l.tags("</ul>"); l.listed > pagesInView {
		l.tags("</details>")
	}
	if cut := max(l.pages, l.first.Pages) - l.listed; cut > 0 {
		l.wrap("<p class=cut>", report.Count(cut, "more page(s) (is|are) cut from this list."), "</p>")
	}
	l.tags("</div>")
	l.first = nil
}

// findHotspot looks for a page with a quarter of the links, where they are too many to take in at a glance.
func (f *finding) findHotspot(ctx context.Context, db *crawldb.DB) error {
	if !f.brokenLinks() || f.Faults <= rowsInView {
		return nil
	}
	var h hotspot
	q := crawldb.Q(`SELECT from_url, count(*) AS n FROM broken_links WHERE external = ? AND kind NOT IN ('asset', 'sitemap', 'start')
		GROUP BY 1 HAVING 4 * n >= ? ORDER BY n DESC, 1 LIMIT 1`, f.ID == "broken-outbound", f.Count)
	return db.Each(ctx, q, []any{&h.URL, &h.Links}, func() error {
		f.Hotspot = &h
		return nil
	})
}
