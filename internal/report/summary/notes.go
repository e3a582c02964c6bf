package summary

import (
	"fmt"
	"slices"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/hoststate"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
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
	return slices.Concat(s.previewNote(), s.Limits(), notes, s.Gaps())
}

func (s *Summary) previewNote() []Note {
	if s.Settings.Preview == "" {
		return nil
	}
	setAside, _ := hoststate.Peek(s.Path(crawldir.State), hoststate.SetAside, weburl.Origin(s.Start)) // the state may be another user's
	return []Note{{Label: "preview", Text: "served from " + s.Settings.Preview + textIf(len(setAside) > 0, ", with its blanket "+string(setAside)+" set aside")}}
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
	if s.Settings.Click {
		add("more", s.LoadMore, "page(s) still grew at the last click, and may lack links", "")
	} else {
		add("more", s.LoadMore, `page(s) seem(s|) to have a "load more" button; --click SELECTOR would press it`, "")
	}
	add("blocked", s.Blocked, "page(s) had requests blocked while rendering, and may lack links", "")
	add("routes", s.Routes, "link(s) to #/ routes (was|were) not followed; --render would", "")
	add("cut", s.Truncated, "page(s) (was|were) cut short by the server or by --max-body, and may lack links", "")
	return notes
}
