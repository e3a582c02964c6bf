package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/dev/testsite"
)

// A taggedSite gives every answer of a site the same ETag, and counts the pages that it sends in full.
type taggedSite struct {
	http.Handler
	sent atomic.Int64
}

func (s *taggedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", `"1"`)
	if r.Header.Get("If-None-Match") == `"1"` {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	if strings.HasPrefix(r.URL.Path, "/room/") {
		s.sent.Add(1)
	}
	s.Handler.ServeHTTP(w, r)
}

func TestWhatANewRoundAsksFor(t *testing.T) {
	t.Parallel()
	site := &taggedSite{Handler: testsite.NewMaze(20, 22)}
	server := testsite.Serve(t, site)
	dir := crawled(t, "--no-report", server.URL)
	urls := read(t, dir, "urls.txt")
	for _, round := range []struct {
		line   string
		inFull bool
		kept   int
	}{
		{"--again", false, 1},
		{"--again --compress", false, 2},
		{"--fresh", true, 3},
		{"--again --keep-bodies", true, 4},
		{"--again --keep-rounds 2", false, 2},
		{"--again --exclude /nothing", true, 2},
		{"--again --keep-rounds 0", true, 0},
		{"--again --keep-rounds 1", false, 1},
	} {
		site.sent.Store(0)
		crawl(t, dir, strings.Fields(round.line)...).exits(0)
		sent, kept := site.sent.Load(), glob(t, dir, "rounds/*")
		if (sent >= 19) != round.inFull || !round.inFull && sent > 3 || len(kept) != round.kept || read(t, dir, "urls.txt") != urls {
			t.Errorf("%s: %d pages were sent, %v are kept, and the URLs are\n%s", round.line, sent, kept, read(t, dir, "urls.txt"))
		}
	}
	if bodies := records(t, dir, "levels/*/bodies.jsonl.zst"); len(bodies) < 20 || len(glob(t, dir, "rounds/*/levels")) > 0 || exists(dir, "last") {
		t.Errorf("%d bodies, beside %v", len(bodies), glob(t, dir, "rounds/*/*"))
	}
}

func TestRetryFailedAsksOnlyForWhatFailed(t *testing.T) {
	t.Parallel()
	var fixed atomic.Bool
	pages := testsite.Pages{"/fine": testsite.Page("Fine"), "/gone": testsite.Page("Back", "/behind"), "/behind": testsite.Page("Behind")}
	serve := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gone" && !fixed.Load() {
			http.NotFound(w, r)
			return
		}
		pages.ServeHTTP(w, r)
	})
	other := testsite.Serve(t, serve)
	outside := strings.Replace(other.URL, "127.0.0.1", "localhost", 1)
	mux := http.NewServeMux()
	mux.Handle("/", serve)
	mux.Handle("/{$}", testsite.Pages{"/": testsite.Page("Home", "/fine", "/gone", outside+"/fine", outside+"/gone")})
	server := testsite.Serve(t, mux)
	dir := crawled(t, "--check-external", server.URL)
	before := server.Counts()
	fixed.Store(true)
	crawl(t, dir, "--retry-failed").exits(0)
	if got, asked := server.Counts(), other.Counts(); got["/fine"] != before["/fine"] || got["/behind"] == 0 || asked["/fine"] != 1 || asked["/gone"] != 2 {
		t.Errorf("the site had %v, the other %v", got, asked)
	}
	if urls, checked := read(t, dir, "urls.txt"), read(t, dir, "outbound/pages.jsonl"); strings.Count(urls, "\n") != 4 || strings.Count(checked, `"status":200`) != 2 {
		t.Errorf("got\n%s%s", urls, checked)
	}
}

