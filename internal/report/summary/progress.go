package summary

import (
	"fmt"
	"strconv"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
)

// Verdict says that the crawl is complete, or why it is not.
func (s *Summary) Verdict() string {
	if severe := s.severeLimits(); len(severe) > 0 && s.State() == crawldir.Complete {
		return s.Progress() + ", but " + severe[0].what
	}
	return s.Progress()
}

// Progress is the Verdict without its caveat.
func (s *Summary) Progress() string {
	switch {
	case s.Levels == 0:
		return "unfinished, it has not got past its start URL"
	case s.Restarting():
		return "unfinished, it is starting anew and these are the figures of its last round"
	case !s.Ended() && s.pending() > 0:
		return fmt.Sprintf("unfinished, %s pending in level %d", report.Count(s.pending(), "URL(s)"), s.Levels-1) +
			textIf(s.Waiting > 0, ", of which "+report.Number(s.Waiting)+" failed and will be asked again")
	case !s.Ended() && s.Outcome != "":
		return "unfinished, outbound links are still to be checked"
	case !s.Ended():
		return fmt.Sprintf("unfinished, with work pending after level %d", s.Levels-1)
	case s.Outcome == crawldir.MaxPages:
		return "stopped at --max-pages " + strconv.Itoa(s.Settings.MaxPages) + ", with more to fetch"
	case s.Outcome == crawldir.StillHeld:
		return "stopped with " + report.Count(s.heldURLs(), "URL(s) held as (a possible trap|possible traps)")
	case s.DepthCut && s.Settings.MaxDepth != nil:
		return "complete down to --max-depth " + strconv.Itoa(*s.Settings.MaxDepth)
	}
	return "complete"
}

// extent says how much was fetched, and how long that took.
func (s *Summary) extent() string {
	extent := report.Count(s.Pages, "page(s)") + " in " + report.Count(s.Levels-s.RetryLevels, "level(s)") +
		textIf(s.Unchanged > 0, ", "+report.Number(s.Unchanged)+" of them unchanged")
	if s.seconds() > 0 {
		return extent + ", " + report.Elapsed(s.Finished.Sub(s.Started))
	}
	return extent + textIf(!s.Started.IsZero(), ", since "+s.Started.UTC().Format("2006-01-02 15:04 UTC"))
}

// seconds is the time from the crawl's start to its end, or 0 before the end.
func (s *Summary) seconds() float64 {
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
		return s.command(" --pattern-budget " + strconv.Itoa(s.releasingBudget()))
	}
	return ""
}

func (s *Summary) command(options string) string {
	return cli.Advice("crawl", "-d", s.Path()) + options
}

// pending is how many URLs of the frontiers have no record yet.
func (s *Summary) pending() int { return max(s.Before+s.Size-s.Pages, 0) }
