package e2e_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

// deployPreview serves the garden as a host for previews does: closed to robots, and with the public URLs as canonicals.
func deployPreview(t *testing.T) *testsite.Server {
	return testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		own := "http://" + r.Host
		page := func(more string) string {
			return strings.Replace(soundPage(r.URL.Path, more), "</head>", `<link rel=canonical href="`+garden+r.URL.Path+`"></head>`, 1)
		}
		w.Header().Set("X-Robots-Tag", "noindex")
		if r.URL.Path == "/draft" {
			w.Header().Add("X-Robots-Tag", "noindex, noarchive")
		}
		version{
			"/robots.txt":  "User-agent: *\nDisallow: /\nDisallow: /private\nSitemap: " + own + "/sitemap.xml",
			"/sitemap.xml": fmt.Sprintf("<urlset><url><loc>%s/</loc></url><url><loc>%s/lonely</loc></url></urlset>", garden, own),
			"/": page(`<a href="` + own + `/roses">Roses</a> <a href="` + garden + `/old">Old</a> <a href="/gone">Gone</a> <a href="/draft">Draft</a>
				<a href="/private">Private</a> <a href="http://www.garden.example/roses">Roses again</a>`),
			"/old": "301 " + own + "/roses", "/roses": page(""), "/lonely": page(""), "/draft": page(""),
		}.ServeHTTP(w, r)
	}))
}

func TestPreviewIsAuditedAsThePublicSite(t *testing.T) {
	t.Parallel()
	preview, dir := deployPreview(t), t.TempDir()
	crawl(t, dir, "--audit", "--preview", preview.URL, garden).exits(0).says("served from "+preview.URL, "noindex header and Disallow: / set aside")
	reportAudit(t, "--skip", "not-in-sitemap", dir).exits(4).finds(garden, "broken-link / /gone", "link-to-redirect / /old", "orphan /lonely", "noindex /draft",
		"link-to-redirect / http://www.garden.example/roses", "refused / /private")
	if got, want := read(t, dir, "urls.txt"), fmt.Sprintf("%[1]s/\n%[1]s/draft\n%[1]s/lonely\n%[1]s/roses\n", garden); got != want {
		t.Errorf("urls.txt:\n%swant:\n%s", got, want)
	}
	if sitemap := read(t, dir, "sitemap.xml"); strings.Contains(sitemap, preview.URL) || strings.Count(sitemap, "<loc>") != 3 {
		t.Errorf("the sitemap: %s", sitemap)
	}

	// Each run is a new round, from whichever preview it names.
	next := deployPreview(t)
	crawl(t, dir, "--preview", next.URL).exits(0).says("no change")
	if next.Counts()["/roses"] == 0 {
		t.Error("the new preview was not asked")
	}
	crawl(t, dir, "--preview=false").exits(2).says("--fresh")
	crawl(t, t.TempDir(), "--preview", preview.URL+"/v2/", garden).exits(2).says("public path")
	crawl(t, t.TempDir(), "--preview", "http://me:secret@127.0.0.1:1", garden).exits(2).says("credentials")
}

func TestPreviewWithoutTheOptionGetsNoAllClear(t *testing.T) {
	t.Parallel()
	page := func(path, more string) string {
		return strings.Replace(soundPage(path, more), "</head>", `<link rel=canonical href="`+garden+path+`"></head>`, 1)
	}
	url, _ := versions(t, version{
		"/": page("/", `<a href="/roses">Roses</a>`), "/roses": page("/roses", ""), "/sitemap.xml": "<urlset><url><loc>" + garden + "/lonely</loc></url></urlset>",
	})
	dir := t.TempDir()
	crawl(t, dir, url).exits(0).says("--preview " + url)
	reportAudit(t, dir).exits(4).says("--preview", "the sitemap lists no URL of this crawl").finds(url, "canonical-elsewhere / "+garden+"/")
	for format, warning := range map[string]string{"text": "but no page is indexable", "junit": `errors="1"`, "github": "::error", "sarif": `"executionSuccessful":false`} {
		if out := reportAudit(t, "--skip", "canonical-elsewhere", "--format", format, dir).exits(1).stdout.String(); !strings.Contains(out, warning) {
			t.Errorf("as %s it lacks %s:\n%s", format, warning, out)
		}
	}
}

func TestFolderFollowsItsRedirectsFile(t *testing.T) {
	t.Parallel()
	site, dir := t.TempDir(), t.TempDir()
	putFiles(t, site, map[string]string{
		"_redirects": "\uFEFF# Moved\r\n/old  /roses  301\r\n  /news/:year/*  /blog/:splat  302 # by year\r\n/find q=:q /blog/:q\r\n/kept /roses\r\n/forced /roses 301!\r\n" +
			"/de/* /roses 302 Language=de\r\n/api/* https://api.garden.example/:splat 200\r\n/alias /roses.html 200\r\nnot a rule\r\n/closed/* /404.html 404\r\n",
		"index.html": topic("home", "/old", "/news/2020/frost", "/find?q=frost", "/kept", "/forced", "/de/x", "/api/x", "/alias", "/roses/", "/closed/x"),
		"roses.html": topic("rose"), "kept.html": topic("kept"), "forced.html": topic("forced"), "blog/frost.html": topic("frost"), "404.html": topic("not found"),
	})
	crawl(t, dir, "--root", site, garden).exits(0)
	got := map[string]string{}
	for _, page := range records(t, dir, "levels/*/pages.jsonl") {
		got[strings.TrimPrefix(page.URL, garden)] = fmt.Sprint(page.Status, strings.TrimPrefix(page.Location, garden), page.Error, page.Title)
	}
	for path, want := range map[string]string{
		"/old": "301/roses", "/news/2020/frost": "302/blog/frost", "/find?q=frost": "301/blog/frost", "/kept": "200kept", "/forced": "301/roses",
		"/de/x": "404", "/api/x": "0unchecked", "/alias": "200rose", "/roses/": "301/roses", "/closed/x": "404",
	} {
		if got[path] != want {
			t.Errorf("%s answers %s, want %s", path, got[path], want)
		}
	}
	crawl(t, dir, "--fallback", "nope.html").exits(2).says("no file of")
	crawl(t, t.TempDir(), "--fallback", filepath.Join(site, "index.html"), garden).exits(2).says("needs --root")
}
