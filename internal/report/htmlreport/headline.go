package htmlreport

import (
	"cmp"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/summary"
	"pipecrawl/internal/store/crawldir"
)

// Headline is the verdict on the site, in a sentence.
func (s *site) Headline() string {
	if s.Failure() != "" {
		return "The site could not be read: " + s.Failure()
	}
	count := func(severity string) string {
		if n := s.Audit.Count(severity); n > 0 {
			return report.Count(n, severity+"(s)")
		}
		return "no " + severity + "s"
	}
	headline := count(audit.Error) + " and " + count(audit.Warning)
	if !s.Complete() {
		headline += " so far"
	}
	if s.Caveat() != "" {
		headline += "; " + s.Caveat()
	}
	return strings.ToUpper(headline[:1]) + headline[1:]
}

// Tone is "good" only for a whole crawl without errors, warnings or losses.
func (s *site) Tone() string {
	switch {
	case s.Failure() != "" || s.Audit.Count(audit.Error) > 0 || s.Changes != nil && s.Changes.HasLosses():
		return audit.Error
	case s.Audit.Count(audit.Warning) > 0 || s.Caveat() != "":
		return audit.Warning
	case !s.Complete():
		return "unknown"
	}
	return "good"
}

// Failure says why the site could not be read, or is "".
func (s *site) Failure() string {
	if s.Position.Failure != "" || s.InternalURLs > 0 {
		return s.Position.Failure
	}
	if s.Dead.Total() > 0 {
		return cmp.Or(s.Caveat(), "its start URL answers "+s.Dead.Ranked()[0])
	}
	return cmp.Or(s.Caveat(), "the crawl is "+s.Verdict())
}

// Complete reports whether the crawl left nothing out.
func (s *site) Complete() bool { return s.State() == crawldir.Complete }

// Progress is the verdict on the crawl, in a sentence.
func (s *site) Progress() string {
	progress := s.Summary.Progress() // the headline has the caveat
	if strings.HasPrefix(progress, "stopped") {
		return "The crawl has " + progress + "."
	}
	return "The crawl is " + progress + "."
}

// NextCommand takes the crawl further. The report goes to others, and so does not name the directory.
func (s *site) NextCommand() string {
	return strings.Replace(s.GoOn(), "-d "+cli.ShellWord(s.Path()), "-d DIR", 1)
}

// Omissions returns what the crawl left out or may have missed. Of the headline's limit it gives only the details.
func (s *site) Omissions() (notes []summary.Note) {
	for _, n := range append(s.Limits(), s.Gaps()...) {
		if n.Text == s.Caveat() {
			n.Text = ""
		}
		if n.Text != "" || len(n.Details) > 0 {
			notes = append(notes, n)
		}
	}
	return notes
}
