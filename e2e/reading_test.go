package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// searchSite has a page for each way in which a search engine reads a site otherwise than a browser or we do.
func searchSite(w http.ResponseWriter, r *http.Request) {
	origin := "http://" + r.Host
	heads := map[string]string{
		"/meta": "<meta name=googlebot content=noindex>", "/bing": "<meta name=bingbot content=noindex>",
		"/ended":   `<meta name=robots content="unavailable_after: 2020-01-01">`,
		"/ends":    `<meta name=robots content="unavailable_after: 2999-01-01">`,
		"/late":    `<div></div><link rel=canonical href="/new">`,
		"/codes":   fmt.Sprintf(`<link rel=alternate hreflang=de-999 href="%s/codes"><link rel=alternate hreflang=xx href="%[1]s/ends"><link rel=alternate hreflang=fr href=/new>`, origin),
		"/slow":    `<meta http-equiv=refresh content="5;url=/new">`,
		"/old":     `<noscript><meta http-equiv=refresh content="0;url=/new"></noscript><script>location.replace("/new"+location.hash)</script>`,
		"/to-nope": `<meta http-equiv=refresh content="0;url=/new#nope">`,
	}
	switch path := r.URL.Path; path {
	case "/robots.txt":
		_, _ = io.WriteString(w, "User-agent: *\nDisallow: /ours\n\nUser-agent: Googlebot\nDisallow: /theirs\n")
	case "/sitemap.xml":
		fmt.Fprintf(w, "<urlset><url><loc>%s/ours</loc></url><url><loc>%[1]s/theirs</loc></url><url><loc>/new</loc></url><url><loc>%[1]s/ours?a=1&b=2</loc></url></urlset>", origin)
	case "/":
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>Home</title><nav><a href=/new>Menu</a></nav><main><a href=/new>money words</a>")
		for link := range strings.FieldsSeq("meta bing header ended ends late codes slow old#m old#gone to-nope#m moved theirs none empty") {
			fmt.Fprintf(w, `<a href="/%s">%[1]s</a> `, link)
		}
	case "/moved":
		http.Redirect(w, r, "/new#nope", http.StatusMovedPermanently)
	case "/none", "/empty":
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(map[string]int{"/none": http.StatusNoContent, "/empty": http.StatusOK}[path])
	case "/header", "/theirs", "/ours", "/new", "/meta", "/bing", "/ended", "/ends", "/late", "/codes", "/slow", "/old", "/to-nope":
		if path == "/header" {
			w.Header().Set("X-Robots-Tag", "googlebot: noindex")
		}
		fmt.Fprintf(w, "<!DOCTYPE html><title>%s</title>%s<p id=%s>Page %[1]s", path, heads[path], map[bool]string{true: "m", false: "p"}[path == "/new"])
	default:
		http.NotFound(w, r)
	}
}

func pathsListed(t *testing.T, dir string) string {
	var paths []string
	for _, loc := range regexp.MustCompile(`<loc>https?://[^/]*([^<]*)`).FindAllStringSubmatch(read(t, dir, "sitemap.xml"), -1) {
		paths = append(paths, loc[1])
	}
	return strings.Join(paths, " ")
}

func TestReadAsASearchEngine(t *testing.T) {
	t.Parallel()
	site, dir := testsite.Serve(t, http.HandlerFunc(searchSite)), t.TempDir()
	crawl(t, dir, "--audit", "--delay", "0", site.URL).exits(0)
	if got := pathsListed(t, dir); got != "/ /bing /codes /ends /late /new" {
		t.Errorf("the sitemap has %s", got)
	}
	if languages := regexp.MustCompile(`hreflang="[^"]*"`).FindAllString(read(t, dir, "sitemap.xml"), -1); fmt.Sprint(languages) != `[hreflang="fr"]` {
		t.Errorf("the sitemap has %s", languages)
	}
	for _, row := range []string{"/theirs,robots", "/none,empty", "/empty,empty", "/slow,refresh", "/old,refresh", "/ended,noindex"} {
		if !strings.Contains(read(t, dir, "left-out.csv"), row) {
			t.Errorf("left-out.csv lacks %s", row)
		}
	}
	reportAudit(t, "--check", "sitemap-blocked,sitemap-invalid,tag-outside-head,hreflang-invalid,broken-fragment,soft-404", dir).exits(4).finds(site.URL,
		"sitemap-blocked /sitemap.xml /theirs", "sitemap-invalid /sitemap.xml /new", "sitemap-invalid /sitemap.xml /ours?a=1&b=2", "tag-outside-head /late /new",
		"hreflang-invalid /codes /codes", "hreflang-invalid /codes /ends", "hreflang-invalid /codes /new", "soft-404 /empty",
		"broken-fragment / /old#gone", "broken-fragment /moved /new#nope", "broken-fragment /to-nope /new#nope")
	testbin.Need(t, "sqlite3")
	start(t, "sqlite3", filepath.Join(dir, "crawl.db"), "SELECT group_concat(anchor) FROM anchors WHERE url LIKE '%/new'").exits(0).says("Menu,money words")
	if site.Counts()["/ours"] > 0 {
		t.Error("a URL was requested that robots.txt forbids to us")
	}
}

func TestOtherViewsOfRobots(t *testing.T) {
	t.Parallel()
	site := testsite.Serve(t, http.HandlerFunc(searchSite))
	for option, want := range map[string]string{
		"--robots-agent=bingbot": "/ /codes /ends /header /late /meta /new /theirs",
		"--ignore-robots":        "/ /bing /codes /ends /late /new /ours /theirs",
	} {
		dir := t.TempDir()
		crawl(t, dir, option, "--no-report", "--delay", "0", site.URL).exits(0)
		if got := pathsListed(t, dir); got != want {
			t.Errorf("with %s the sitemap has %s", option, got)
		}
	}
}

func TestFolderAsASearchEngineReadsIt(t *testing.T) {
	t.Parallel()
	root, below, whole := t.TempDir(), t.TempDir(), t.TempDir()
	putFiles(t, root, map[string]string{
		"index.html":       `<title>Home</title><a href="about/">Right</a> <a href="/about/">Wrong</a> <a href="/blog/">Another site</a> <a href="/">Its home</a>`,
		"about/index.html": "<title>About</title>Us",
		"robots.txt":       "User-agent: googlebot\nDisallow: /about",
	})
	crawl(t, below, "--root", root, "https://garden.example/proj/").exits(0)
	reportAudit(t, "--check", "outside-prefix", below).exits(0).finds(garden, "outside-prefix /proj/ /about/")
	crawl(t, whole, "--root", root, "--no-report", garden).exits(0)
	if got := pathsListed(t, whole); got != "/" {
		t.Errorf("the sitemap has %s", got)
	}
}
