package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

func summaryOf(t *testing.T, dir string) (figures map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, "report", "summary", "--json", dir)), &figures); err != nil {
		t.Fatal(err)
	}
	return figures
}

// brokenURLs returns each URL that `report broken` lists, once.
func brokenURLs(t *testing.T, dir string) (urls []string) {
	t.Helper()
	out, _ := run(t, "report", "broken", dir)
	for line := range strings.Lines(out) {
		var link struct{ URL string }
		if err := json.Unmarshal([]byte(line), &link); err != nil {
			t.Fatal(err)
		}
		urls = append(urls, link.URL)
	}
	return slices.Compact(urls)
}

// tangle is a site whose URLs /0 to /59 are pages, errors and redirects to one another, at random.
func tangle(seed uint64) http.Handler {
	const size = 60
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func() string { return fmt.Sprint("/", random.IntN(size)) }
	mux, home := http.NewServeMux(), []string{"http://[bad/"}
	var entries string
	for i := range size {
		handler := http.RedirectHandler(pick(), http.StatusFound)
		switch links := []string{pick(), pick()}; random.IntN(8) {
		case 0, 1:
			handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { testsite.WritePage(w, fmt.Sprint("Page ", i), links...) })
		case 2, 3:
			handler = http.NotFoundHandler()
		case 4:
			handler = http.RedirectHandler("http://growers.example/members/fernhill", http.StatusFound)
		}
		mux.Handle(fmt.Sprint("/", i), handler)
		if i%4 == 0 {
			home, entries = append(home, pick()), entries+"http://tangle.example"+pick()+"\n"
		}
	}
	mux.Handle("/{$}", testsite.Pages{"/": testsite.Page("Home", home...) + `<img src="/old.png">`})
	mux.Handle("/old.png", http.RedirectHandler("/new.png", http.StatusFound))
	mux.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, entries) })
	return mux
}

func TestSummaryAndBrokenAgreeOnWhatIsDead(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		dir := crawl(t, "tangle.example", tangle(seed), "--check-external", "--assets")
		onSite := slices.DeleteFunc(brokenURLs(t, dir), func(url string) bool { return strings.Contains(url, "growers") })
		if dead := summaryOf(t, dir)["dead"]; dead != float64(len(onSite)) || len(onSite) < 5 || slices.Contains(onSite, "http://tangle.example/new.png") {
			t.Errorf("seed %d: the summary has %v dead, and report broken lists %q", seed, dead, onSite)
		}
	}
}

func TestDeadSeedsLoopsAndSitemapEntriesAreBroken(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.Handle("/{$}", testsite.Pages{"/": testsite.Page("Home", "/a", "/mail")})
	mux.Handle("/a", http.RedirectHandler("/b", http.StatusFound))
	mux.Handle("/b", http.RedirectHandler("/a", http.StatusFound))
	mux.Handle("/mail", http.RedirectHandler("mailto:someone@dead.example", http.StatusFound))
	mux.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "http://dead.example/entry") })
	seeds := filepath.Join(t.TempDir(), "seeds")
	if err := os.WriteFile(seeds, []byte("http://dead.example/seed\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	dir := crawl(t, "dead.example", mux, "--seeds", seeds)

	const want = `{"url":"http://dead.example/a","depth":1,"from":"http://dead.example/","kind":"a","anchor":"/a","status":302,"location":"http://dead.example/a","error":"redirect-loop"}
{"url":"http://dead.example/entry","depth":1,"from":"http://dead.example/sitemap.xml","kind":"sitemap","status":404}
{"url":"http://dead.example/seed","depth":0,"kind":"start","status":404}
`
	if got, code := run(t, "report", "broken", dir); got != want || code != 4 {
		t.Errorf("exit code %d, and\n%s", code, got)
	}
	if got := succeed(t, "report", "summary", "--brief", dir); !strings.Contains(got, "3 dead URLs: 404 Not Found (2), redirect loop (1)") {
		t.Errorf("the summary says\n%s", got)
	}
}

func TestOutboundLinksAreDeadOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	var links []string
	for _, status := range []int{200, 400, 404, 405, 406, 410, 418} {
		links = append(links, fmt.Sprint("http://status.example/", status))
	}
	proxy := testsite.Serve(t, testsite.Elsewhere(map[string]http.Handler{
		"home.example": testsite.Pages{"/": testsite.Page("Home", links...)},
		"status.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
				w.WriteHeader(status)
			}
		}),
	}))
	dir := t.TempDir()
	succeed(t, "crawl", "--quiet", "--check-external", "--proxy", proxy.URL, "-d", dir, "http://home.example/")
	if got := brokenURLs(t, dir); !slices.Equal(got, []string{links[2], links[5]}) {
		t.Errorf("broken: %q", got)
	}
	if got := summaryOf(t, dir); got["checked_dead"] != 2.0 || got["checked_refused"] != 4.0 {
		t.Errorf("summary: %v", got)
	}
}

