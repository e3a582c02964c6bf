package htmlreport

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/graph"
	"pipecrawl/internal/store/crawldir"
)

// wordyCrawl writes a crawl of 300 pages with 1,800 broken links, whose URLs are long and swell when escaped.
func wordyCrawl(t *testing.T) *report.Crawl {
	url := func(n int) string { return fmt.Sprintf("http://a.test/%d?%s", n, strings.Repeat("&", 1500)) }
	var pages, links []byte
	for n := range 300 {
		pages = (&record.Record{URL: url(n), Depth: 9, Status: 200, Type: "text/html", Title: strings.Repeat("<", 900), Links: 6, Counted: true}).Append(pages)
		for i := range 6 {
			links = (&record.Record{URL: url(1000 + 6*n + i), From: url(n), Kind: record.KindA}).Append(links)
			pages = (&record.Record{URL: url(1000 + 6*n + i), Status: 404}).Append(pages)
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
	if err := Write(t.Context(), &page, []*report.Crawl{wordyCrawl(t)}, Options{}); err != nil {
		t.Fatal(err)
	}
	if page.Len() > MaxSize || page.Len() < MaxSize/2 {
		t.Errorf("the report has %d bytes", page.Len())
	}
	for _, want := range []string{"1,800 links to 1,800 dead URLs", "of 1,800 findings. <span class=\"command\"><code>pipecrawl report audit --check broken-link --format csv DIR", "the table is cut to the"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the report does not say %q", want)
		}
	}
}

func TestManySitesAreCutToFit(t *testing.T) {
	c, err := compare(t.Context(), []*report.Crawl{wordyCrawl(t)}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	c.Count, c.Sites[0].Report = 1000, strings.Repeat("deep/", 1200)
	c.Sites, c.Brief = slices.Repeat(c.Sites, c.Count), true
	page, err := c.render()
	if err != nil {
		t.Fatal(err)
	}
	if len(page) > MaxSize || c.Omitted == 0 || !strings.Contains(string(page), "The other "+report.Count(c.Omitted, "site(s)")) {
		t.Errorf("the report has %d bytes, and should say that it omits %d sites", len(page), c.Omitted)
	}
}

func TestURLsAreShownDecoded(t *testing.T) {
	for url, want := range map[string]string{
		"http://a.test/%E6%97%A5%E6%9C%AC/caf%c3%a9?q=%D0%B0": "/日本/café?q=а",
		"http://a.test/a%20b%2Fc%25%0A%1B":                    "/a%20b%2Fc%25%0A%1B",
		"http://a.test/%C3%A9%E2%80%AEgpj%C2%9B%E2%80%8B%E9":  "/é%E2%80%AEgpj%C2%9B%E2%80%8B%E9",
		"http://xn--bcher-kva.test/xn--bcher-kva":             "http://bücher.test/xn--bcher-kva",
		"http://[\x1b\u202e/":                                 `http://[\u001B\u202E/`,
	} {
		if got := clip(origin("http://a.test").short(url)); got != want {
			t.Errorf("%q is shown as %q, want %q", url, got, want)
		}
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
