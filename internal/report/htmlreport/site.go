package htmlreport

import (
	"cmp"
	"context"
	"fmt"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/summary"
	"pipecrawl/internal/weburl"
)

// A site is what the report says of one crawl.
type site struct {
	*summary.Summary
	Findings    []*finding // worst first
	Passed      []string
	BrokenLinks int
	Outbound    outbound
	entries     int // in the site's sitemaps

	// Only in a report of its own.
	Charts   []chart
	TopPages []topPage
}

type topPage struct {
	link
	Title   string
	Inlinks int
	Rank    float64
	Width   float64
}

// readSite keeps so many rows of each finding, and lets more read on in the database.
func readSite(ctx context.Context, c *report.Crawl, rows int, more func(*site, context.Context, *crawldb.DB) error) (*site, error) {
	brief, err := summary.Brief(c)
	if err != nil {
		return nil, err
	}
	s := &site{Summary: brief}
	return s, crawldb.With(ctx, c, func(db *crawldb.DB) error {
		return cmp.Or(s.readFindings(ctx, db, rows), s.Outbound.readTotals(ctx, db), more(s, ctx, db))
	})
}

func (s *site) readFindings(ctx context.Context, db *crawldb.DB, rows int) error {
	if err := db.Row(ctx, "SELECT (SELECT count(*) FROM listed), (SELECT count(*) FROM broken_links)", &s.entries, &s.BrokenLinks); err != nil {
		return err
	}
	for _, c := range audit.Checks {
		if c.ID == "refused" && len(s.Held) > 0 {
			s.Findings = append(s.Findings, s.heldFinding(rows))
		}
		if s.Pages == 0 || c.NeedsOutbound && !s.Checked() || c.NeedsSitemap && !s.hasSitemap() || c.NeedsAllLinks && !s.Exhaustive() {
			continue
		}
		f, err := runCheck(ctx, &c, db, s.origin(), rows)
		switch {
		case err != nil:
			return err
		case f.Count > 0:
			s.Findings = append(s.Findings, f)
		case c.Passed != "":
			s.Passed = append(s.Passed, c.Passed)
		}
	}
	return nil
}

func (s *site) readDetails(ctx context.Context, db *crawldb.DB) error {
	return cmp.Or(s.readCharts(ctx, db), s.readTopPages(ctx, db), s.Outbound.readLists(ctx, db))
}

func (s *site) readTopPages(ctx context.Context, db *crawldb.DB) (err error) {
	q := crawldb.Q("SELECT url, title, inlinks, pagerank FROM pages WHERE status / 100 = 2 ORDER BY pagerank DESC, url LIMIT 10")
	s.TopPages, err = crawldb.All(ctx, db, q, func(p *topPage) []any { return []any{&p.Href, &p.Title, &p.Inlinks, &p.Rank} })
	for i := range s.TopPages {
		p := &s.TopPages[i]
		p.link, p.Width = linkTo(p.Href, s.origin()), width(p.Rank, s.TopPages[0].Rank)
	}
	return err
}

// Share is the page's part of all PageRank.
func (p topPage) Share() string { return fmt.Sprintf("%.2f%%", 100*p.Rank) }

func (s *site) origin() string { return weburl.Origin(s.Start) }

func (s *site) hasSitemap() bool { return s.entries > 0 }

// Checked reports whether the outbound links were requested, or are being.
func (s *site) Checked() bool { return s.Options.On("check-external") || s.Outbound.Checked > 0 }

// Complete reports whether the crawl left nothing out.
func (s *site) Complete() bool { return s.State() == crawldir.Complete }

// Progress is the verdict on the crawl, in a sentence.
func (s *site) Progress() string {
	if s.Ended() && !s.Complete() {
		return "The crawl has " + s.Verdict() + "."
	}
	return "The crawl is " + s.Verdict() + "."
}

// Home links to the site itself.
func (s *site) Home() link { return linkTo(s.Start, "") }

// Ratio is the number of outbound references per internal URL.
func (s *site) Ratio() float64 { return summary.Ratio(s.Outbound.References, s.InternalURLs) }

// Date is the day on which the crawl started.
func (s *site) Date() string {
	if s.Started.IsZero() {
		return ""
	}
	return s.Started.UTC().Format("2 January 2006")
}

// tally is how many findings have a severity.
func (s *site) tally(severity string) (n int) {
	for _, f := range s.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Tone is the severity of the worst finding that calls for a change, else "good" or "unknown".
func (s *site) Tone() string {
	switch {
	case s.tally(audit.Fix) > 0:
		return audit.Fix
	case s.tally(audit.Improve) > 0:
		return audit.Improve
	case s.InternalURLs == 0:
		return "unknown"
	}
	return "good"
}

// Headline is the verdict on the site, in a sentence.
func (s *site) Headline() string {
	soFar := ""
	if !s.Complete() {
		soFar = " so far"
	}
	switch s.Tone() {
	case audit.Fix:
		return s.faults(soFar)
	case audit.Improve:
		return "Nothing is broken" + soFar + "; " + report.Count(s.tally(audit.Improve), "thing(s) could be better")
	case "good":
		return "Nothing to fix" + soFar
	}
	return "No page could be read" + soFar
}

// faults leads with the broken links, which are what a visitor meets.
func (s *site) faults(soFar string) string {
	others := 0
	for _, f := range s.Findings {
		if f.Severity != audit.Look && !f.brokenLinks() {
			others++
		}
	}
	switch {
	case s.BrokenLinks == 0:
		return report.Count(others, "thing(s) to put right") + soFar
	case others == 0:
		return report.Count(s.BrokenLinks, "broken link(s) to fix") + soFar
	}
	return report.Count(s.BrokenLinks, "broken link(s)") + soFar + ", and " + report.Count(others, "other thing(s) to put right")
}

// Unchecked names what this crawl cannot tell.
func (s *site) Unchecked() (notes []string) {
	if !s.Checked() && s.Outbound.References > 0 {
		notes = append(notes, "Outbound links were not requested; --check-external does that.")
	}
	switch {
	case s.SitemapsRead && !s.hasSitemap():
		notes = append(notes, "No sitemap entries were found, so orphan pages cannot be told.")
	case !s.SitemapsRead:
		notes = append(notes, "The site’s sitemaps were not read, so orphan pages cannot be told.")
	case !s.Exhaustive():
		notes = append(notes, "Not every link was followed, so orphan pages cannot be told.")
	}
	return notes
}

func (s *site) shrink() bool {
	longest := 0
	for _, f := range s.Findings {
		longest = max(longest, len(f.Rows))
	}
	for _, f := range s.Findings {
		f.Rows = f.Rows[:min(len(f.Rows), longest/2)]
	}
	return longest > 0
}
