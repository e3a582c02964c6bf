package e2e_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

const forever = 1 << 30

// findings are what a crawl says of its site, whichever level a URL was fetched in.
func findings(t *testing.T, dir string) map[string]string {
	t.Helper()
	var pages []string
	for _, p := range records(t, dir, "levels/*/pages.jsonl") {
		pages = append(pages, fmt.Sprintln(p.URL, p.Status, p.Error, p.Location, p.Hash))
	}
	slices.Sort(pages)
	return map[string]string{
		"done": strings.Fields(read(t, dir, "done"))[0], "pages": strings.Join(pages, ""),
		"urls.txt": read(t, dir, "urls.txt"), "sitemap.xml": read(t, dir, "sitemap.xml"),
	}
}

func sameFindings(t *testing.T, dir, undisturbed string) {
	t.Helper()
	got := findings(t, dir)
	for name, want := range findings(t, undisturbed) {
		if got[name] == want {
			continue
		}
		wanted := strings.Split(want, "\n")
		extra := slices.DeleteFunc(strings.Split(got[name], "\n"), func(line string) bool { return slices.Contains(wanted, line) })
		t.Errorf("%s has %d lines, want %d; not wanted: %.600q", name, strings.Count(got[name], "\n"), len(wanted)-1, strings.Join(extra, "; "))
	}
}

// Package fetch takes every kind of outage through thousands of schedules, on a fake clock. These tests add the script.
func TestAHostThatTurnsBadIsPending(t *testing.T) {
	t.Parallel()
	for name, says := range map[string]string{"403": "firewall", "maintenance": "one page", "502": "502", "aws": "test for humans"} {
		t.Run(name, func(t *testing.T) {
			site := &testsite.Outage{Site: testsite.NewMaze(100, 21)}
			server, dir, public := testsite.Serve(t, site), t.TempDir(), t.TempDir()
			args := []string{"--no-report", "--publish", public, server.URL}
			site.Plan(testsite.Outages[name], 62, forever)
			untilDown(t, dir, args...).says(says)
			before := server.Requests()
			untilDown(t, dir, args...).says(says)
			if n := server.Requests() - before; n > 3 || exists(public, "sitemap.xml") {
				t.Errorf("%d requests in the second run; published: %v", n, exists(public, "sitemap.xml"))
			}
			site.End()
			crawl(t, dir, args...).exits(0)
			sameFindings(t, dir, crawled(t, "--no-report", server.URL))
		})
	}
}

// untilDown takes steps, which wait for no host, until one finds the site down.
func untilDown(t *testing.T, dir string, args ...string) *run {
	t.Helper()
	for {
		r := crawl(t, dir, append([]string{"--step"}, args...)...).exits(0)
		if strings.Contains(r.stderr.String(), "failing as a whole") {
			return r
		} else if exists(dir, "done") {
			t.Fatalf("the crawl has ended: %s%s", &r.stdout, &r.stderr)
		}
	}
}

func TestAShortOutageIsWaitedOut(t *testing.T) {
	t.Parallel()
	site := &testsite.Outage{Site: testsite.NewMaze(100, 21)}
	server := testsite.Serve(t, site)
	calm := crawled(t, "--no-report", server.URL)
	site.Plan(testsite.Outages["502"], 30, 24)
	dir := crawled(t, "--no-report", server.URL)
	sameFindings(t, dir, calm)
	site.Plan(testsite.Outages["404"], 0, 3) // from the start URL on
	crawl(t, dir, "--again").exits(0)
	sameFindings(t, dir, calm)
}

// With one URL a level, no run of like answers can gather.
func TestAnOutageOnALevelOfOneURLIsPending(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"502", "404", "maintenance", "redirect", "cloudflare"} {
		t.Run(name, func(t *testing.T) {
			site := &testsite.Outage{Site: testsite.Chain(6)}
			server, dir := testsite.Serve(t, site), t.TempDir()
			site.Plan(testsite.Outages[name], 4, forever)
			untilDown(t, dir, "--no-report", server.URL)
			site.End()
			crawl(t, dir).exits(0)
			if urls := read(t, dir, "urls.txt"); strings.Count(urls, "\n") != 6 {
				t.Errorf("urls.txt:\n%s", urls)
			}
		})
	}
}

// The start page itself is then the maintenance page, so only the last round's pages show that it is one.
func TestARoundThatBeginsInMaintenanceIsPending(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"maintenance", "maintenance-nav"} {
		site := &testsite.Outage{Site: testsite.NewMaze(20, 22)}
		dir := crawled(t, "--no-report", testsite.Serve(t, site).URL)
		site.Plan(testsite.Outages[name], 0, forever)
		untilDown(t, dir, "--again")
	}
}

func TestSectionsThatAreAlwaysBadStopNothing(t *testing.T) {
	t.Parallel()
	var hrefs []string
	mux := http.NewServeMux()
	for _, name := range []string{"403", "404", "redirect", "maintenance", "cloudflare"} {
		mux.Handle("/"+name+"/", testsite.Outages[name])
		for i := range 60 {
			hrefs = append(hrefs, fmt.Sprintf("/%s/%d", name, i), fmt.Sprintf("/%s-pages/%d", name, i), fmt.Sprintf("/%s-pages/%d/more", name, i))
		}
	}
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { testsite.WritePage(w, "Home", hrefs...) })
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { testsite.WritePage(w, r.URL.Path, "/") })
	server := testsite.Serve(t, mux)
	dir := crawled(t, "--no-report", "--no-sitemaps", server.URL)
	if pages, extra := len(records(t, dir, "levels/*/pages.jsonl")), repeats(server, 0); pages != len(hrefs)+2 || extra > 5*60+pages/50 {
		t.Errorf("%d records of %d, and %d repeated requests", pages, len(hrefs)+2, extra)
	}
}

