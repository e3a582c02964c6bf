package e2e_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pipecrawl/internal/dev/testsite"
)

func TestSitemapNeedsNoCleaning(t *testing.T) {
	t.Parallel()
	page := func(title, head string) string {
		return fmt.Sprintf("<!DOCTYPE html><title>%s</title>%s<p>This is the text about %[1]s.", title, head)
	}
	canonical := func(href string) string { return `<link rel=canonical href="` + href + `">` }
	home := testsite.Page("Home", "/", "/index.html", "/a/", "/dead-canonical", "/to-noindex", "/copy", "/original", "/about", "/About/",
		"/about/", "/about?ref=nav", "/team", "/team/", "/same-1", "/same-2", "/tpyo", "/stub", "/data.json", "/dynamic", "/epoch", "/dated")
	pages := testsite.Pages{
		"/": home, "/index.html": home,
		"/a/":             page("A", canonical("/a")+`<a href="/about/">About</a>`),
		"/dead-canonical": page("B", canonical("/gone")),
		"/to-noindex":     page("C", canonical("/noindex")),
		"/noindex":        page("D", `<meta name=robots content=noindex>`),
		"/copy":           page("E", canonical("/moved")),
		"/original":       page("F", ""),
		"/about":          page("Us", ""), "/about/": page("Us", ""), "/About/": page("Us", ""), "/about?ref=nav": page("Us", ""),
		"/team": page("People", ""), "/team/": page("People", ""), "/sitemap.xml": urlset("/team/"),
		"/same-1": page("Twin", ""), "/same-2": page("Twin", ""),
		"/stub":      page("Moved", `<meta http-equiv=refresh content="0; url=/original">`),
		"/data.json": "{}", "/robots.txt": "User-agent: *\n",
		"/dynamic": page("G", ""), "/epoch": page("H", ""), "/dated": page("I", ""),
	}
	redirects := map[string]string{"/a": "/a/", "/moved": "/original"}
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		behind := time.Now().Add(-time.Hour) // the server's clock
		w.Header().Set("Date", behind.UTC().Format(http.TimeFormat))
		if when, found := map[string]time.Time{"/dynamic": behind, "/epoch": time.Unix(1, 0), "/dated": time.Unix(1e9, 0)}[r.URL.Path]; found {
			w.Header().Set("Last-Modified", when.UTC().Format(http.TimeFormat))
		}
		switch {
		case redirects[r.URL.Path] != "":
			http.Redirect(w, r, redirects[r.URL.Path], http.StatusMovedPermanently)
		case pages[r.RequestURI] != "" || r.URL.Path == "/gone":
			pages.ServeHTTP(w, r)
		default:
			_, _ = io.WriteString(w, "<!DOCTYPE html><title>Not found</title><p>There is nothing at "+html.EscapeString(r.URL.Path)+" any more.")
		}
	}))
	dir := crawled(t, "--no-report", server.URL)

	var listed []string
	sitemap := strings.ReplaceAll(read(t, dir, "sitemap.xml"), server.URL, "")
	for _, match := range regexp.MustCompile(`<loc>(.*)</loc>(?:<lastmod>(.{4}))?`).FindAllStringSubmatch(sitemap, -1) {
		listed = append(listed, match[1]+match[2])
	}
	if got := strings.Join(listed, " "); got != "/ /a/ /about /dated2001 /dead-canonical /dynamic /epoch /original /same-1 /same-2 /team/ /to-noindex" {
		t.Errorf("listed, with the year of lastmod: %s", got)
	}
	const want = `url,reason,instead
/About/,duplicate,/about
/about/,duplicate,/about
/about?ref=nav,duplicate,/about
/copy,canonical,/original
/data.json,type,
/index.html,duplicate,/
/noindex,noindex,
/stub,refresh,/original
/team,duplicate,/team/
/tpyo,soft-404,
`
	if got := strings.ReplaceAll(read(t, dir, "left-out.csv"), server.URL, ""); got != want {
		t.Errorf("left-out.csv:\n%s", got)
	}
	if urls := strings.Count(read(t, dir, "urls.txt"), "\n"); urls != len(listed)+strings.Count(want, "\n")-1 {
		t.Errorf("urls.txt has %d lines", urls)
	}
}

func TestHomePageAndShellAreNoSoft404(t *testing.T) {
	t.Parallel()
	shell := `<!DOCTYPE html><title>App</title><div id=root></div><script src=/app.js></script><a href=/a></a><a href=/b></a>`
	for text, want := range map[string]int{testsite.Page("Home", "/a", "/b"): 1, shell: 3} {
		server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }))
		if dir := crawled(t, "--no-report", server.URL); locsIn(t, dir) != want {
			t.Errorf("%s at every URL:\n%s", text, read(t, dir, "sitemap.xml"))
		}
	}
}

func TestEveryPageNamesHomeAsCanonical(t *testing.T) {
	t.Parallel()
	site, paths := testsite.Pages{}, []string{}
	for n := range 20 {
		paths = append(paths, fmt.Sprint("/", n))
		site[paths[n]] = `<!DOCTYPE html><link rel=canonical href="/">` + testsite.Page(paths[n])
	}
	site["/"] = testsite.Page("Home", paths...)
	dir := t.TempDir()
	crawl(t, dir, "--no-report", testsite.Serve(t, site).URL).exits(0).says("canonical", "20")
	if n := strings.Count(read(t, dir, "left-out.csv"), ",canonical,"); n != 20 {
		t.Errorf("%d are left out for their canonical", n)
	}
}

func TestOurPublishedSitemapIsNoEvidence(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	must(t, os.WriteFile(filepath.Join(root, "index.html"), []byte(testsite.Page("Home")), 0o666))
	must(t, os.Chtimes(filepath.Join(root, "index.html"), time.Unix(1e9, 0), time.Unix(1e9, 0)))
	server := testsite.Serve(t, http.FileServer(http.Dir(root)))
	for _, format := range []string{"--gzip=false", "--gzip"} {
		dir := crawled(t, "--no-report", format, "--publish", root, server.URL)
		crawl(t, dir, "--fresh").exits(0)
		if entries := records(t, dir, "sitemaps.jsonl"); len(entries) != 1 || entries[0].Rel != "published" || entries[0].Lastmod != "" {
			t.Errorf("%s: %+v", format, entries)
		}
	}
}

func TestErrorPageThatUnknownURLsAreSentTo(t *testing.T) {
	t.Parallel()
	for target, want := range map[string]int{"/notfound.aspx": 1, "/welcome": 2} {
		server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/":
				testsite.WritePage(w, "Home", "/tpyo")
			case target:
				testsite.WritePage(w, "Example")
			default:
				http.Redirect(w, r, target, http.StatusFound)
			}
		}))
		if dir := crawled(t, "--no-report", server.URL); locsIn(t, dir) != want {
			t.Errorf("to %s:\n%s", target, read(t, dir, "sitemap.xml"))
		}
	}
}
