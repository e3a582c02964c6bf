package summary

import (
	"fmt"

	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
)

// readLeftOut counts the reasons, and finds the canonical that most of those pages name.
func (s *Summary) readLeftOut() error {
	lead := 0 // of s.canonical, in a majority vote
	err := s.Crawl.LeftOut(func(_, reason, instead string) error {
		s.LeftOut[reason]++
		switch {
		case reason != verdict.Canonical:
		case lead == 0 || instead == s.canonical:
			s.canonical, lead = instead, lead+1
		default:
			lead--
		}
		return nil
	})
	if err != nil || lead == 0 {
		return err
	}
	return s.Crawl.LeftOut(func(_, reason, instead string) error {
		if reason == verdict.Canonical && instead == s.canonical {
			s.sameCanonical++
		}
		return nil
	})
}

func (s *Summary) writeLeftOut(t *text) {
	if n := s.LeftOut.Total(); n > 0 {
		t.row("sitemap", fmt.Sprintf("%s; %s has the other %s: %s", report.Count(s.InternalURLs-n, "page(s)"), crawldir.LeftOut, report.Number(n), listCounts(s.LeftOut)))
	}
}

func (s *Summary) canonicalLimit() limit {
	n := s.sameCanonical
	if n < 2 || 2*n < s.HTMLPages {
		return limit{}
	}
	return limit{
		label: "limits", what: share(n, s.HTMLPages, "page", "name ") + s.canonical + " as canonical",
		help: "the sitemap leaves them out; each page should name its own URL", severe: n >= s.HTMLPages-1 || nearlyAll(n, s.HTMLPages),
	}
}