// Each site is crawled twice, and changes in between.
func TestSitesOfLikePagesAreNotDown(t *testing.T) {
	t.Parallel()
	var hrefs []string
	for i := range 30 {
		hrefs = append(hrefs, fmt.Sprint("/p/", i))
	}
	for name, site := range map[string]func(path, version string) string{
		"one shell":      func(_, version string) string { return testsite.Page(version, hrefs...) },
		"relative links": func(_, version string) string { return testsite.Page(version, "a/", "b/") },
		"numbers differ": func(path, version string) string {
			return testsite.Page(version, fmt.Sprint("/day/", len(path), "1"), fmt.Sprint("/day/", len(path), "22"))
		},
		"a shell behind the home page": func(path, version string) string {
			if path == "/" {
				return testsite.Page("Home "+version, hrefs...)
			}
			return testsite.Page(version)
		},
		"one page beside a shell": func(path, version string) string {
			if path == "/p/8" {
				return testsite.Page("About", hrefs...)
			}
			return testsite.Page(version, hrefs...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var deployed atomic.Bool
			server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = fmt.Fprint(w, site(r.URL.Path, fmt.Sprint(deployed.Load())))
			}))
			dir := crawled(t, "--no-report", "--max-depth", "4", server.URL)
			deployed.Store(true)
			crawl(t, dir, "--again").exits(0)
		})
	}
}

func TestAURLThatFailsForAWhileGetsASecondChance(t *testing.T) {
	t.Parallel()
	chain := testsite.Chain(5)
	chain["/"], chain["/flaky"], chain["/behind"] = testsite.Page("Start", "/page/1", "/flaky", "/broken"), testsite.Page("Flaky", "/behind"), testsite.Page("Behind", "/")
	var fixed atomic.Bool
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fixed.CompareAndSwap(false, r.URL.Path == "/page/4")
		if r.URL.Path == "/broken" || r.URL.Path == "/flaky" && !fixed.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		chain.ServeHTTP(w, r)
	}))
	var got []string
	for _, p := range records(t, crawled(t, "--no-report", server.URL), "levels/*/pages.jsonl") {
		if !strings.Contains(p.URL, "/page/") {
			got = append(got, fmt.Sprint(strings.TrimPrefix(p.URL, server.URL), " ", p.Depth, p.Status))
		}
	}
	slices.Sort(got)
	if want := []string{"/ 0 200", "/behind 2 200", "/broken 1 500", "/flaky 1 200"}; !slices.Equal(got, want) || server.Counts()["/broken"] != 4 {
		t.Errorf("got %q after %d requests for /broken, want %q after 4", got, server.Counts()["/broken"], want)
	}
}

// Each run has time for one request, and so never for a dead link and its check together.
func TestShortRunsGetThroughDeadLinks(t *testing.T) {
	t.Parallel()
	server, dir := testsite.Serve(t, testsite.Pages{"/": testsite.Page("Home", "/a", "/b", "/c")}), t.TempDir()
	crawl(t, dir, "--step", "--no-report", "--no-sitemaps", server.URL).exits(0)
	for runs := 0; !exists(dir, "done"); runs++ {
		if crawl(t, dir, "--step", "--delay", "600ms", "--max-time", "500ms").exits(0); runs > 100 {
			t.Fatalf("no end after %v", server.Counts())
		}
		time.Sleep(500 * time.Millisecond)
	}
	if pages := records(t, dir, filepath.Join("levels", "*", "pages.jsonl")); len(pages) != 4 {
		t.Errorf("%d records", len(pages))
	}
}

// outboundResults counts the outbound check's records by status and error.
func outboundResults(t *testing.T, dir string) map[string]int {
	results := map[string]int{}
	for _, p := range records(t, dir, "outbound/pages.jsonl") {
		results[strings.TrimSpace(fmt.Sprint(p.Status, " ", p.Error))]++
	}
	return results
}

// linkingTo serves a page with so many links to another site. It is named localhost, since links to the same address are the site's own.
func linkingTo(t *testing.T, other *testsite.Server, links int) *testsite.Server {
	var hrefs []string
	for i := range links {
		hrefs = append(hrefs, fmt.Sprintf("%s/%d", strings.Replace(other.URL, "127.0.0.1", "localhost", 1), i))
	}
	return testsite.Serve(t, testsite.Pages{"/": testsite.Page("Links", hrefs...)})
}

// The host is away from its 100th request until the crawl turns to the links that it deferred.
func TestAnOutboundHostThatIsAwayIsAskedAgain(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"reset", "502"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests, failed atomic.Int64
			dir := t.TempDir()
			other := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if requests.Add(1) >= 100 && position(dir).Outbound == "pending" {
					failed.Add(1)
					testsite.Outages[name](w, r)
				}
			}))
			crawl(t, dir, "--no-report", "--check-external", linkingTo(t, other, 2000).URL).exits(0)
			if got := outboundResults(t, dir); got["200"] != 2000 || failed.Load() == 0 || other.Requests() > 2100 {
				t.Errorf("%v after %d requests, of which %d failed", got, other.Requests(), failed.Load())
			}
		})
	}
}

func TestOneShortPageWithoutLinksIsNoAllClear(t *testing.T) {
	t.Parallel()
	server, dir := testsite.Serve(t, testsite.Pages{"/": testsite.Page("Back soon")}), t.TempDir()
	crawl(t, dir, server.URL).exits(0).says("complete, but the only page is short")
	start(t, filepath.Join(testbin.Dir(t), "report"), "audit", dir).exits(1).says("nothing was checked")
}
