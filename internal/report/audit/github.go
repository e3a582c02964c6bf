package audit

import (
	"bufio"
	"strconv"
	"strings"

	"pipecrawl/internal/report"
)

var (
	commandData     = strings.NewReplacer("%", "%25")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotations are workflow commands of GitHub Actions, whose levels have the names of our severities.
type annotations struct {
	findingsOnly
	out  *bufio.Writer
	last Finding
}

func (a *annotations) beginSite(site *Audit, _ Gate, _ int) {
	if why := site.Unjudged(); why != "" {
		write(a.out, "::error title=not judged::next to nothing was checked, since ", why, "\n")
	}
}

func (a *annotations) beginCheck(*Result) { a.last = Finding{} }

func (a *annotations) finding(f *Finding) {
	repeated := a.last.Template && f.Fault == a.last.Fault
	a.last = *f
	if repeated {
		return
	}
	message, properties := f.problem()+" (on "+f.URL+")", ""
	if f.Template {
		message += "; one fault of the template, on " + report.Count(f.Pages, "page(s)")
	}
	if f.File != "" {
		properties = "file=" + commandProperty.Replace(plain(f.File)) + ","
	}
	if f.Line != 0 {
		properties += "line=" + strconv.Itoa(f.Line) + ","
	}
	write(a.out, "::", f.Severity, " ", properties, "title=", f.Check, "::", commandData.Replace(plain(message)), "\n")
}
