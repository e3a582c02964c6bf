package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pipecrawl/internal/dev/testsite"
)

func urlset(locs ...string) string {
	return "<urlset><url><loc>" + strings.Join(locs, "</loc></url><url><loc>") + "</loc></url></urlset>"
}

// partedSite has a home page that links only to itself, and an index of sitemaps /map/N.xml
// that each list some pages. A request for which intercept returns true is answered by it.
func partedSite(t *testing.T, parts, each int, intercept func(http.ResponseWriter, *http.Request) bool) *testsite.Server {
	site, index := testsite.Pages{"/": testsite.Page("Home", "/")}, "<sitemapindex>"
	for part := range parts {
		var paths []string
		for n := range each {
			paths = append(paths, fmt.Sprintf("/p/%d-%d", part, n))
			site[paths[n]] = testsite.Page(paths[n])
		}
		site[fmt.Sprintf("/map/%d.xml", part)] = urlset(paths...)
		index += fmt.Sprintf("<sitemap><loc>/map/%d.xml</loc></sitemap>", part)
	}
	site["/sitemap.xml"] = index + "</sitemapindex>"
	return testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			site.ServeHTTP(w, r)
		}
	}))
}

func locsIn(t *testing.T, dir string) int { return strings.Count(read(t, dir, "sitemap.xml"), "<loc>") }

func TestUnreadSitemapIsNamedAndNotPublished(t *testing.T) {
	t.Parallel()
	var failures atomic.Int32
	server := partedSite(t, 3, 10, func(w http.ResponseWriter, r *http.Request) bool {
		fails := r.URL.Path == "/map/1.xml" && failures.Add(-1) >= 0
		if fails {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return fails
	})
	root := t.TempDir()
	failures.Store(1)
	dir := crawled(t, "--retries", "0", "--no-report", "--publish", root, server.URL)
	if locsIn(t, root) != 31 || read(t, dir, "sitemaps-unread.jsonl") != "" {
		t.Fatalf("after one failure %d of 31 pages are published", locsIn(t, root))
	}

	failures.Store(1000)
	dir = t.TempDir()
	crawl(t, dir, "--retries", "0", "--no-report", "--publish", root, server.URL).exits(1).
		says("/map/1.xml", "500", "not published", "10 of the 31 URLs")
	unread := records(t, dir, "sitemaps-unread.jsonl")
	if locsIn(t, root) != 31 || len(unread) != 1 || unread[0].Status != 500 || unread[0].From != server.URL+"/sitemap.xml" {
		t.Errorf("%d pages are published; unread: %+v", locsIn(t, root), unread)
	}
	empty := t.TempDir()
	if crawl(t, dir, "--publish", empty).exits(1).says("not published", "20 pages that no link"); exists(empty, "sitemap.xml") {
		t.Error("it is published where there was none")
	}
	root = empty
	if crawl(t, dir, "--force").exits(0); locsIn(t, root) != 21 {
		t.Errorf("--force publishes %d pages", locsIn(t, root))
	}
}

func TestPublishingAfterPagesFailed(t *testing.T) {
	t.Parallel()
	var status, failing atomic.Int32
	server := partedSite(t, 4, 10, func(w http.ResponseWriter, r *http.Request) bool {
		var part, n int32
		_, err := fmt.Sscanf(r.URL.Path, "/p/%d-%d", &part, &n)
		fails := err == nil && part == 2 && n < failing.Load()
		if fails {
			w.WriteHeader(int(status.Load()))
		}
		return fails
	})
	for _, c := range []struct{ status, failing, code, published int }{{500, 5, 0, 36}, {500, 6, 1, 41}, {403, 6, 1, 41}, {404, 6, 0, 35}} {
		root := t.TempDir()
		failing.Store(0)
		crawled(t, "--no-report", "--publish", root, server.URL)
		status.Store(int32(c.status))
		failing.Store(int32(c.failing))
		crawl(t, t.TempDir(), "--retries", "0", "--no-report", "--publish", root, server.URL).exits(c.code)
		if got := locsIn(t, root); got != c.published {
			t.Errorf("%+v: %d are published", c, got)
		}
	}
}

// untilDone runs the same command until the crawl has ended, and returns the last run and the number of runs.
func untilDone(t *testing.T, dir string, args ...string) (last *run, runs int) {
	t.Helper()
	for ; !exists(dir, "done"); runs++ {
		if last = crawl(t, dir, args...); runs == 300 || last.code() != 0 && last.code() != 75 {
			t.Fatalf("run %d: exit %d\n%s", runs, last.code(), &last.stderr)
		}
		time.Sleep(100 * time.Millisecond)
	}
	return last, runs
}

// One sitemap takes longer than a run may, so the run that asks for it must stop there, on any machine.
func TestSitemapsStopOnTimeAndGoOn(t *testing.T) {
	t.Parallel()
	const slow, maxTime = "/map/3.xml", 2 * time.Second
	server := partedSite(t, 8, 1, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == slow {
			time.Sleep(maxTime + time.Second)
		}
		return false
	})
	dir := t.TempDir()
	for runs := 0; server.Counts()[slow] == 0; runs++ {
		if runs == 100 {
			t.Fatalf("no run came to %s: %v", slow, server.Counts())
		}
		crawl(t, dir, "--no-report", "--max-time", maxTime.String(), server.URL).exits(75)
	}
	if log := server.Log(); position(dir).Step != "sitemaps" || log[len(log)-1].Target != slow {
		t.Errorf("the run stopped at %+v, after %s", position(dir), log[len(log)-1].Target)
	}
	crawl(t, dir).exits(0)
	if pages, orphans := locsIn(t, dir), len(records(t, dir, "sitemaps.jsonl")); pages != 9 || orphans != 8 {
		t.Errorf("%d pages, %d of them from sitemaps", pages, orphans)
	}
	for target, n := range server.Counts() {
		if strings.HasSuffix(target, ".xml") && n != 1 {
			t.Errorf("%s was requested %d times", target, n)
		}
	}
}

