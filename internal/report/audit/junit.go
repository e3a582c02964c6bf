package audit

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"strings"
)

// junit has a suite for each crawl and a case for each finding, which fails if
// it fails the gate. A check without findings is one case, passed or skipped.
type junit struct {
	findingsOnly
	out  *bufio.Writer
	gate Gate
}

func beginJUnit(out *bufio.Writer) format {
	write(out, xml.Header, "<testsuites name=\"pipecrawl audit\">\n")
	return &junit{out: out}
}

// print takes texts only, and escapes them.
func (j *junit) print(layout string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		var b strings.Builder
		_ = xml.EscapeText(&b, []byte(plain(text)))
		escaped[i] = b.String()
	}
	_, _ = fmt.Fprintf(j.out, layout, escaped...)
}

func (j *junit) beginSite(a *Audit, g Gate, failing int) {
	j.gate = g
	tests, skipped := 0, 0
	for _, r := range a.Results {
		tests += max(r.Count, 1)
		if r.NotRun != "" {
			skipped++
		}
	}
	unjudged := min(len(a.Unjudged()), 1)
	j.print(`<testsuite name="%s" tests="%s" failures="%s" errors="%s" skipped="%s">`+"\n",
		a.crawl.Site(), fmt.Sprint(tests+unjudged), fmt.Sprint(failing), fmt.Sprint(unjudged), fmt.Sprint(skipped))
	if unjudged > 0 {
		j.print(`<testcase classname="crawl" name="pages are judged"><error message="%s"/></testcase>`+"\n", a.Unjudged())
	}
}

func (j *junit) beginCheck(r *Result) {
	if r.NotRun != "" {
		j.print(`<testcase classname="%s" name="%[1]s"><skipped message="could not run: %s"/></testcase>`+"\n", r.ID, r.NotRun)
	} else if r.Count == 0 {
		j.print(`<testcase classname="%s" name="%[1]s"/>`+"\n", r.ID)
	}
}

func (j *junit) finding(f *Finding) {
	j.print(`<testcase classname="%s" name="%s"`, f.Check, strings.TrimSpace(f.Severity+": "+f.URL+" "+f.Target))
	if f.File != "" {
		j.print(` file="%s"`, f.File)
	}
	if f.Line != 0 {
		j.print(` line="%s"`, fmt.Sprint(f.Line))
	}
	if j.gate.fails(f.Severity, f.Rounds) {
		j.print(`><failure type="%s" message="%s">%s: %[2]s</failure></testcase>`+"\n", f.Severity, f.problem(), f.place())
	} else {
		j.print(`><system-out>%s: %s</system-out></testcase>`+"\n", f.place(), f.problem())
	}
}

func (j *junit) endSite(a *Audit) {
	j.print("<system-out>%s</system-out>\n</testsuite>\n", strings.Join(a.Unseen(), " "))
}

func (j *junit) end() { write(j.out, "</testsuites>\n") }
