package summary

import (
	"fmt"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/crawldir"
)

// addLeftOut counts the reason, and finds the canonical that most of those pages name.
func (s *Summary) addLeftOut(e *result.Entry) {
	s.LeftOut[e.LeftOut]++
	if e.LeftOut == result.Canonical && weburl.Site(e.Instead) != weburl.Site(e.URL) {
		s.elsewhere++
	}
	switch {
	case e.LeftOut != result.Canonical:
	case s.lead == 0 || e.Instead == s.canonical:
		s.canonical, s.lead = e.Instead, s.lead+1
	default:
		s.lead--
	}
}

func (s *Summary) countSameCanonical() error {
	if s.lead == 0 || 2*s.LeftOut[result.Canonical] < s.HTMLPages {
		return nil
	}
	return s.result.Each(func(e *result.Entry) error {
		if e.LeftOut == result.Canonical && e.Instead == s.canonical {
			s.sameCanonical++
		}
		return nil
	})
}

func (s *Summary) writeLeftOut(t *text) {
	if n := s.LeftOut.Total(); n > 0 && crawldir.Stored(s.Path(crawldir.LeftOut)) != "" {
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

func (s *Summary) elsewhereLimit() limit {
	if 2*s.elsewhere <= s.HTMLPages || s.canonicalLimit().what != "" {
		return limit{}
	}
	return limit{
		label: "limits", what: share(s.elsewhere, s.HTMLPages, "page", "name(s|) another host as canonical"),
		help: "if this is a preview, crawl the public URL with --preview " + weburl.Origin(s.Start), severe: true,
	}
}
