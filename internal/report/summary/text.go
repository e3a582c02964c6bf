package summary

import (
	"fmt"
	"io"
	"os"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
)

// WriteText writes the summary for a person, with colour if that is asked for.
func (s *Summary) WriteText(w io.Writer, colour bool) error {
	t := &text{colour: colour}
	style := yellow
	if s.State() == crawldir.Complete && s.Caveat() == "" {
		style = green
	}
	fmt.Fprintf(t, "%s: %s\n", t.styled(bold, cli.Printable(s.Site())), t.styled(style, s.Verdict()))
	t.row("failed", s.Failure)
	s.writeChanges(t)
	s.writeAnswers(t)
	if s.Links != nil {
		s.writeLevels(t)
		s.writeLinks(t)
	}
	for _, note := range s.notes() {
		t.note(note)
	}
	if command := s.GoOn(); command != "" {
		t.command("go on", command)
	} else if !s.Written() {
		t.row("go on", "the outputs are not written yet")
		t.command("", s.command(""))
	}
	if len(s.Dead)+s.Checks[verdict.Dead] > 0 {
		t.command("to fix", cli.Advice("report", "broken", s.Path()))
	}
	t.row("files", s.files())
	_, err := io.WriteString(w, t.String())
	return err
}

func (s *Summary) writeChanges(t *text) {
	if s.Changes == nil {
		return
	}
	for _, warning := range s.Changes.Warnings() {
		t.line("WARNING", red, warning)
	}
	t.row("changes", append([]string{s.Changes.Headline()}, s.Changes.Limits()...)...)
	if len(s.Changes.Counts) > 0 {
		t.command("", cli.Advice("report", "diff", "--format", "text", s.Path()))
	}
}

func (s *Summary) writeAnswers(t *text) {
	if s.Levels == 0 {
		return
	}
	t.row("fetched", s.extent())
	t.row("found", report.Count(s.InternalURLs, "internal URL(s)")+
		textIf(s.Verdicts[verdict.Redirect] > 0, ", "+report.Count(s.Verdicts[verdict.Redirect], "redirect(s)"))+
		textIf(len(s.Dead)+len(s.Refused)+len(s.Errors)+s.Unread.Count == 0, ", no errors"))
	if dead := s.Dead; len(dead) > 0 {
		t.row("errors", report.Count(dead.Total(), "dead URL(s): ")+listCounts(dead))
	}
	if refused := s.Refused; len(refused) > 0 {
		t.row("refused", report.Count(refused.Total(), "URL(s): ")+listCounts(refused))
	}
	if c := s.Checks; len(c) > 0 {
		t.row("checked", fmt.Sprintf("%s: %s alive, %s dead, %s refused", report.Count(c.Total(), "outbound URL(s)"),
			report.Number(c[verdict.OK]), report.Number(c[verdict.Dead]), report.Number(c[verdict.Refused]))+
			textIf(c[verdict.Unchecked] > 0, ", "+report.Number(c[verdict.Unchecked])+" unchecked"))
	}
	s.writeLeftOut(t)
}

// levelsShown is how many of the first levels, and of the last, a long crawl shows.
const levelsShown = 8

func (s *Summary) writeLevels(t *text) {
	var sizes []string
	for level, n := range s.PerLevel {
		if level < levelsShown || level >= s.Levels-levelsShown {
			sizes = append(sizes, report.Number(n))
		} else if level == levelsShown {
			sizes = append(sizes, "…")
		}
	}
	t.row("levels", strings.Join(sizes, " → "))
	t.row("statuses", listCounts(s.Statuses))
}

func (s *Summary) writeLinks(t *text) {
	if s.Levels == 0 {
		return
	}
	l := s.Links
	t.row("links", report.Number(l.Internal)+" within the domain")
	var skipped, top []string
	for _, skip := range l.Skipped.Ranked() {
		skipped = append(skipped, fmt.Sprintf("%s %s (%s)", report.Number(l.Skipped[skip]), skip, verdict.Skipped(skip)))
	}
	t.row("skipped", skipped...)
	t.row("outbound", fmt.Sprintf("%s to %s, %s per internal URL", report.Count(l.References, "external reference(s)"),
		report.Count(l.Domains, "domain(s)"), report.Ratio(Ratio(l.References, s.InternalURLs))))
	for _, d := range l.Top {
		top = append(top, fmt.Sprintf("%*s  %s", len(report.Number(l.Top[0].References)), report.Number(d.References), d.Name))
	}
	t.row("", top...)
}

var outputs = []string{
	crawldir.Report, crawldir.ListTable, crawldir.URLList, crawldir.Sitemap, crawldir.Content,
	crawldir.OutboundURLs, crawldir.OutboundDomains, crawldir.OutboundSitemap, crawldir.Database, crawldir.Archive,
}

// files names the outputs once they are written. Until then any that exist are an earlier crawl's.
func (s *Summary) files() string {
	var names []string
	for _, name := range outputs {
		if _, err := os.Stat(s.Path(name)); err == nil && s.Written() {
			names = append(names, name)
		}
	}
	return s.Path() + "/" + textIf(len(names) > 0, "  "+strings.Join(names, " "))
}

func listCounts[K int | string](counts Counts[K]) string {
	var parts []string
	for _, value := range counts.Ranked() {
		parts = append(parts, fmt.Sprintf("%v (%s)", value, report.Number(counts[value])))
	}
	return strings.Join(parts, ", ")
}

func textIf(condition bool, s string) string {
	if !condition {
		return ""
	}
	return s
}