// A run that is killed before it has begun its round leaves the last one done, so the rounds are told by their start.
func TestKillsOverManyRounds(t *testing.T) {
	t.Parallel()
	server := testsite.Serve(t, &taggedSite{Handler: testsite.NewMaze(12, 23)})
	undisturbed, dir := crawled(t, "--no-report", server.URL), crawled(t, "--no-report", server.URL)
	crawl(t, undisturbed, "--again").exits(0)
	random, kills := rand.New(rand.NewPCG(24, 0)), 0
	var sizes [21]int64
	for round := 2; round <= 20; round++ {
		last := read(t, dir, "position")
		for window := 60 * time.Millisecond; read(t, dir, "position") == last || !exists(dir, "done") || !strings.Contains(read(t, dir, "position"), `"done"`); window += window / 3 {
			r := crawl(t, dir, "--again")
			time.Sleep(time.Duration(random.Int64N(int64(window))))
			if r.signal(syscall.SIGKILL); r.code() > 0 {
				t.Fatalf("exit %d after a kill: %s", r.code(), &r.stderr)
			}
			kills++
		}
		sameResult(t, dir, undisturbed)
		kept := glob(t, dir, "rounds/*")
		if len(kept) != min(round-1, 8) || filepath.Base(kept[len(kept)-1]) != fmt.Sprintf("%05d", round-1) || len(glob(t, dir, "rounds/*/result")) != len(kept) {
			t.Fatalf("round %d has kept %v", round, glob(t, dir, "rounds/*/*"))
		}
		sizes[round] = diskUse(t, dir)
	}
	t.Logf("%d kills; %d bytes after 10 rounds, %d after 20", kills, sizes[10], sizes[20])
	if sizes[20] > sizes[10]+1024 { // times and paces vary in their digits
		t.Errorf("%d bytes after 10 rounds, %d after 20", sizes[10], sizes[20])
	}
}

// sectionSite has a section of five pages that only its index links to, and a dead link.
func sectionSite() testsite.Pages {
	site, menu := testsite.Pages{"/": testsite.Page("Home", "/about", "/docs/", "/gone"), "/about": testsite.Page("About", "/", "/docs/")}, []string{"/", "/about"}
	for n := range 5 {
		path := fmt.Sprint("/docs/", n)
		site[path], menu = testsite.Page(path, "/", "/about"), append(menu, path)
	}
	site["/docs/"] = testsite.Page("Docs", menu...)
	return site
}

func TestOneBadAnswerUnpublishesNoSection(t *testing.T) {
	t.Parallel()
	site, mux := sectionSite(), http.NewServeMux()
	index := &testsite.Outage{Site: site}
	mux.Handle("/", site)
	mux.Handle("/docs/{$}", index)
	server, public := testsite.Serve(t, mux), t.TempDir()
	dir := crawled(t, "--no-report", "--publish", public, server.URL)
	for _, kind := range []string{"404", "redirect", "empty", "maintenance", "maintenance-nav"} {
		index.Plan(testsite.Outages[kind], 0, 1)
		before := server.Counts()["/gone"]
		crawl(t, dir, "--again").exits(0)
		if n, dead := strings.Count(read(t, public, "sitemap.xml"), "<loc>"), server.Counts()["/gone"]-before; n != len(site) || dead != 1 {
			t.Errorf("%s: %d pages are published, and the known dead link had %d requests", kind, n, dead)
		}
	}
}

func TestWhichValidatorsAreSent(t *testing.T) {
	t.Parallel()
	var round atomic.Int64
	dates := map[string]string{"/built": "Tue, 01 Jan 1980 00:00:01 GMT", "/future": "Thu, 31 Dec 2037 23:55:55 GMT", "/dated": "Mon, 06 Jan 2020 10:00:00 GMT"}
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if date := dates[r.URL.Path]; date != "" {
			w.Header().Set("Last-Modified", date)
		} else if r.URL.Path == "/tagged" {
			w.Header().Set("ETag", fmt.Sprintf(`"%d"`, round.Load()))
		} else if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		if r.Header.Get("If-None-Match")+r.Header.Get("If-Modified-Since") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		testsite.WritePage(w, r.URL.Path, "/built", "/future", "/dated", "/tagged")
	}))
	dir := crawled(t, "--no-report", "--header", "Accept-Language: en", server.URL)
	for _, c := range []struct{ language, want string }{{"en", `/dated /tagged"0"`}, {"en", `/dated /tagged"1"`}, {"de", ""}} {
		round.Add(1)
		before := server.Requests()
		crawl(t, dir, "--again", "--header", "Accept-Language: "+c.language).exits(0)
		var conditional []string
		for _, r := range server.Log()[before:] {
			if tag := r.Header.Get("If-None-Match"); tag+r.Header.Get("If-Modified-Since") != "" {
				conditional = append(conditional, r.Target+tag)
			}
		}
		if slices.Sort(conditional); strings.Join(conditional, " ") != c.want {
			t.Errorf("round %d asked conditionally for %q, want %s", round.Load()+1, conditional, c.want)
		}
	}
}
