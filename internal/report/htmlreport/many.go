package htmlreport

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/graph"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
)

// A comparison is the report on several crawls.
type comparison struct {
	Sites   []*member // those with the most broken links first
	Omitted int
	Map     *siteMap
	Shared  []sharedDomain
	Brief   bool // the sites' findings did not fit

	Count, Complete, InternalURLs, BrokenLinks, BrokenSites, References int
}

type member struct {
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

func compare(ctx context.Context, crawls []*report.Crawl, dir string) (*comparison, error) {
	c := &comparison{Count: len(crawls)}
	for _, crawl := range crawls {
		m := &member{Report: ownReport(crawl, dir)}
		var err error
		m.site, err = readSite(ctx, crawl, min(rowsInView, 2*mostRows/len(crawls)), func(_ *site, ctx context.Context, db *crawldb.DB) (err error) {
			m.links, _, err = db.Site(ctx, crawl, graph.LinksPerSite(len(crawls)))
			return err
		})
		if err != nil {
			return nil, err
		}
		c.add(m)
	}
	slices.SortStableFunc(c.Sites, func(a, b *member) int {
		return cmp.Or(b.BrokenLinks-a.BrokenLinks, b.InternalURLs-a.InternalURLs, cmp.Compare(a.Site(), b.Site()))
	})
	highest := slices.MaxFunc(c.Sites, func(a, b *member) int { return cmp.Compare(a.Ratio(), b.Ratio()) }).Ratio()
	for _, m := range c.Sites {
		m.Width = width(math.Log1p(m.Ratio()), math.Log1p(highest))
	}
	return c, c.relate()
}

func (c *comparison) add(m *member) {
	c.Sites = append(c.Sites, m)
	c.InternalURLs += m.InternalURLs
	c.BrokenLinks += m.BrokenLinks
	c.References += m.Outbound.References
	if m.Complete() {
		c.Complete++
	}
	if m.BrokenLinks > 0 {
		c.BrokenSites++
	}
}

// ownReport returns a relative link from dir to a crawl's report, or "".
func ownReport(c *report.Crawl, dir string) string {
	path, _ := filepath.Abs(c.Path(crawldir.Report))
	from, _ := filepath.Abs(dir)
	relative, err := filepath.Rel(from, path)
	if _, missing := os.Stat(path); missing != nil || err != nil {
		return ""
	}
	return "./" + (&url.URL{Path: relative}).EscapedPath()
}

// relate finds what the sites have in common.
func (c *comparison) relate() error {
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
func (c *comparison) Published() []yardstick { return published }

// shrink gives up the findings' rows first, then the findings, and then sites.
func (c *comparison) shrink() (shrunk bool) {
	for _, m := range c.Sites {
		shrunk = m.shrink() || shrunk
	}
	switch {
	case shrunk:
	case !c.Brief:
		c.Brief = true
	default:
		c.Sites = c.Sites[:len(c.Sites)*3/4]
		c.Omitted = c.Count - len(c.Sites)
	}
	return len(c.Sites) > 0
}
