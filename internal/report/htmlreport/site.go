package htmlreport

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/summary"
	"pipecrawl/internal/store/crawldir"
)

// A site is what the report says of one crawl.
type site struct {
	*summary.Summary
	origin
	Audit       *audit.Audit
	Findings    []*finding // worst first
	BrokenLinks int
	Outbound    outbound

	// Only in a report of its own.
	Title               string
	Charts, RoundCharts []chart
	TopPages            []topPage
	Table               urlTable
	Sections            []section
	SectionCount        int
	Visitors            *visitors // nil without logs
}

type topPage struct {
	URL, Title  string
	Inlinks     int
	Rank, Width float64
}

// readSite reads what every report says of a crawl, and then calls more with the open database.
func readSite(ctx context.Context, c *report.Crawl, more func(*site, *crawldb.DB) error) (s *site, err error) {
	s = &site{origin: origin(weburl.Origin(c.Start))}
	if s.Summary, err = summary.Brief(c); err != nil {
		return nil, err
	}
	if err := s.ReadChanges(); err != nil {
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
		s.orderFindings(func(f *finding) float64 { return float64(f.Pages) })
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
	viewsWeight = 8
	longestFile = 1_900_000 // Chromium opens no URL of 2 MiB
)

func (s *site) readDetails(ctx context.Context, db *crawldb.DB, room int) error {
	lists := []cutList{{s.Table.Of / 2, tableWeight, func(room int) (int, error) { return s.Table.fill(ctx, db, s.origin, room) }},
		{s.Table.Of * 4, viewsWeight, func(room int) (int, error) { return s.fillViews(ctx, db, room) }}}
	for _, f := range s.Findings {
		if err := f.findWorstPage(ctx, db); err != nil {
			return err
		}
		lists = append(lists, cutList{f.Count, weights[f.Severity], func(room int) (int, error) {
			return f.fill(ctx, s.Audit, s.origin, room/2, min(room/2, longestFile))
		}})
	}
	for _, read := range []func(context.Context, *crawldb.DB) error{s.readSections, s.readCharts, s.readTopPages, s.Outbound.readLists} {
		if err := read(ctx, db); err != nil {
			return err
		}
	}
	if err := errors.Join(s.readRounds(), s.readVisitors()); err != nil {
		return err
	}
	// What is there besides the lists is measured, since a site's text may make it long.
	rest, err := render("site.html", s)
	if err != nil {
		return err
	}
	return fillLists(room-len(rest), lists)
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

// Name is the site's, with Punycode decoded.
func (s *site) Name() string { return decodedHost(s.Site()) }

// Ratio is the number of outbound references per internal URL.
func (s *site) Ratio() float64 { return summary.Ratio(s.Outbound.References, s.InternalURLs) }

// Date is the day on which the crawl started.
func (s *site) Date() string {
	if s.Started.IsZero() {
		return ""
	}
	return s.Started.UTC().Format("2 January 2006")
}

// ChecksOutbound reports whether the outbound links were requested.
func (s *site) ChecksOutbound() bool { return s.Position.Outbound == crawldir.OutboundChecked }

// IsCompared reports whether crawl-many has this crawl, and so a report on all its sites in the folder above.
func (s *site) IsCompared() bool { return crawldir.Stored(s.Path("..", crawldir.ManyWork)) != "" }

// FileName starts the name of each download.
func (s *site) FileName() string { return strings.ReplaceAll(s.Site(), ":", "-") }

// Passed returns the checks that ran and found nothing.
func (s *site) Passed() []*audit.Result {
	return slices.DeleteFunc(slices.Clone(s.Audit.Results), func(r *audit.Result) bool { return r.Count > 0 || r.NotRun != "" })
}