func TestTemplateLinks(t *testing.T) {
	t.Parallel()
	site := testsite.Pages{}
	for i := range 30 {
		page := fmt.Sprintf(`<!DOCTYPE html><title>%d</title><a href="/%d">Next</a>
			<p><a href="http://wiki.example/wiki/%[1]d">Topic %[1]d</a> <a rel=nofollow href="http://share.example/?u=%[1]d">Share</a>`, i, (i+1)%30)
		if i%3 == 0 {
			page += fmt.Sprintf(`<aside><a href="http://source.example/%d.rst">%[1]d.rst</a></aside>`, i)
		}
		if i%3 == 1 {
			page += fmt.Sprintf(`<p>Last changed on <a href="http://history.example/">day %d</a>`, i)
		} else {
			page += fmt.Sprintf(`<p>See <a rel=ugc href="http://wiki.example/talk/%d">talk %[1]d</a>`, i)
		}
		site[fmt.Sprint("/", i)] = page
	}
	site["/"] = testsite.Page("Home", "/0")
	db := filepath.Join(crawl(t, "template.example", site), "crawl.db")
	got := query(t, db, `SELECT domain, template, template_nofollow, editorial, editorial_nofollow,
		(SELECT sum(template) FROM external_links l WHERE l.domain = d.domain) FROM external_domains d ORDER BY domain`)
	const want = "[[history.example 10 0 0 0 10] [share.example 30 30 0 0 30] [source.example 10 0 0 0 10] [wiki.example 0 0 50 20 0]]"
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

func TestClosingSummarySaysWhatChanged(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	site := testsite.Pages{"/": testsite.Page("Home", "/a", "/b"), "/a": testsite.Page("A"), "/b": testsite.Page("B")}
	dir := crawl(t, "rounds.example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if broken.Load() && r.URL.Path == "/a" {
			http.NotFound(w, r)
			return
		} else if broken.Load() && r.URL.Path == "/b" {
			w.Header().Set("X-Robots-Tag", "noindex")
		}
		site.ServeHTTP(w, r)
	}))
	if got := succeed(t, "crawl", "--again", "-d", dir); !strings.Contains(got, ": no change.") || strings.Contains(got, "WARNING") {
		t.Errorf("an unchanged round ends with\n%s", got)
	}
	broken.Store(true)
	got := strings.Split(succeed(t, "crawl", "--again", "-d", dir), "\n")
	if !strings.HasPrefix(got[1], "  WARNING   1 page has vanished") || !strings.Contains(got[2], "1 page has turned noindex") {
		t.Errorf("a round with losses ends with %q", got)
	}
	if got := summaryOf(t, dir); got["change_removed"] != 1.0 || got["change_noindex"] != 1.0 {
		t.Errorf("summary: %v", got)
	}
}

// limited returns sites on which a crawl finds less than there is.
func limited() map[string]http.Handler {
	var paths []string
	for i := range 30 {
		paths = append(paths, fmt.Sprint("/docs/", i))
	}
	every := func(head string) http.Handler {
		site := testsite.Pages{}
		for _, path := range append(paths[:5:5], "/") {
			site[path] = strings.Replace(testsite.Page("Page "+path, paths[:5]...), "</title>", "</title>"+head, 1)
		}
		return site
	}
	closed := http.NewServeMux()
	closed.Handle("/{$}", testsite.Pages{"/": testsite.Page("Home", paths...)})
	closed.HandleFunc("/docs/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	away := http.NewServeMux()
	away.Handle("/{$}", testsite.Pages{"/": testsite.Page("Home", "/shop")})
	away.Handle("/shop", http.RedirectHandler("http://shop.example/", http.StatusFound))
	return map[string]http.Handler{
		"plain.example":     every(""),
		"nofollow.example":  every(`<meta name=robots content=nofollow>`),
		"noindex.example":   every(`<meta name=robots content=noindex>`),
		"canonical.example": every(`<link rel=canonical href="/">`),
		"astray.example":    every(`<link rel=canonical href="/gone">`),
		"closed.example":    closed,
		"away.example":      away,
	}
}
