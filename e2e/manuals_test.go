package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func TestDebianManuals(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "nginx", "xmllint")
	for _, manual := range []struct {
		name, root string
		pages      int
	}{
		{"python3.11-doc", "/usr/share/doc/python3.11/html", 526},
		{"postgresql-doc-15", "/usr/share/doc/postgresql-doc-15/html", 1169},
		{"sqlite3-doc", "/usr/share/doc/sqlite3", 757},
	} {
		t.Run(manual.name, func(t *testing.T) {
			if !exists(manual.root, "index.html") {
				testbin.Lack(t, "Debian's %s", manual.name)
			}
			nginx, err := testsite.StartNginx(t.TempDir(), manual.root, "")
			must(t, err)
			defer nginx.Close()
			dir := crawled(t, nginx.URL+"/index.html")

			answers, err := nginx.Answers()
			must(t, err)
			requests := map[string]int{"/index.html": -1} // the probe
			for _, answer := range answers {
				requests[answer.Target]++
			}
			// Beside the pages come robots.txt, the probe, /sitemap.xml, a second look at each dead link, the made-up URLs and the controls.
			n, dead := len(records(t, dir, "levels/*/pages.jsonl"))+3, len(records(t, dir, "levels/*/deferred.jsonl"))
			n += len(records(t, dir, "made-up.jsonl")) + len(records(t, dir, "not-found.jsonl"))
			if 100*(len(answers)-dead) > 102*n {
				t.Errorf("%d requests, want at most %d and 2%% more than %d", len(answers), dead, n)
			}
			depths, html := leastDepths(records(t, dir, "levels/*/links.jsonl"), nginx.URL+"/index.html"), 0
			for _, page := range records(t, dir, "levels/*/pages.jsonl") {
				if n := requests[strings.TrimPrefix(page.URL, nginx.URL)]; n == 0 || page.Depth != depths[page.URL] {
					t.Errorf("%s: %d requests and depth %d, want some and %d", page.URL, n, page.Depth, depths[page.URL])
				}
				if delete(depths, page.URL); page.OK() && page.HTML() {
					html++
				}
			}
			t.Logf("%d HTML pages in %d requests", html, len(answers))
			if html < manual.pages || len(depths) > 0 {
				t.Errorf("%d HTML pages, want at least %d; not crawled: %v", html, manual.pages, depths)
			}
			schema := testbin.Shared(t, "sitemaps-xsd/sitemap.xsd")
			start(t, "xmllint", "--noout", "--nonet", "--schema", schema, filepath.Join(dir, "sitemap.xml")).exits(0)
		})
	}
}

func leastDepths(links []record.Record, root string) map[string]int {
	targets := map[string][]string{}
	for _, link := range links {
		if link.Followed() {
			targets[link.From] = append(targets[link.From], link.URL)
		}
	}
	depths := map[string]int{root: 0}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		for _, to := range targets[queue[0]] {
			if _, seen := depths[to]; !seen {
				depths[to] = depths[queue[0]] + 1
				queue = append(queue, to)
			}
		}
	}
	return depths
}
