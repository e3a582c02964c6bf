package htmlreport

import (
	"cmp"
	"html/template"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
)

// A rowList writes a row for each fault: a dead URL with the pages that link to
// it, a title with the pages that share it, or one page.
type rowList struct {
	markup
	*finding
	room     int
	marksNew bool
	fold     int // where the folded rows start

	first         *audit.Finding // of the open row
	pages, listed int            // of the open row
	countAt       int            // where the number of its folded pages goes
	rowEnd        int            // where the open row has used its room
}

// add reports whether the list has room for more.
func (l *rowList) add(f *audit.Finding) bool {
	if l.first == nil || f.Fault != l.first.Fault || f.Fault == "" && !f.Template {
		l.endRow()
		if len(l.html) >= l.room {
			return false
		}
		l.Rows++
		if l.Rows == rowsInView+1 {
			l.fold = len(l.html)
		}
		if f.Fault == "" && !f.Template {
			l.Listed++
			l.tags("<li><div><span class=url>").link(f.URL).tags("</span>").wrap(" <small>", f.Detail, "</small>").tags(l.newMark(f)).tags("</div>")
			l.addTarget(f, "<div class=related>", "</div>")
			return true
		}
		l.startRow(f)
	}
	l.pages++
	if l.pages > pagesInView && len(l.html) >= l.rowEnd {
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
	l.OfTemplate = l.OfTemplate || f.Template
	l.rowEnd = len(l.html) + max(left-later*rowReserve, left/(later+1))
	l.tags("<li><div>")
	if l.ByTarget {
		l.tags("<span class=url>").link(f.Target).tags("</span>").wrap(" <small>", f.Detail, "</small>")
		if f.Archive != "" && len(f.Archive) <= longestHref {
			l.tags(`<small><a href="` + template.HTMLEscapeString(f.Archive) + `">look for an archived copy</a></small>`)
		}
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
		l.countAt = len(l.tags("</ul><details><summary>and ").html)
		l.tags(" more</summary><ul>")
	}
	l.listed++
	l.Listed++
	l.tags("<li>")
	if l.ByTarget && f.Kind != "" {
		l.tags("on ")
	}
	l.link(f.URL).wrap(" <q>", f.Anchor, "</q>")
	l.wrap(" <i>", cmp.Or(kinds[f.Kind], f.Kind), "</i>")
	if f.Detail != l.first.Detail {
		l.wrap(" ", f.Detail, "")
	}
	if !l.ByTarget && (f.Fault == "" || l.ID == "broken-fragment") {
		l.addTarget(f, " ", "")
	}
	l.tags(l.newMark(f))
}

func (l *rowList) newMark(f *audit.Finding) string {
	if l.marksNew && f.Rounds == 1 {
		return " <span class=pill>new</span>"
	}
	return ""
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
	l.tags("</ul>")
	if l.listed > pagesInView {
		l.html = slices.Insert(l.tags("</details>").html, l.countAt, []byte(report.Number(l.listed-pagesInView))...)
	}
	if cut := max(l.pages, l.first.Pages) - l.listed; cut > 0 {
		l.wrap("<p class=cut>", report.Count(cut, "more page(s) (is|are) cut from this list."), "</p>")
	}
	l.tags("</div>")
	l.first = nil
}
