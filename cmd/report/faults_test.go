package main

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

const nursery = "http://fernhill.example"

func TestFaults(t *testing.T) {
	t.Parallel()
	dir := crawl(t, "fernhill.example", testsite.Faults(), "--check-external")
	for name, test := range map[string]func(*testing.T, string){
		"counts agree":           countsAgree,
		"tables agree":           tablesAgree,
		"PageRank is gonum's":    pageRankIsGonums,
		"documented queries run": documentedQueriesRun,
		"opens in Chromium":      func(t *testing.T, dir string) { openInBrowser(t, filepath.Join(dir, "report.html")) },
	} {
		t.Run(name, func(t *testing.T) { test(t, dir) })
	}
}

func countsAgree(t *testing.T, dir string) {
	summary := summaryOf(t, dir)
	count := func(from string) string {
		return query(t, filepath.Join(dir, "crawl.db"), "SELECT count(*) FROM "+from)[0][0]
	}
	broken, _ := run(t, "report", "broken", dir)
	references := 0
	for _, row := range readCSV(t, dir, "external.csv") {
		pages, _ := strconv.Atoi(row[2])
		references += pages
	}

	for want, figures := range map[int][]any{
		testsite.FaultsInternalURLs: {
			strings.Count(read(t, dir, "urls.txt"), "\n"), summary["internal_urls"], count("pages WHERE status = 200"),
		},
		testsite.FaultsReferences: {
			references, summary["external_references"], count("external_links"), count("links WHERE external"),
		},
		testsite.FaultsDomains: {
			len(readCSV(t, dir, "domains.csv")), summary["external_domains"], count("external_domains"),
		},
		// One more is the sitemap's.
		testsite.FaultsBrokenLinks + testsite.FaultsBrokenOutbound + 1: {strings.Count(broken, "\n"), count("broken_links")},
		testsite.FaultsBrokenOutbound:                                  {strings.Count(broken, `"external":true`), summary["checked_dead"]},
		2 * testsite.FaultsInternalURLs:                                {count("external_links WHERE sitewide")},
	} {
		if slices.ContainsFunc(figures, func(figure any) bool { return fmt.Sprint(figure) != strconv.Itoa(want) }) {
			t.Errorf("figures %v should all be %d", figures, want)
		}
	}
}

func tablesAgree(t *testing.T, dir string) {
	db := filepath.Join(dir, "crawl.db")
	domains := query(t, db, "SELECT domain, refs, urls, pages FROM external_domains ORDER BY refs DESC, domain")
	if want := readCSV(t, dir, "domains.csv"); !reflect.DeepEqual(domains, want) {
		t.Errorf("the database has the domains %v, and the CSV %v", domains, want)
	}
	urls := query(t, db, "SELECT url, domain, count(*) FROM external_links GROUP BY url ORDER BY url")
	if want := readCSV(t, dir, "external.csv"); !slices.EqualFunc(urls, want, func(a, b []string) bool { return slices.Equal(a, b[:3]) }) {
		t.Errorf("the database has the URLs %v, and the CSV %v", urls, want)
	}
	alone := t.TempDir()
	succeed(t, "sitemap", "external", "--out", alone, dir)
	succeed(t, "report", "db", "--tables", "--out", filepath.Join(alone, "crawl.db"), dir)
	for _, name := range []string{"external.csv", "domains.csv", "external-sitemap.xml"} {
		if read(t, alone, name) != read(t, dir, name) {
			t.Errorf("sitemap external and report db --tables differ in %s", name)
		}
	}
	if got := query(t, db, "PRAGMA integrity_check"); got[0][0] != "ok" {
		t.Error(got)
	}
}

func pageRankIsGonums(t *testing.T, dir string) {
	db, g, ids := filepath.Join(dir, "crawl.db"), simple.NewDirectedGraph(), map[string]simple.Node{}
	pages := query(t, db, "SELECT url, pagerank FROM pages")
	for i, page := range pages {
		ids[page[0]] = simple.Node(i)
		g.AddNode(simple.Node(i))
	}
	for _, link := range query(t, db, "SELECT from_url, url FROM internal_links WHERE url <> from_url") {
		g.SetEdge(simple.Edge{F: ids[link[0]], T: ids[link[1]]})
	}
	for id, want := range network.PageRank(g, 0.85, 1e-12) {
		if got, _ := strconv.ParseFloat(pages[id][1], 64); math.Abs(got-want) > 1e-8 {
			t.Errorf("%s has rank %v, want %v", pages[id][0], got, want)
		}
	}
}

func documentedQueriesRun(t *testing.T, dir string) {
	block := regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindStringSubmatch(read(t, testbin.Root(), "docs", "reports.md"))[1]
	queries := strings.Split(strings.NewReplacer("https://example.com", nursery, "example.org", "flora.example").Replace(block), ";")
	if len(queries) != 10 {
		t.Errorf("the docs have %d queries, and promise ten", len(queries))
	}
	db, readsEveryLink := filepath.Join(dir, "crawl.db"), regexp.MustCompile(`SCAN [lstu]\b|AUTOMATIC`)
	for _, q := range queries {
		if len(query(t, db, q)) == 0 {
			t.Errorf("no rows from %s", q)
		}
		// The index of URLs within the domain is as long as the pages, and fine to read through.
		plan := strings.ReplaceAll(fmt.Sprint(query(t, db, "EXPLAIN QUERY PLAN "+q)), "SCAN u USING INDEX url_within_domain", "")
		if readsEveryLink.MatchString(plan) {
			t.Errorf("%s\nhas the plan %s", q, plan)
		}
	}
}
