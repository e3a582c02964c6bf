package audit

import (
	"bufio"
	"fmt"
	"math"
	"strings"

	"pipecrawl/internal/report"
)

// examples is how many pages are named for a fault of the template.
const examples = 3

// A style is how an outline looks. No line starts with a site's text.
type style struct {
	site, check, advice, item, subitem, unseen string // for Printf
	quote                                      func(string) string
	lessThan                                   string // "<" in advice
	mostItems, mostSubitems                    int    // of one check; of one item
}

var textStyle = style{
	site: "Audit of %s: %s\n", check: "\n%s %s: %s (%s)\n", advice: "  %s\n", item: "  - %s\n", subitem: "      on %s\n", unseen: "\nNot looked at\n",
	quote: plain, lessThan: "<", mostItems: math.MaxInt, mostSubitems: math.MaxInt,
}

// markdownStyle is for a comment on a pull request, which has a limited size.
var markdownStyle = style{
	site: "## Audit of %s: %s\n", check: "\n### %s `%s`: %s (%s)\n", advice: "\n%s\n\n", item: "- %s\n", subitem: "  - on %s\n", unseen: "\n### Not looked at\n\n",
	quote: codeSpan, lessThan: "&lt;", mostItems: 25, mostSubitems: 10,
}

// codeSpan keeps a text from becoming markup, a link, a mention or an emoji.
func codeSpan(text string) string {
	text, fence := plain(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// An outline lists the faults of each check for a person, and under a fault its pages.
type outline struct {
	findingsOnly
	out   *bufio.Writer
	style *style

	sites           int
	check           *Result
	fault           string
	items, subitems int // so far
	cut             int // findings of the check that are left out
}

func (o *outline) print(layout string, args ...any) { _, _ = fmt.Fprintf(o.out, layout, args...) }

func (o *outline) beginSite(a *Audit, _ Gate, _ int) {
	o.sites++
	if o.sites > 1 {
		o.print("\n")
	}
	headline := a.Tally() + " in " + report.Count(a.Pages, "page(s)")
	if why := a.Unjudged(); why != "" {
		headline += ", but " + why
	}
	o.print(o.style.site, o.style.quote(a.crawl.Site()), headline)
}

func (o *outline) beginCheck(r *Result) {
	o.check, o.items, o.subitems, o.cut = r, 0, 0, 0
	if r.Count == 0 {
		return
	}
	o.print(o.style.check, r.Severity, r.ID, r.Title, report.Number(r.Count))
	o.print(o.style.advice, strings.ReplaceAll(r.Advice, "<", o.style.lessThan))
}

func (o *outline) finding(f *Finding) {
	s, grouped := o.style, f.Template || f.Pages > 1 && o.check.grouped()
	if !grouped || o.items == 0 || f.Fault != o.fault {
		o.items, o.subitems, o.fault = o.items+1, 0, f.Fault
	}
	o.subitems++
	switch {
	case o.items > s.mostItems, !f.Template && o.subitems > s.mostSubitems:
		o.cut++
	case !grouped:
		o.print(s.item, o.where(f)+": "+s.quote(f.problem())+roundsNote(f))
	case o.subitems == 1:
		o.print(s.item, o.heading(f))
		fallthrough
	case !f.Template || o.subitems <= examples:
		o.print(s.subitem, o.where(f)+o.target(f)+roundsNote(f))
	case o.subitems == examples+1:
		o.print(s.subitem, report.Count(f.Pages-examples, "more page(s)"))
	}
}

// heading names a fault that several pages have.
func (o *outline) heading(f *Finding) string {
	heading := o.style.quote(f.Detail)
	if o.check.ByTarget {
		heading = o.style.quote(f.problem())
	}
	if f.Template {
		heading += " (one fault of the template, on " + report.Count(f.Pages, "page(s)") + ")"
	}
	return heading
}

func (o *outline) where(f *Finding) string {
	if f.Anchor == "" {
		return o.style.quote(f.place())
	}
	return o.style.quote(f.place()) + " (" + o.style.quote(`"`+f.Anchor+`"`) + ")"
}

// target shows a finding's target, unless its heading does.
func (o *outline) target(f *Finding) string {
	if f.Target == "" || o.check.ByTarget {
		return ""
	}
	return " → " + o.style.quote(f.Target)
}

func roundsNote(f *Finding) string {
	if f.Rounds == 1 {
		return ""
	}
	return fmt.Sprintf(", for %d rounds", f.Rounds)
}

func (o *outline) endCheck(r *Result) {
	if o.cut > 0 {
		o.print(o.style.item, report.Count(o.cut, "more finding(s)")+"; "+o.style.quote("pipecrawl report audit --format csv --check "+r.ID)+" lists all")
	}
}

func (o *outline) endSite(a *Audit) {
	for i, sentence := range a.Unseen() {
		if i == 0 {
			o.print("%s", o.style.unseen)
		}
		o.print(o.style.item, sentence)
	}
}
