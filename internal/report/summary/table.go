package summary

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
)

// WriteTable compares crawls, a row each, and then says how to go on with those that are not complete, and what else needs a look.
func WriteTable(w io.Writer, all []*Summary) error {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range tableRows(all) {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // into memory
	}
	_ = table.Flush()
	gap := "\n"
	for _, s := range all {
		for _, remark := range s.remarks() {
			fmt.Fprintf(&out, "%s%s: %s\n", gap, cli.Printable(s.Site()), remark)
			gap = ""
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// remarks are printable.
func (s *Summary) remarks() (all []string) {
	if command := s.GoOn(); command != "" {
		all = append(all, cli.Printable(s.Verdict()+textIf(s.Failure != "", ": "+s.Failure))+"\n  "+cli.Printable(command))
	}
	for _, caveat := range s.Caveats() {
		all = append(all, cli.Printable(caveat))
	}
	for _, sitemap := range s.Unread.First {
		all = append(all, "unread: "+cli.Printable(sitemap))
	}
	if s.Changes != nil && s.Changes.HasLosses() {
		all = append(all, "WARNING: "+cli.Printable(strings.Join(s.Changes.Warnings(), "; ")))
	}
	return all
}

func tableRows(all []*Summary) [][]string {
	rows := [][]string{{"site", "state", "levels", "pages", "internal URLs", "dead", "refused", "held"}}
	if all[0].Links != nil {
		rows[0] = append(rows[0], "external references", "ratio", "domains", "top domain")
	}
	for _, s := range all {
		row := []string{cli.Printable(s.Site()), s.State()}
		for _, n := range []int{s.Levels - s.RetryLevels, s.Pages, s.InternalURLs, s.Dead.Total(), s.Verdicts[verdict.Refused], s.heldURLs()} {
			row = append(row, report.Number(n))
		}
		if l := s.Links; l != nil {
			top := "-"
			if len(l.Top) > 0 {
				top = cli.Printable(l.Top[0].Name)
			}
			row = append(row, report.Number(l.References), report.Ratio(Ratio(l.References, s.InternalURLs)), report.Number(l.Domains), top)
		}
		rows = append(rows, row)
	}
	for column := 2; column < min(len(rows[0]), 11); column++ {
		alignRight(rows, column)
	}
	return rows
}

func alignRight(rows [][]string, column int) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row[column]))
	}
	for _, row := range rows {
		row[column] = fmt.Sprintf("%*s", width, row[column])
	}
}
