package e2e_test

import (
	"fmt"
	"hash/crc32"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

var locations = regexp.MustCompile(`<loc>http://[^/]+(.*?)</loc>`)

// sitemapTargets returns the paths and queries that a crawl's sitemap lists.
func sitemapTargets(t *testing.T, dir string) (targets []string) {
	t.Helper()
	for _, match := range locations.FindAllStringSubmatch(read(t, dir, "sitemap.xml"), -1) {
		targets = append(targets, html.UnescapeString(match[1]))
	}
	return targets
}

// crawledAndHeld crawls a site that must end with a held pattern, after at most so many requests.
func crawledAndHeld(t *testing.T, site http.HandlerFunc, most int) (dir string) {
	t.Helper()
	server, dir := testsite.Serve(t, site), t.TempDir()
	crawl(t, dir, "--no-report", server.URL).exits(0).says("held")
	if t.Logf("%d requests", server.Requests()); server.Requests() > most {
		t.Errorf("%d requests, want at most %d", server.Requests(), most)
	}
	return dir
}

func TestSignInLinksThatNestAreNotPublished(t *testing.T) {
	titles := map[string]string{"/": "Welcome", "/a": "Apples", "/b": "Beans", "/login": "Sign in", "/register": "Join us"}
	dir := crawledAndHeld(t, func(w http.ResponseWriter, r *http.Request) {
		if next := "?next=" + url.QueryEscape(r.RequestURI); titles[r.URL.Path] != "" {
			testsite.WritePage(w, titles[r.URL.Path], "/", "/a", "/b", "/login"+next, "/register"+next)
		} else {
			http.NotFound(w, r)
		}
	}, 300)
	if got := sitemapTargets(t, dir); !slices.Equal(got, []string{"/", "/a", "/b"}) {
		t.Errorf("the sitemap lists %q", got)
	}
}

func TestACatchAllRouteIsNotPublished(t *testing.T) {
	dir := crawledAndHeld(t, func(w http.ResponseWriter, _ *http.Request) {
		testsite.WritePage(w, "Our firm", "about/", "products/", "contact/")
	}, 400)
	if got := sitemapTargets(t, dir); len(got) > 5 || !slices.Contains(got, "/") {
		t.Errorf("the sitemap lists %q", got)
	}
}

func TestARepositorysFilesGoBeforeTheirVariants(t *testing.T) {
	const folders = 21 // of as many files
	name := func(n int) string { return "n" + string(rune('a'+n)) }
	dir := crawledAndHeld(t, func(w http.ResponseWriter, r *http.Request) {
		path, commit := r.URL.Path, r.URL.Query().Get("id")
		if path != "/" && !strings.HasPrefix(path, "/tree/") {
			http.NotFound(w, r)
			return
		}
		links := []string{"/tree/"}
		for n := 0; n < folders && path != "/" && strings.HasSuffix(path, "/"); n++ {
			entry := path + name(n) + map[bool]string{true: "/", false: ".c"}[path == "/tree/"]
			links = append(links, strings.TrimSuffix(entry+"?"+r.URL.RawQuery, "?"))
		}
		for n := 0; n < 3 && path != "/"; n++ {
			links = append(links, fmt.Sprintf("%s?id=c%x", path, crc32.ChecksumIEEE(fmt.Append(nil, commit, n))))
		}
		testsite.WritePage(w, path+" at "+commit, links...)
		_, _ = fmt.Fprintf(w, "<pre>source of%s</pre>", strings.NewReplacer("/", "", ".", "").Replace(path))
	}, 2500)
	got := sitemapTargets(t, dir)
	if files := slices.DeleteFunc(slices.Clone(got), func(target string) bool { return !strings.HasSuffix(target, ".c") }); len(files) != folders*folders {
		t.Errorf("the sitemap lists %d of %d files", len(files), folders*folders)
	}
	if i := slices.IndexFunc(got, func(target string) bool { return strings.Contains(target, "?") }); i >= 0 {
		t.Errorf("the sitemap lists variants, such as %s", got[i])
	}
}

func TestFiveEndlessSpacesCostLittle(t *testing.T) {
	real := testsite.Endless{}.RealPages()
	dir := crawledAndHeld(t, testsite.Endless{}.ServeHTTP, len(real)+5000)
	got := sitemapTargets(t, dir)
	others := slices.DeleteFunc(slices.Clone(got), func(target string) bool { _, found := real[target]; return found })
	if levels := len(glob(t, dir, "levels/*")); len(got)-len(others) != len(real) || len(others) > 20 || levels > 300 {
		t.Errorf("after %d levels the sitemap lists %d of %d real pages, and %q", levels, len(got)-len(others), len(real), others)
	}
}
