package summary

import (
	"fmt"
	"slices"
	"strconv"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/report"
)

// Verdict says that the crawl is complete, or why it is not.
func (s *Summary) Verdict() string {
	if l := s.severest(); l.what != "" && s.State() == crawldir.Complete {
		return s.progress() + ", but " + l.what
	}
	return s.progress()
}

func (s *Summary) progress() string {
	switch {
	case s.Levels == 0:
		return "unfinished, it has not got past its start URL"
	case s.Restarting():
		return "unfinished, it is starting anew and these are the figures of its last round"
	case !s.Ended() && s.Pending() > 0:
		return fmt.Sprintf("unfinished, %s pending in level %d", report.Count(s.Pending(), "URL(s)"), s.Levels-1) +
			when(s.Waiting > 0, ", of which "+report.Number(s.Waiting)+" failed and will be asked again")
	case !s.Ended() && s.Outcome != "":
		return "unfinished, outbound links are still to be checked"
	case !s.Ended():
		return fmt.Sprintf("unfinished, with work pending after level %d", s.Levels-1)
	case s.Outcome == crawldir.MaxPages:
		return "stopped at --max-pages " + s.Options.Value("max-pages") + ", with more to fetch"
	case s.Outcome == crawldir.StillHeld:
		return "stopped with " + report.Count(s.HeldURLs(), "URL(s) held as (a possible trap|possible traps)")
	case s.DepthCut:
		return "complete down to --max-depth " + s.Options.Value("max-depth")
	}
	return "complete"
}

// Extent says how much was fetched, and how long that took.
func (s *Summary) Extent() string {
	extent := report.Count(s.Pages, "page(s)") + " in " + report.Count(s.Levels-s.RetryLevels, "level(s)") +
		when(s.Unchanged > 0, ", "+report.Number(s.Unchanged)+" of them unchanged")
	if s.Seconds() > 0 {
		return extent + ", " + report.Elapsed(s.Finished.Sub(s.Started))
	}
	return extent + when(!s.Started.IsZero(), ", since "+s.Started.UTC().Format("2006-01-02 15:04 UTC"))
}

// Seconds is the time from the crawl's start to its end, or 0 before the end.
func (s *Summary) Seconds() float64 {
	if s.Started.IsZero() || s.Finished.Before(s.Started) {
		return 0
	}
	return s.Finished.Sub(s.Started).Seconds()
}

// GoOn returns the command that takes the crawl further, or "" if it is complete.
func (s *Summary) GoOn() string {
	switch {
	case !s.Ended():
		return s.command("")
	case s.Outcome == crawldir.MaxPages:
		return s.command(" --max-pages " + strconv.Itoa(10*s.Pages))
	case s.Outcome == crawldir.StillHeld:
		return s.command(" --pattern-budget " + strconv.Itoa(s.Budget()))
	}
	return ""
}

func (s *Summary) command(options string) string {
	return "crawl -d " + cli.ShellWord(s.Path()) + options
}

// A Note tells of something that the crawl may have missed.
type Note struct {
	Label   string
	Text    string
	Details []string
	Command string // what would fetch it, if anything would
}

// Notes returns the limits, the held patterns, and then the gaps.
func (s *Summary) Notes() []Note {
	var notes []Note
	for _, p := range s.Held {
		text := report.Count(p.Count, "URL(s)") + " like " + p.Pattern
		notes = append(notes, Note{Label: "held", Text: text, Details: []string{p.Reason, "such as " + p.Example}})
	}
	if len(notes) > 0 {
		notes = append(notes, Note{Text: fmt.Sprintf("if these are real pages, --pattern-budget %d releases them", s.Budget())})
	}
	return slices.Concat(s.Limits(), notes, s.Gaps())
}

// Gaps returns the reasons why links of fetched pages may be missing.
func (s *Summary) Gaps() []Note {
	var notes []Note
	add := func(label string, sample Sample, words, command string) {
		if sample.Count > 0 {
			text := report.Count(sample.Count, words) + when(sample.Count > len(sample.First), ", such as") + ":"
			notes = append(notes, Note{label, text, sample.First, command})
		}
	}
	if s.Options.On("render") || s.Options.On("render-all") {
		add("scripts", s.Unrendered, "page(s) could not be rendered", "")
	} else {
		add("scripts", s.NeedsJS, "page(s) need(s|) JavaScript to show (its|their) links; --render would help", s.command(" --fresh --render"))
	}
	add("blocked", s.Blocked, "page(s) had requests blocked while rendering, and may lack links", "")
	add("routes", s.Routes, "link(s) to #/ routes (was|were) not followed", "")
	add("cut", s.Truncated, "page(s) (was|were) cut short by the server or by --max-body, and may lack links", "")
	return notes
}
