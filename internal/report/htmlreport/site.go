package htmlreport

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/diff"
	"pipecrawl/internal/report/summary"
	"pipecrawl/internal/weburl"
)

// A site is what the report says of one crawl.
type site struct {
	*summary.Summary
	origin
	Audit       *audit.Audit
	Findings    []*finding // worst first
	Changes     *diff.Summary
	BrokenLinks int
	Outbound    outbound

	// Only in a report of its own.
	Title               string
	Charts, RoundCharts []chart
	TopPages            []topPage
	Table               urlTable
}

type topPage struct {
	URL, Title  string
	Inlinks     int
	Rank, Width float64
}

// readSite reads what every report says of a crawl, and lets more read on in the database.
func readSite(ctx context.Context, c *report.Crawl, more func(*site, *crawldb.DB) error) (s *site, err error) {
	s = &site{origin: origin(weburl.Origin(c.Start))}
	if s.Summary, err = summary.Brief(c); err != nil {
		return nil, err
	}
	if s.Changes, err = diff.Recent(c); err != nil {
		return nil, err
	}
	return s, crawldb.With(ctx, c, func(db *crawldb.DB) (err error) {
		if s.Audit, err = audit.Open(ctx, db, c); err != nil {
			return err
		}
		for _, r := range s.Audit.Results {
			if r.Count > 0 {
				s.Findings = append(s.Findings, &finding{Result: r})
			}
		}
		if err := db.Row(ctx, "SELECT count(*), (SELECT count(*) FROM page) FROM broken_links", &s.BrokenLinks, &s.Table.Of); err != nil {
			return err
		}
		if err := s.Outbound.readTotals(ctx, db); err != nil {
			return err
		}
		return more(s, db)
	})
}

// The weights by which the lists share the file.
var weights = map[string]int{audit.Error: 6, audit.Warning: 2, audit.Notice: 1}

const (
	tableWeight = 12
	longestFile = 1_900_000 // Chromium opens no URL of 2 MiB
)

func (s *site) readDetails(ctx context.Context, db *crawldb.DB, room int) error {
	claims := []claim{{s.Table.Of / 2, tableWeight, func(room int) (int, error) { return s.Table.fill(ctx, db, s.origin, room) }}}
	for _, f := range s.Findings {
		if err := f.findHotspot(ctx, db); err != nil {
			return err
		}
		claims = append(claims, claim{f.Count, weights[f.Severity], func(room int) (int, error) {
			return f.fill(ctx, s.Audit, s.origin, room/2, min(room/2, longestFile))
		}})
	}
	for _, read := range []func(context.Context, *crawldb.DB) error{s.readCharts, s.readTopPages, s.Outbound.readLists} {
		if err := read(ctx, db); err != nil {
			return err
		}
	}
	if err := s.readRounds(); err != nil {
		return err
	}
	// What is there besides the lists is measured, since a site's text may swell it.
	rest, err := render("site.html", s)
	if err != nil {
		return err
	}
	return share(room-len(rest), claims)
}

func (s *site) readTopPages(ctx context.Context, db *crawldb.DB) (err error) {
	q := crawldb.Q("SELECT url, title, inlinks, pagerank FROM pages WHERE status / 100 = 2 AND kind IS NOT 'asset' ORDER BY pagerank DESC, url LIMIT 10")
	s.TopPages, err = crawldb.All(ctx, db, q, func(p *topPage) []any { return []any{&p.URL, &p.Title, &p.Inlinks, &p.Rank} })
	for i, p := range s.TopPages {
		s.TopPages[i].Width = width(p.Rank, s.TopPages[0].Rank)
	}
	return err
}

// Share is the page's part of all PageRank.
func (p topPage) Share() string { return fmt.Sprintf("%.2f%%", 100*p.Rank) }

// Name is the site's, in its own script.
func (s *site) Name() string { return decodedHost(s.Site()) }

// Complete reports whether the crawl left nothing out.
func (s *site) Complete() bool { return s.State() == crawldir.Complete }

// Progress is the verdict on the crawl, in a sentence.
func (s *site) Progress() string {
	progress, _, _ := strings.Cut(s.Verdict(), ", but ") // the headline has the rest
	if strings.HasPrefix(progress, "stopped") {
		return "The crawl has " + progress + "."
	}
	return "The crawl is " + progress + "."
}

// NextCommand takes the crawl further. The report goes to others, and so does not name the directory.
func (s *site) NextCommand() string {
	return strings.Replace(s.GoOn(), "-d "+cli.ShellWord(s.Path()), "-d DIR", 1)
}

// Ratio is the number of outbound references per internal URL.
func (s *site) Ratio() float64 { return summary.Ratio(s.Outbound.References, s.InternalURLs) }

// Date is the day on which the crawl started.
func (s *site) Date() string {
	if s.Started.IsZero() {
		return ""
	}
	return s.Started.UTC().Format("2 January 2006")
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

// Passed returns the checks that ran and found nothing.
func (s *site) Passed() []*audit.Result {
	return slices.DeleteFunc(slices.Clone(s.Audit.Results), func(r *audit.Result) bool { return r.Count > 0 || r.NotRun != "" })
}

// A skipped is the checks that could not run for one reason.
type skipped struct{ Reason, Titles string }

// NotRun returns the checks that could not run.
func (s *site) NotRun() (all []skipped) {
	for _, r := range s.Audit.Results {
		if i := slices.IndexFunc(all, func(k skipped) bool { return k.Reason == r.NotRun }); i >= 0 {
			all[i].Titles += " · " + r.Title
		} else if r.NotRun != "" {
			all = append(all, skipped{r.NotRun, r.Title})
		}
	}
	return all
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

// Tone is "good" only for a whole crawl without errors, warnings or losses.
func (s *site) Tone() string {
	switch {
	case s.Failure() != "" || s.Audit.Count(audit.Error) > 0 || s.Changes != nil && s.Changes.Alarming():
		return audit.Error
	case s.Audit.Count(audit.Warning) > 0 || s.Caveat() != "":
		return audit.Warning
	case !s.Complete():
		return "unknown"
	}
	return "good"
}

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
