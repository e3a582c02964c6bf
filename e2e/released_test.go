package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// releasedSite is http://fixture.test/ as the crawls in testdata/released saw it in
// their first or second round. Neither it nor they may ever change.
func releasedSite(round int) http.Handler {
	page := func(title, head, main string) string {
		return "<!DOCTYPE html><html lang=en><title>" + title + "</title>" + head +
			`<nav><a href="/">Home</a></nav><main><h1>` + title + "</h1>" + main + "</main>"
	}
	prose := func(topic string) string {
		return "<p>" + strings.Repeat("This page tells of "+topic+" at some length. ", 8) + `</p><img src="/` + topic + `.png" alt="">`
	}
	home := ""
	for _, path := range strings.Fields("/news /about /about?print=1 /copy /hidden /old /loop /gone /mail /report.pdf /deep/ http://elsewhere.test/") {
		home += fmt.Sprintf(`<a href="%s">%[1]s</a> `, path)
	}
	pages := map[string]string{
		"/":              page("Home", "", home),
		"/news":          page("News", "", prose([]string{"frost", "thaw"}[round-1])),
		"/about":         page("About", "", prose("us")),
		"/about?print=1": page("About", "", prose("us")),
		"/copy":          page("Copy", `<link rel=canonical href="/old">`, prose("copies")),
		"/hidden":        page("Hidden", "<meta name=robots content=noindex>", prose("hiding")),
		"/new":           page("New", "", prose("moving")),
		"/deep/":         page("Deep", "", `<a href="/deep/end">On</a>`),
		"/deep/end":      page("End", "", prose("ends")),
	}
	redirects := map[string]string{"/old": "/new", "/loop": "/loop", "/mail": "mailto:owner@fixture.test"}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Last-Modified", fmt.Sprintf("Mon, 0%d Jun 2020 00:00:00 GMT", round)) // a rebuild renews them all
		switch target := r.URL.RequestURI(); {
		case redirects[target] != "":
			w.Header().Set("Location", redirects[target])
			w.WriteHeader(http.StatusMovedPermanently)
		case pages[target] != "":
			http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1", Path: "/"})
			_, _ = io.WriteString(w, pages[target])
		case target == "/report.pdf":
			_, _ = io.WriteString(w, "%PDF-1.4 a report")
		default:
			http.NotFound(w, r)
		}
	})
}

// openReleased copies a crawl that a released version wrote, and serves its site as it was in that round.
func openReleased(t *testing.T, name string, round int) (dir string, proxy *testsite.Server) {
	dir = filepath.Join(t.TempDir(), "crawl")
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "released", name))))
	return dir, testsite.Serve(t, testsite.Elsewhere(map[string]http.Handler{"fixture.test": releasedSite(round)}))
}

func report(t *testing.T, args ...string) *run {
	t.Helper()
	return start(t, filepath.Join(testbin.Dir(t), "report"), args...)
}

// reportsAsReleased expects what cdadf21 says of a finished crawl of releasedSite.
func reportsAsReleased(t *testing.T, dir string) {
	t.Helper()
	report(t, "summary", "--json", dir).exits(0).says(`"state":"complete"`, `"pages":14,`, `"internal_urls":10,`, `"dead":2,`, `"noindex":1,`)
	if broken := report(t, "broken", dir).exits(4).says("/gone", "/loop").stdout.String(); strings.Count(broken, "\n") != 2 {
		t.Errorf("broken links:\n%s", broken)
	}
	report(t, "audit", "--check", "canonical-target,redirect-loop", dir).exits(4).says("2 errors")
	report(t, "why", "/deep/end", dir).exits(0).says(`"On"`, "200 OK")
	report(t, "pages", "--format", "text", dir).exits(0).says("/about?print=1  200  ok  duplicate", "/copy  200  ok  canonical")
}

func TestReleasedCrawlsGoOn(t *testing.T) {
	t.Parallel()
	for name, round := range map[string]int{"format-1-finished": 1, "format-2-finished": 2, "format-2-half-done": 2} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, proxy := openReleased(t, name, round)
			format := read(t, dir, "format")
			if exists(dir, "done") {
				reportsAsReleased(t, dir)
				if crawl(t, dir).exits(0); read(t, dir, "format") != format {
					t.Error("a run with nothing to do changed the format")
				}
			} else {
				report(t, "summary", dir).exits(0).says("unfinished, 2 URLs pending in level 2")
				crawl(t, dir, "--proxy", proxy.URL).exits(0)
				reportsAsReleased(t, dir)
			}
			if round == 2 {
				if changes := report(t, "diff", "--format", "text", dir).exits(0).stdout.String(); changes != "changed      http://fixture.test/news  (main text)\n" {
					t.Errorf("from the first round to the second:\n%s", changes)
				}
			}

			dates := datesIn(read(t, dir, "sitemap.xml"))
			crawl(t, dir, "--again", "--proxy", proxy.URL).exits(0).says("no change")
			reportsAsReleased(t, dir)
			if changes := report(t, "diff", dir).exits(0).stdout.String(); changes != "" {
				t.Errorf("an unchanged site differs after the upgrade:\n%s", changes)
			}
			now := datesIn(read(t, dir, "sitemap.xml"))
			for url, date := range now {
				if dates[url] != date {
					t.Errorf("the lastmod of %s moved from %q to %q", url, dates[url], date)
				}
			}
			if len(now) != 7 || read(t, dir, "format") == format || len(glob(t, dir, "rounds/*/snapshot")) > 0 {
				t.Errorf("%d pages have a lastmod, and the directory holds %v", len(now), glob(t, dir, "rounds/*/*"))
			}
			for _, request := range proxy.Log() {
				if strings.HasSuffix(request.Target, "test/") && request.Header.Get("Cookie") != "visit=1" {
					t.Errorf("the saved cookie is lost: %v", request.Header)
				}
			}
		})
	}
}

func datesIn(sitemap string) map[string]string {
	dates := map[string]string{}
	for _, entry := range regexp.MustCompile(`<loc>([^<]*)</loc><lastmod>([^<]*)<`).FindAllStringSubmatch(sitemap, -1) {
		dates[entry[1]] = entry[2]
	}
	return dates
}
