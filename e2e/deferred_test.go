package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// flakySite has /flaky answer 500 until /c has been requested, two levels further down, and /broken always.
func flakySite(t *testing.T) *testsite.Server {
	site := testsite.Pages{
		"/": testsite.Page("Home", "/a", "/broken", "/flaky"), "/a": testsite.Page("A", "/b"), "/b": testsite.Page("B", "/c"),
		"/c": testsite.Page("C", "/d"), "/d": testsite.Page("D"), "/flaky": testsite.Page("Flaky", "/behind"), "/behind": testsite.Page("Behind"),
	}
	var fixed atomic.Bool
	return testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/c" {
			fixed.Store(true)
		}
		if r.URL.Path == "/broken" || r.URL.Path == "/flaky" && !fixed.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		site.ServeHTTP(w, r)
	}))
}

// recordedOnce returns a crawl's pages by their path.
func recordedOnce(t *testing.T, dir string, server *testsite.Server) map[string]record.Record {
	t.Helper()
	pages := map[string]record.Record{}
	for _, page := range records(t, dir, "levels/*/pages.jsonl*") {
		path := strings.TrimPrefix(page.URL, server.URL)
		if _, twice := pages[path]; twice {
			t.Errorf("%s has two records", path)
		}
		pages[path] = page
	}
	return pages
}

func TestDeferredURLsAreJudgedLast(t *testing.T) {
	t.Parallel()
	server := flakySite(t)
	pages := recordedOnce(t, crawled(t, "--retries", "1", "--compress", "--max-depth", "4", server.URL), server)
	flaky, behind := pages["/flaky"], pages["/behind"]
	if len(pages) != 8 || flaky.Status != 200 || flaky.Depth != 1 || behind.Depth != 2 || behind.Orphan || pages["/broken"].Status != 500 {
		t.Errorf("got %+v", pages)
	}
}

func TestDeferredURLsCountOnceForMaxPages(t *testing.T) {
	t.Parallel()
	server, dir := flakySite(t), t.TempDir()
	crawl(t, dir, "--retries", "1", "--max-pages", "6", server.URL).exits(0)
	if pages := recordedOnce(t, dir, server); len(pages) != 6 || pages["/flaky"].Status != 200 || !strings.HasPrefix(read(t, dir, "done"), "max-pages") {
		t.Errorf("got %+v", pages)
	}
	crawl(t, dir, "--max-pages", "0").exits(0)
	if pages := recordedOnce(t, dir, server); len(pages) != 8 {
		t.Errorf("without the limit, got %+v", pages)
	}
}

func TestImpossibleURLIsAskedAgainAfterAFailure(t *testing.T) {
	t.Parallel()
	var asked atomic.Int64
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/":
			testsite.WritePage(w, "Home", "/tpyo")
		case strings.Contains(r.URL.Path, "no-such-page") && asked.Add(1) == 1:
			w.WriteHeader(http.StatusBadGateway)
		default:
			testsite.WritePage(w, "Page not found")
		}
	}))
	if left := read(t, crawled(t, "--no-report", server.URL), "left-out.csv"); !strings.Contains(left, "/tpyo,soft-404") {
		t.Errorf("after %d requests, left-out.csv is\n%s", asked.Load(), left)
	}
}

func TestDamagedDirectoryIsRefusedByName(t *testing.T) {
	t.Parallel()
	server, half := flakySite(t), t.TempDir()
	for range 3 {
		crawl(t, half, "--step", "--retries", "1", server.URL).exits(0)
	}
	for _, lost := range []string{"seen", "seen/manifest", "levels/00001", "levels/00000/links.jsonl", "levels/00002/pages.jsonl",
		"levels/00003/frontier.jsonl", "levels/00001/deferred.jsonl", "position", "options/saved.json"} {
		dir := filepath.Join(t.TempDir(), "crawl")
		must(t, os.CopyFS(dir, os.DirFS(half)))
		must(t, os.RemoveAll(filepath.Join(dir, lost)))
		before, files := server.Requests(), diskUse(t, dir)
		name := strings.NewReplacer("seen/manifest", "seen", "00001/deferred", "*/deferred").Replace(lost)
		crawl(t, dir, server.URL).exits(1).says(filepath.Join(dir, name), "start anew")
		if server.Requests() != before || diskUse(t, dir) != files {
			t.Errorf("without %s, the crawl requested or wrote something", lost)
		}
		if lost == "levels/00001" {
			start(t, filepath.Join(testbin.Dir(t), "report"), "broken", dir).exits(1).says(lost)
			crawl(t, dir, "--fresh", "--max-pages", "1").exits(0)
		}
	}
}

