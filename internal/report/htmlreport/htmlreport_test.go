package htmlreport

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/graph"
	"pipecrawl/internal/record"
	"pipecrawl/internal/report"
)

// wordyCrawl writes a crawl of 300 pages with 900 broken links, whose URLs are long and swell when escaped.
func wordyCrawl(t *testing.T) *report.Crawl {
	url := func(n int) string { return fmt.Sprintf("http://a.test/%d?%s", n, strings.Repeat("&", 1500)) }
	var pages, links []byte
	for n := range 300 {
		pages = (&record.Record{URL: url(n), Depth: 9, Status: 200, Type: "text/html", Title: strings.Repeat("<", 900), Links: 3, Counted: true}).Append(pages)
		for i := range 3 {
			links = (&record.Record{URL: url(1000 + 3*n + i), From: url(n), Kind: record.KindA}).Append(links)
			pages = (&record.Record{URL: url(1000 + 3*n + i), Status: 404}).Append(pages)
		}
	}
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	dir, lock, err := crawldir.Claim(t.TempDir())
	check(err)
	check(lock.Close())
	check(os.MkdirAll(filepath.Dir(dir.Level(0, crawldir.Pages)), 0o777))
	check(os.WriteFile(dir.Level(0, crawldir.Pages), pages, 0o666))
	check(os.WriteFile(dir.Level(0, crawldir.Links), links, 0o666))
	check(dir.SetPosition(crawldir.Position{Levels: 1, Outcome: crawldir.Complete, Sites: []string{url(0)}}))
	crawls, err := report.Open(string(dir))
	check(err)
	return crawls[0]
}

func TestLongListsAreCutToFit(t *testing.T) {
	var page bytes.Buffer
	if err := Write(t.Context(), &page, []*report.Crawl{wordyCrawl(t)}, "."); err != nil {
		t.Fatal(err)
	}
	if page.Len() > MaxSize || page.Len() < MaxSize/4 {
		t.Errorf("the report has %d bytes", page.Len())
	}
	for _, want := range []string{"900 links to 900 dead URLs", "The query for the other "} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the report does not say %q", want)
		}
	}
}

func TestManySitesAreCutToFit(t *testing.T) {
	c, err := compare(t.Context(), []*report.Crawl{wordyCrawl(t)}, ".")
	if err != nil {
		t.Fatal(err)
	}
	c.Count, c.Sites[0].Report = 1000, strings.Repeat("deep/", 500)
	c.Sites = slices.Repeat(c.Sites, c.Count)
	var page bytes.Buffer
	if err := render(&page, "many.html", c); err != nil {
		t.Fatal(err)
	}
	if page.Len() > MaxSize || c.Omitted == 0 || !strings.Contains(page.String(), "the other "+report.Count(c.Omitted, "site(s)")) {
		t.Errorf("the report has %d bytes, and should say that it omits %d sites", page.Len(), c.Omitted)
	}
}

func TestLabelsOfACrowdedMapDoNotTouch(t *testing.T) {
	var sites []graph.Site
	for n := range 200 {
		name := fmt.Sprintf("the-rather-long-name-of-site-%d.test", n)
		sites = append(sites, graph.Site{Site: name, Domain: name, Links: []graph.Link{{Domain: fmt.Sprint(n%2, ".test"), References: 9}}})
	}
	e, err := graph.New(sites).Embed()
	if err != nil {
		t.Fatal(err)
	}
	m := drawMap(e)
	if m.Sites != mostSites {
		t.Errorf("the map has %d sites", m.Sites)
	}
	for i, k := range m.Marks {
		if !m.holds(&k) || slices.ContainsFunc(m.Marks[:i], k.touches) {
			t.Errorf("%s at %v is off the map, or on another label", k.Name, k.Vec)
		}
	}
}
