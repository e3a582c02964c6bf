package e2e_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/stage/render"
)

func needRender(t testing.TB) {
	t.Helper()
	if err := render.Installed(); err != nil {
		testbin.Lack(t, "%v", err)
	}
}

// wantPaths compares urls.txt with the paths of a site.
func wantPaths(t testing.TB, dir string, server *testsite.Server, paths []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "urls.txt"))
	got := strings.Fields(strings.ReplaceAll(string(text), server.URL, ""))
	if want := slices.Sorted(slices.Values(paths)); err != nil || !slices.Equal(got, want) {
		t.Errorf("urls.txt has %v (%v), want %v", got, err, want)
	}
}

func TestRenderFindsEveryRouteOfAnApplication(t *testing.T) {
	t.Parallel()
	needRender(t)
	testbin.Need(t, "npm")
	shop, err := testsite.BuildSPA(t.TempDir())
	must(t, err)

	server, dir := testsite.Serve(t, shop), t.TempDir()
	crawl(t, dir, "--no-sitemaps", server.URL).exits(0).says("--render")
	wantPaths(t, dir, server, []string{"/"})

	server = testsite.Serve(t, shop)
	wantPaths(t, crawled(t, "--render", "--no-sitemaps", server.URL), server, testsite.SPAPaths)
	for target, n := range server.Counts() {
		// The probe asks for the start URL too, and each page for its own data.
		if target == "/logo.png" || n > 1 && target != "/" && !strings.HasPrefix(target, "/api/") {
			t.Errorf("%s was requested %d time(s)", target, n)
		}
	}
}

func TestRenderSharesThePaceWithFetch(t *testing.T) {
	needRender(t)
	const delay = 400 * time.Millisecond
	pages := testsite.Pages{
		"/robots.txt": "User-agent: *\nDisallow: /private\nCrawl-delay: 0.4\n",
		"/":           testsite.Page("Home", "/app", "/p1", "/p2", "/p3", "/p4", "/p5", "/p6", "/p7", "/p8", "/p9"),
		"/app": `<html><div id=app></div><img src=/logo.png><script>
			fetch("/private/api");
			for (const n of [1, 2, 3]) fetch("/api" + n).then(() => app.innerHTML += "<a href=#/route>r</a><a href=/p" + n + ">p</a>")</script>`,
		"/api1": "{}", "/api2": "{}", "/api3": "{}",
	}
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.URL.Path) == len("/p1") {
			testsite.WritePage(w, "Plain "+r.URL.Path)
			return
		}
		pages.ServeHTTP(w, r)
	}))
	crawl(t, t.TempDir(), "--render", "--no-sitemaps", server.URL).exits(0).says("blocked", "/app", "#/")

	log, counts := server.Log(), server.Counts()
	const renderings = 3 // the page, its route, and a made-up route
	if counts["/app"] != renderings || counts["/api3"] != renderings || counts["/logo.png"]+counts["/private/api"] > 0 {
		t.Errorf("requests: %v", counts)
	}
	for i := 2; i < len(log); i++ {
		// A request that a busy machine notes late makes the next gap look short.
		if gap := log[i].At.Sub(log[i-1].At); gap < delay*3/4 {
			t.Errorf("%s came %v after %s", log[i].Target, gap, log[i-1].Target)
		}
	}
}

func TestKilledRenderingLosesNothing(t *testing.T) {
	needRender(t)
	site, dir := testsite.Scripted(60), t.TempDir()
	server := testsite.Serve(t, site)
	for _, api := range []string{"/api/page/3", "/api/page/33"} {
		r := crawl(t, dir, "--render", "--no-sitemaps", server.URL)
		for r.running() && server.Counts()[api] == 0 {
			time.Sleep(5 * time.Millisecond)
		}
		r.signal(syscall.SIGKILL)
		r.exits(-1)
	}
	crawl(t, dir).exits(0)

	wantPaths(t, dir, server, site.Paths())
	pages := records(t, dir, "levels/*/pages.jsonl")
	rendered := slices.DeleteFunc(slices.Clone(pages), func(page record.Record) bool { return !page.Rendered })
	if len(pages) != 60 || len(rendered) != 6 || server.Counts()["/app.js"] != 1 {
		t.Errorf("%d records, %d rendered, %d requests for the script; want 60, 6 and 1", len(pages), len(rendered), server.Counts()["/app.js"])
	}
}

// BenchmarkRenderWhereNeeded crawls a site with a tenth of its pages scripted, both ways.
func BenchmarkRenderWhereNeeded(b *testing.B) {
	needRender(b)
	testbin.Product(b)
	site := testsite.Scripted(1000)
	for _, flag := range []string{"--render", "--render-all"} {
		b.Run(flag, func(b *testing.B) {
			server := testsite.Serve(b, site)
			for b.Loop() {
				dir := b.TempDir()
				cmd := exec.Command(filepath.Join(testbin.Root(), "scripts", "crawl"), "-d", dir, flag, server.URL)
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
				wantPaths(b, dir, server, site.Paths())
			}
			b.ReportMetric(float64(int(site)*b.N)/b.Elapsed().Seconds(), "pages/s")
		})
	}
}