func TestFileThatIsCutShortIsRefusedByName(t *testing.T) {
	t.Parallel()
	server, dir := testsite.Serve(t, testsite.NewMaze(30, 25)), t.TempDir()
	for range 2 {
		crawl(t, dir, "--step", server.URL).exits(0)
	}
	for _, name := range []string{"levels/00001/pages.jsonl", "levels/00000/links.jsonl", "levels/00002/frontier.jsonl"} {
		whole := read(t, dir, name)
		_, rest, _ := strings.Cut(whole, "\n")
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(rest), 0o666))
		crawl(t, dir).exits(1).says(name + " has lost")
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(whole), 0o666))
	}
	crawl(t, dir, "--no-report").exits(0).says("complete")
}

func TestReportsBesideARunningCrawl(t *testing.T) {
	t.Parallel()
	server, report := testsite.Serve(t, testsite.NewMaze(80, 21)), filepath.Join(testbin.Dir(t), "report")
	dir := crawled(t, "--compress", server.URL)
	for range 3 {
		r := crawl(t, dir, "--fresh")
		for n := 0; r.running(); n++ {
			beside := start(t, report, []string{"db", "html", "db", "summary"}[n%4], dir)
			if beside.code() == 1 && !strings.Contains(beside.stderr.String(), "a new round has started") {
				t.Errorf("%v: %s", beside.Args, &beside.stderr)
			}
		}
		r.exits(0)
	}
}

func TestOwnOutputsComeBeforeTheOutboundCheck(t *testing.T) {
	t.Parallel()
	t.Run("by default", func(t *testing.T) { outputsDuringTheCheck(t, false) })
	t.Run("with a time limit", func(t *testing.T) { outputsDuringTheCheck(t, true, "--max-time", "1h") })
}

func outputsDuringTheCheck(t *testing.T, withReport bool, options ...string) {
	gate := make(chan struct{})
	other := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-gate:
		case <-r.Context().Done():
		}
		http.NotFound(w, r)
	}))
	link := strings.Replace(other.URL, "127.0.0.1", "localhost", 1) + "/gone"
	server, dir, root := testsite.Serve(t, testsite.Pages{"/": testsite.Page("Home", link)}), t.TempDir(), t.TempDir()
	r := crawl(t, dir, append(options, "--check-external", "--publish", root, server.URL)...).until(other, 1)
	if !exists(dir, "urls.txt") || exists(dir, "report.html") != withReport || !exists(root, "sitemap.xml") || exists(dir, "done") {
		t.Errorf("during the outbound check there are %v and %v", glob(t, dir, "*"), glob(t, root, "*"))
	}
	close(gate)
	if r.exits(0); !strings.Contains(read(t, dir, "report.html"), link) {
		t.Errorf("the report lacks %s", link)
	}
	report(t, "broken", dir).exits(4).says(link)
}

func TestStartPageThatRefreshesToAnotherSite(t *testing.T) {
	t.Parallel()
	site := testsite.Serve(t, testsite.Chain(3))
	moved := testsite.Serve(t, http.RedirectHandler(site.URL+"/", http.StatusFound))
	for wait, want := range map[int]string{0: site.URL + "/page/2\n", 30: "/\n"} {
		stub := testsite.Serve(t, testsite.Pages{"/": fmt.Sprintf(`<!DOCTYPE html><meta http-equiv=refresh content="%d; url=%s/">`, wait, moved.URL)})
		if urls := read(t, crawled(t, "--no-report", stub.URL), "urls.txt"); !strings.HasSuffix(urls, want) || strings.Contains(urls, stub.URL) != (wait > 0) {
			t.Errorf("with a refresh after %d s:\n%s", wait, urls)
		}
	}
}
