package traffic

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/table"
)

// Write writes the rows as jsonl or csv, or the answer as text.
func (t *Traffic) Write(out io.Writer, format string) error {
	w := bufio.NewWriter(out) // Flush returns the error of any write
	switch format {
	case "text":
		t.writeText(w)
	case "csv":
		_, _ = w.WriteString(table.ByteOrderMark + "robot,section,kind,requests,bytes,peak\n")
		for _, r := range t.Rows {
			_ = table.NewWriter(w).Row(r.Robot, r.Section, r.Kind, strconv.Itoa(r.Requests), strconv.Itoa(r.Bytes), strconv.Itoa(r.Peak))
		}
	default:
		for _, r := range t.Rows {
			_, _ = fmt.Fprintln(w, report.JSON(r))
		}
	}
	return w.Flush()
}

// Period says when the requests were made.
func (t *Traffic) Period() string {
	first, last := t.First.Format("2 January 2006"), t.Last.Format("2 January 2006")
	if first == last {
		return "on " + first
	}
	return "from " + first + " to " + last
}

// Robots returns the load of each.
func (t *Traffic) Robots() []Share { return t.By(func(g Group) string { return g.Robot }) }

// Waste returns the robots' wasted requests, by kind and section.
func (t *Traffic) Waste() []Share {
	return t.By(func(g Group) string {
		if g.Robot == "" || !IsWaste(g.Kind) {
			return ""
		}
		return kindWords[g.Kind] + " in " + g.Section
	})
}

var kindWords = map[string]string{
	Endless: "endless URLs", Copy: "copies", Dead: "dead URLs", Redirect: "redirects", Forbidden: "forbidden URLs",
	Page: "pages", Asset: "files", Unknown: "URLs that the crawl does not know",
}

// InWords names a kind for a reader.
func InWords(kind string) string { return kindWords[kind] }

func total(shares []Share) (sum Load) {
	for _, s := range shares {
		sum.add(s.Load)
	}
	return sum
}

// Answer says in a few sentences what robots took, what they wasted, and who was refused.
func (t *Traffic) Answer() []string {
	all, robots, waste := total(t.By(func(Group) string { return "all" })), total(t.Robots()), t.Waste()
	if all.Requests == 0 {
		return []string{"The logs hold no request."}
	}
	sentences := []string{fmt.Sprintf("Robots made %s of %s and took %s of %s, %s.", report.Percent(robots.Requests, all.Requests),
		report.Count(all.Requests, "request(s)"), report.Percent(robots.Bytes, all.Bytes), humanize.Bytes(uint64(all.Bytes)), t.Period())}
	if wasted := total(waste); wasted.Requests > 0 {
		sentences = append(sentences, fmt.Sprintf("%s of their %s and %s of their bytes were wasted, most on %s.", report.Percent(wasted.Requests, robots.Requests),
			report.Count(robots.Requests, "request(s)"), report.Percent(wasted.Bytes, robots.Bytes), waste[0].Name))
	} else if robots.Requests > 0 {
		sentences = append(sentences, "None of their requests is known to be wasted.")
	}
	if t.Refused == 0 {
		return append(sentences, "No person was refused with 429 or 503.")
	}
	return append(sentences, fmt.Sprintf("Meanwhile %s refused with 429 or 503, in %s.", report.Count(t.RefusedPeople, "(person was|people were)"), report.Count(t.Refused, "request(s)")))
}

func (t *Traffic) writeText(w io.Writer) {
	const mostRows = 15
	_, _ = fmt.Fprintf(w, "%s: %s\n", t.Site, cli.Printable(strings.Join(t.Answer(), " ")))
	list := func(heading string, shares []Share) {
		if len(shares) == 0 {
			return
		}
		columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
		_, _ = fmt.Fprintf(columns, "\nrequests\tbytes\twasted\t  %s\n", heading)
		for _, s := range shares[:min(len(shares), mostRows)] {
			_, _ = fmt.Fprintf(columns, "%s\t%s\t%s\t  %s\n", report.Number(s.Requests), humanize.Bytes(uint64(s.Bytes)), report.Percent(s.Wasted, s.Requests), cli.Printable(s.Name))
		}
		_ = columns.Flush()
	}
	list("where robots wasted requests", t.Waste())
	list("robot, by its own claim", t.Robots())
}
