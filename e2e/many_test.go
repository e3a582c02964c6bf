package e2e_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/dev/testsite"
)

func crawlMany(t *testing.T, dir string, args ...string) *run {
	t.Helper()
	return start(t, script(t)+"-many", append([]string{"-d", dir}, args...)...)
}

func sitesFile(t *testing.T, lines ...string) string {
	path := filepath.Join(t.TempDir(), "sites.txt")
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o666))
	return path
}

// siteDir is where crawl-many keeps the crawl of the site at url.
func siteDir(dir, url string) string { return filepath.Join(dir, strings.TrimPrefix(url, "http://")) }

// A gate holds the requests for a site's page until it is opened, which keeps a crawl at a known place.
type gate struct {
	*testsite.Server
	reached atomic.Bool
	open    func()
}

func serveGated(t *testing.T, site http.Handler, page string) *gate {
	opened := make(chan struct{})
	g := &gate{open: sync.OnceFunc(func() { close(opened) })}
	g.Server = testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI == page {
			g.reached.Store(true)
			<-opened
		}
		site.ServeHTTP(w, r)
	}))
	t.Cleanup(g.open)
	return g
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// filesWith returns the files under dir that hold the text.
func filesWith(t *testing.T, dir, text string) (files []string) {
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(read(t, path), text) {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func TestManyGoesOnPastAFailedSite(t *testing.T) {
	t.Parallel()
	var fixed atomic.Bool
	good := testsite.Serve(t, testsite.NewMaze(40, 1))
	bad := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" && !fixed.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		testsite.Chain(2).ServeHTTP(w, r)
	}))
	dir, sites := filepath.Join(t.TempDir(), "it's $a 100%j dir"), sitesFile(t, bad.URL, good.URL)

	crawlMany(t, dir, sites, "--jobs", "1").exits(1).says(bad.Listener.Addr().String()+" failed", "403", "1 of 2 sites failed")
	crawlMany(t, dir, "--status").exits(0).says(good.Listener.Addr().String(), "403")
	sameResult(t, siteDir(dir, good.URL), crawled(t, good.URL))

	before := good.Requests()
	fixed.Store(true)
	crawlMany(t, dir, sites).exits(0).says(good.Listener.Addr().String(), bad.Listener.Addr().String())
	if good.Requests() != before {
		t.Errorf("the finished site got %d more requests", good.Requests()-before)
	}
	for _, site := range []*testsite.Server{good, bad} {
		if !strings.Contains(read(t, dir, "report.html"), site.Listener.Addr().String()) {
			t.Errorf("the report lacks %s", site.URL)
		}
	}
}

func TestManyJoinsTheLinesOfOneSite(t *testing.T) {
	t.Parallel()
	site := testsite.Serve(t, testsite.Pages{"/": testsite.Page("Home", "/a"), "/a": testsite.Page("A"), "/island": testsite.Page("Island")})
	dir := t.TempDir()
	crawlMany(t, dir, sitesFile(t, "\uFEFF# ours\r", site.URL+"\r", "\r", "no site\r", " "+site.URL+"/island \r", site.URL+"/")).
		exits(3).says("sites.txt:4")
	if got, want := read(t, siteDir(dir, site.URL), "urls.txt"), fmt.Sprintf("%s/\n%[1]s/a\n%[1]s/island\n", site.URL); got != want {
		t.Errorf("urls.txt is\n%swant\n%s", got, want)
	}
	crawlMany(t, dir, sitesFile(t, site.URL+"/island", site.URL)).exits(0)
	if n := site.Counts()["/a"]; n != 1 {
		t.Errorf("/a was requested %d times", n)
	}
}

func TestManyHandsOnOptions(t *testing.T) {
	t.Parallel()
	a, b := testsite.Serve(t, testsite.Chain(5)), testsite.Serve(t, testsite.Chain(5))
	dir, sites := t.TempDir(), sitesFile(t, a.URL, b.URL)
	expect := func(pages int) {
		t.Helper()
		for _, site := range []string{a.URL, b.URL} {
			if n := len(records(t, siteDir(dir, site), "levels/*/pages.jsonl")); n != pages {
				t.Errorf("%s has %d pages, want %d", site, n, pages)
			}
		}
	}
	crawlMany(t, dir, sites, "--step", "--max-pages", "3").exits(75).says("2 of 2 sites are unfinished")
	expect(1)
	if r := crawlMany(t, dir, sites, "--quiet").exits(0); r.stdout.Len()+r.stderr.Len() > 0 {
		t.Errorf("--quiet says %s%s", &r.stdout, &r.stderr)
	}
	expect(3)
	crawlMany(t, dir, sites, "--max-depth", "1").exits(1).says("--fresh")
	crawlMany(t, dir, sites, "--max-depth", "1", "--fresh").exits(0)
	expect(2)
}