func TestSitemapThatAlwaysAsksForAPause(t *testing.T) {
	t.Parallel()
	server := partedSite(t, 3, 2, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/map/0.xml" {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return r.URL.Path == "/map/0.xml"
	})
	dir := t.TempDir()
	untilDone(t, dir, "--no-report", "--max-time", "1s", server.URL)
	if unread := read(t, dir, "sitemaps-unread.jsonl"); locsIn(t, dir) != 5 || !strings.Contains(unread, "/map/0.xml") {
		t.Errorf("%d pages; unread: %s", locsIn(t, dir), unread)
	}
}

func TestDeployDuringTheSitemapsLosesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		trigger string
		status  int
	}{{"/sitemap.xml", 404}, {"/map/1.xml", 404}, {"/sitemap.xml", 200}} {
		var deploying, over atomic.Bool
		server := partedSite(t, 3, 2, func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == c.trigger {
				deploying.Store(true)
			}
			down := deploying.Load() && !over.Load()
			if down {
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, "<!DOCTYPE html><p>Back soon")
			}
			return down
		})
		dir := t.TempDir()
		crawl(t, dir, "--no-report", "--max-time", "3s", server.URL).exits(75)
		over.Store(true)
		untilDone(t, dir, "--no-report", server.URL)
		if unread := read(t, dir, "sitemaps-unread.jsonl"); locsIn(t, dir) != 7 || unread != "" {
			t.Errorf("%+v: %d pages; unread: %s", c, locsIn(t, dir), unread)
		}
	}
}

func TestWhereSitemapsAreFound(t *testing.T) {
	t.Parallel()
	const translated = `<urlset xmlns:xhtml="http://www.w3.org/1999/xhtml"><url><loc>/</loc>` +
		`<xhtml:link rel="alternate" hreflang="de" href="/docs/hidden"/></url></urlset>`
	hidden := urlset("/docs/hidden")
	for name, c := range map[string]struct {
		start, home string
		files       testsite.Pages
	}{
		"the start URL":        {start: "/pages.xml", files: testsite.Pages{"/pages.xml": hidden}},
		"beside the start URL": {start: "/docs/", files: testsite.Pages{"/docs/sitemap.xml": hidden}},
		"rel=sitemap":          {home: `<link rel=sitemap href=/all.xml>`, files: testsite.Pages{"/all.xml": hidden}},
		"a link": {home: `<a href=/sitemap_index.xml>Sitemap</a>`, files: testsite.Pages{
			"/sitemap_index.xml": "<sitemapindex><sitemap><loc>/a.xml</loc></sitemap></sitemapindex>", "/a.xml": hidden}},
		"a child in a urlset":        {files: testsite.Pages{"/sitemap.xml": urlset("/", "/post-sitemap.xml"), "/post-sitemap.xml": hidden}},
		"a child of any name":        {files: testsite.Pages{"/sitemap.xml": urlset("/", "/posts.xml"), "/posts.xml": hidden}},
		"a translation in a sitemap": {files: testsite.Pages{"/sitemap.xml": translated}},
	} {
		pages := testsite.Pages{"/": testsite.Page("Home") + c.home, "/docs/": testsite.Page("Docs"), "/docs/hidden": testsite.Page("Hidden")}
		server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if text, found := c.files[r.URL.Path]; found {
				w.Header().Set("Content-Type", "application/xml")
				_, _ = io.WriteString(w, text)
			} else {
				pages.ServeHTTP(w, r)
			}
		}))
		dir := crawled(t, "--no-report", server.URL+c.start)
		if sitemap := read(t, dir, "sitemap.xml"); !strings.Contains(sitemap, "/docs/hidden<") || read(t, dir, "sitemaps-unread.jsonl") != "" {
			t.Errorf("%s:\n%s%s", name, sitemap, read(t, dir, "sitemaps-unread.jsonl"))
		}
	}
}
