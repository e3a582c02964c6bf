package htmlreport

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/graph"
	"pipecrawl/internal/store/crawldir"
)

// A comparison is the report on several crawls.
type comparison struct {
	Title, Date string // of the latest crawl
	started     time.Time
	Sites       []*comparedSite // those that could not be read first, then those with the most errors
	Omitted     int
	Map         *siteMap
	Shared      []sharedDomain
	Brief       bool // the sites' findings did not fit

	Count, Complete, Failed, WithErrors, NotGood int // sites
	Pages, Errors, Warnings                      int
}

type comparedSite struct {
	*site
	Report  string // the path to its own report, if it has one
	Nearest string
	Width   float64
	links   graph.Site
}

type sharedDomain struct {
	graph.Node
	Width float64
}

// excerptRoom is the most that one site's errors take, in bytes.
const excerptRoom = 12_000

func writeComparison(ctx context.Context, crawls []*report.Crawl, opts Options) ([]byte, error) {
	c, err := compare(ctx, crawls, opts)
	if err != nil {
		return nil, err
	}
	return c.render()
}

// render leaves out the findings first, and then sites, until the file fits.
func (c *comparison) render() ([]byte, error) {
	for {
		page, err := render("many.html", c)
		if err != nil || len(page) <= MaxSize {
			return page, err
		}
		if c.Brief {
			c.Sites = c.Sites[:len(c.Sites)*3/4]
		}
		c.Brief, c.Omitted = true, c.Count-len(c.Sites)
	}
}

func compare(ctx context.Context, crawls []*report.Crawl, opts Options) (*comparison, error) {
	c := &comparison{Title: opts.Title, Count: len(crawls)}
	for _, crawl := range crawls {
		m := &comparedSite{Report: ownReport(crawl, opts.Dir)}
		var err error
		m.site, err = readSite(ctx, crawl, func(s *site, db *crawldb.DB) (err error) {
			if m.links, _, err = db.Site(ctx, crawl, graph.LinksPerSite(len(crawls))); err != nil {
				return err
			}
			return s.readExcerpt(ctx, min(excerptRoom, MaxSize/2/len(crawls)))
		})
		if err != nil {
			return nil, err
		}
		c.add(m)
	}
	slices.SortStableFunc(c.Sites, func(a, b *comparedSite) int {
		return cmp.Or(min(len(b.Failure()), 1)-min(len(a.Failure()), 1), b.Audit.Count(audit.Error)-a.Audit.Count(audit.Error),
			b.Audit.Pages-a.Audit.Pages, cmp.Compare(a.Site(), b.Site()))
	})
	highest := slices.MaxFunc(c.Sites, func(a, b *comparedSite) int { return cmp.Compare(a.Ratio(), b.Ratio()) }).Ratio()
	for _, m := range c.Sites {
		m.Width = width(math.Log1p(m.Ratio()), math.Log1p(highest))
	}
	return c, c.findRelated()
}

// readExcerpt lists the first errors. Of other findings the comparison gives only the amounts.
func (s *site) readExcerpt(ctx context.Context, room int) error {
	var lists []cutList
	for _, f := range s.Findings {
		if f.Severity == audit.Error {
			lists = append(lists, cutList{f.Count, 1, func(room int) (int, error) { return f.fill(ctx, s.Audit, s.origin, room, 0) }})
		}
	}
	return fillLists(room, lists)
}

func (c *comparison) add(m *comparedSite) {
	c.Sites = append(c.Sites, m)
	if m.Started.After(c.started) {
		c.started, c.Date = m.Started, m.Date()
	}
	if m.Failure() != "" {
		m.Report = ""
	} else {
		c.Pages += m.Audit.Pages
		c.Errors += m.Audit.Count(audit.Error)
		c.Warnings += m.Audit.Count(audit.Warning)
	}
	if m.Complete() {
		c.Complete++
	}
	switch {
	case m.Failure() != "":
		c.Failed++
	case m.Audit.Count(audit.Error) > 0:
		c.WithErrors++
	case m.Tone() != "good":
		c.NotGood++
	}
}

// Tone is "good" only if that of every site is.
func (c *comparison) Tone() string {
	if c.Failed+c.WithErrors > 0 {
		return audit.Error
	} else if c.NotGood > 0 {
		return audit.Warning
	}
	return "good"
}

// Headline is the verdict on all the sites, in a sentence.
func (c *comparison) Headline() string {
	var parts []string
	if c.Failed > 0 {
		parts = append(parts, report.Count(c.Failed, "site(s) could not be read"))
	}
	if c.WithErrors > 0 {
		parts = append(parts, report.Count(c.WithErrors, "site(s) (has|have) errors"))
	}
	return cmp.Or(strings.Join(parts, ", and "), "No errors were found")
}

// ownReport returns a link from dir to a crawl's report, or "". A link that leaves dir could show a local path.
func ownReport(c *report.Crawl, dir string) string {
	path, _ := filepath.Abs(c.Path(crawldir.Report))
	from, _ := filepath.Abs(dir)
	relative, err := filepath.Rel(from, path)
	if _, missing := os.Stat(path); missing != nil || err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return "./" + (&url.URL{Path: relative}).EscapedPath()
}

// findRelated finds what the sites have in common.
func (c *comparison) findRelated() error {
	var sites []graph.Site
	for _, m := range c.Sites {
		sites = append(sites, m.links)
	}
	g := graph.New(sites)
	for _, n := range g.Nodes[g.Sites:] {
		if n.LinkedBy > 1 && len(c.Shared) < 15 {
			c.Shared = append(c.Shared, sharedDomain{n, width(float64(n.LinkedBy), float64(g.Sites))})
		}
	}
	e, err := g.Embed()
	if err != nil {
		return err
	}
	for _, m := range c.Sites {
		if nearest := e.Nearest(g.Find(m.Site()), 0); len(nearest) > 0 && nearest[0].Similarity >= graph.Related {
			m.Nearest = g.Nodes[nearest[0].Node].Site
		}
	}
	c.Map = drawMap(e)
	return nil
}

// Published returns the ratios of other sites, for scale.
func (c *comparison) Published() []labelledRatio { return published }
