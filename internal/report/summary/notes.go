package summary

import (
	"fmt"
	"slices"

	"pipecrawl/internal/report"
)

// A Note tells of something that the crawl may have missed.
type Note struct {
	Label   string
	Text    string
	Details []string
	Command string // what would fetch it, if anything would
}

// notes returns the limits, the held patterns, and then the gaps.
func (s *Summary) notes() []Note {
	var notes []Note
	for _, p := range s.Held {
		text := report.Count(p.Count, "URL(s)") + " like " + p.Pattern
		notes = append(notes, Note{Label: "held", Text: text, Details: []string{p.Reason, "such as " + p.Example}})
	}
	if len(notes) > 0 {
		notes = append(notes, Note{Text: fmt.Sprintf("if these are real pages, --pattern-budget %d releases them", s.releasingBudget())})
	}
	return slices.Concat(s.Limits(), notes, s.Gaps())
}

// Gaps returns the reasons why links of fetched pages may be missing.
func (s *Summary) Gaps() []Note {
	var notes []Note
	add := func(label string, sample Sample, words, command string) {
		if sample.Count > 0 {
			text := report.Count(sample.Count, words) + textIf(sample.Count > len(sample.First), ", such as") + ":"
			notes = append(notes, Note{label, text, sample.First, command})
		}
	}
	if s.Settings.Render {
		add("scripts", s.Unrendered, "page(s) could not be rendered", "")
	} else {
		add("scripts", s.NeedsJS, "page(s) need(s|) JavaScript to show (its|their) links; --render would help", s.command(" --fresh --render"))
	}
	add("blocked", s.Blocked, "page(s) had requests blocked while rendering, and may lack links", "")
	add("routes", s.Routes, "link(s) to #/ routes (was|were) not followed", "")
	add("cut", s.Truncated, "page(s) (was|were) cut short by the server or by --max-body, and may lack links", "")
	return notes
}