func TestManyKeepsSecretsToTheirCrawl(t *testing.T) {
	t.Parallel()
	signedIn, open := testsite.Serve(t, behindSignIn(testsite.Chain(3))), testsite.Serve(t, testsite.Chain(3))
	dir := t.TempDir()
	sites := sitesFile(t, signedIn.URL, strings.Replace(signedIn.URL, "//", "//ann:sesame@", 1), open.URL, "http://ann:sesame@[bad")
	r := crawlMany(t, dir, sites, "--header", "X-Key: sesame-too").exits(3)
	if strings.Contains(r.stdout.String()+r.stderr.String(), "sesame") {
		t.Errorf("a secret is shown:\n%s%s", &r.stdout, &r.stderr)
	}
	for _, request := range open.Log() {
		if request.Header.Get("Authorization") != "" || request.Target == "/page/1" && request.Header.Get("X-Key") == "" {
			t.Errorf("%s got the headers %v", request.Target, request.Header)
		}
	}
	for _, path := range filesWith(t, dir, "sesame") {
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 || filepath.Base(filepath.Dir(path)) != "options" {
			t.Errorf("%s (%v) holds a secret", path, info.Mode())
		}
	}
}

func TestManyIsStoppedAndGoesOn(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*run){
		"Ctrl-C":            func(r *run) { r.signal(syscall.SIGINT); r.exits(75).says("interrupted") },
		"kill of the shell": func(r *run) { _ = r.Process.Signal(syscall.SIGTERM); r.exits(75).says("interrupted") },
		"kill -9":           func(r *run) { r.signal(syscall.SIGKILL); r.code() },
	} {
		t.Run(name, func(t *testing.T) {
			gates := []*gate{serveGated(t, testsite.NewMaze(40, 1), "/room/9"), serveGated(t, testsite.NewMaze(40, 2), "/room/9")}
			slices.SortFunc(gates, func(a, b *gate) int { return strings.Compare(a.URL, b.URL) })
			dir, sites := t.TempDir(), sitesFile(t, gates[0].URL, gates[1].URL)

			first := crawlMany(t, dir, sites, "--jobs", "1")
			eventually(t, "the first site's crawl", gates[0].reached.Load)
			crawlMany(t, dir, sites, "--fresh").exits(75).says("busy")
			stop(first)
			if n := gates[1].Requests(); n > 0 {
				t.Errorf("with --jobs 1 the second site got %d requests", n)
			}

			gates[0].open()
			gates[1].open()
			crawlMany(t, dir, sites).exits(0)
			for _, g := range gates {
				sameResult(t, siteDir(dir, g.URL), crawled(t, g.URL))
			}
		})
	}
}

func TestManyRefusesBeforeItWrites(t *testing.T) {
	t.Parallel()
	dir, sites := filepath.Join(t.TempDir(), "crawls"), sitesFile(t, testsite.Serve(t, testsite.Chain(2)).URL)
	for _, c := range []struct {
		code int
		says string
		args []string
	}{
		{2, "one file", nil},
		{2, "unknown engine", []string{sites, "--engine", "pbs"}},
		{2, "--jobs", []string{sites, "--jobs", "0"}},
		{2, "--max-pagez", []string{sites, "--max-pagez", "1"}},
		{2, "--exclude", []string{sites, "--exclude", "*.pdf"}},
		{2, "about one site", []string{sites, "--publish", "."}},
		{2, "about one site", []string{sites, "--preview", "http://127.0.0.1:1"}},
		{2, "--engine slurm", []string{sites, "--", "--time=5"}},
		{1, "no such file", []string{sites + ".gone"}},
		{1, "names no site", []string{sitesFile(t, "# none")}},
	} {
		crawlMany(t, dir, c.args...).exits(c.code).says(c.says)
		if exists(dir) {
			t.Fatalf("%v made the directory", c.args)
		}
	}
}
