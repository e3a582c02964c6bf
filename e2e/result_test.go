package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

// topicText returns a paragraph of forty words that depend on the topic.
func topicText(topic string) string {
	var words []string
	for i := range 40 {
		words = append(words, topic+string(rune('a'+i%26))+string(rune('a'+i/26)))
	}
	return "<p>" + strings.Join(words, " ") + "</p>"
}

func sitemapPaths(t *testing.T, dir, origin string) string {
	var paths []string
	for _, after := range strings.Split(read(t, dir, "sitemap.xml"), "<loc>"+origin)[1:] {
		paths = append(paths, after[:strings.Index(after, "<")])
	}
	return strings.Join(paths, " ")
}

func TestCopiesCanonicalsAndDates(t *testing.T) {
	t.Parallel()
	home := testsite.Page("Home", "/index.php", "/amp/", "/lost", "/photo?id=1", "/photo?id=2", "/photo?id=2&ref=x", "/1970", "/2999", "/2020") + topicText("home")
	site := testsite.Pages{
		"/": home, "/index.php": home,
		"/amp/": "<!DOCTYPE html><link rel=canonical href=/>" + home + "<p>View the full site</p>",
		"/lost": "<!DOCTYPE html><link rel=canonical href=/>" + testsite.Page("Home") + topicText("lost"),
	}
	for query, id := range map[string]int{"id=1": 1, "id=2": 2, "id=2&ref=x": 2} {
		site["/photo?"+query] = testsite.Page("Photo", "/index.php") + topicText("photo") + fmt.Sprintf(`<img src="/%d.jpg" alt="">`, id)
	}
	site["/sitemap.xml"] = `<?xml version="1.0"?><urlset>`
	for _, year := range []string{"1970", "2999", "2020"} {
		site["/"+year] = testsite.Page(year, "/index.php")
		site["/sitemap.xml"] += fmt.Sprintf("<url><loc>/%s</loc><lastmod>%[1]s-01-01</lastmod></url>", year)
	}
	site["/sitemap.xml"] += "</urlset>"
	server := testsite.Serve(t, site)
	dir := crawled(t, "--text", server.URL)

	if got, want := sitemapPaths(t, dir, server.URL), "/ /1970 /2020 /2999 /photo?id=1 /photo?id=2"; got != want {
		t.Errorf("the sitemap has %s, want %s", got, want)
	}
	if dates := datesIn(read(t, dir, "sitemap.xml")); len(dates) != 1 || dates[server.URL+"/2020"] != "2020-01-01" {
		t.Errorf("the dates are %v", dates)
	}
	findings := report(t, "audit", "--check", "canonical-to-home,duplicate-content", dir).exits(4).says(`/lost","check":"canonical-to-home"`).stdout.String()
	if strings.Contains(findings, "/amp/") || strings.Contains(findings, "id=1") {
		t.Errorf("false findings:\n%s", findings)
	}
	if content := read(t, dir, "content.jsonl"); !strings.Contains(content, `/index.php","title":"Home","left_out":"duplicate"`) || strings.Count(content, `"left_out"`) != 4 {
		t.Errorf("content.jsonl:\n%s", content)
	}
}

func TestFilesAreComparedBySize(t *testing.T) {
	t.Parallel()
	var round atomic.Int64
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		second := round.Load() == 1
		switch name := r.URL.Path; {
		case name == "/":
			testsite.WritePage(w, "Home", "/a.pdf", "/a.zip", "/a.json", "/a.txt", "/same.pdf", "/chunked.pdf", "/other.pdf")
		case name == "/chunked.pdf" && second:
			http.Redirect(w, r, "/other.pdf", http.StatusMovedPermanently)
		case name == "/chunked.pdf", name == "/other.pdf":
			w.Header().Set("Content-Type", "application/pdf")
			w.(http.Flusher).Flush()
			_, _ = io.WriteString(w, name)
		case name == "/same.pdf", strings.HasPrefix(name, "/a."):
			w.Header().Set("Content-Type", map[string]string{".pdf": "application/pdf", ".zip": "application/zip", ".json": "application/json", ".txt": "text/plain"}[filepath.Ext(name)])
			if second && name != "/same.pdf" {
				name += " and more"
			}
			_, _ = io.WriteString(w, name)
		default:
			http.NotFound(w, r)
		}
	}))
	dir := crawled(t, server.URL)
	round.Store(1)
	crawl(t, dir, "--again").exits(0).says("4 changed.")
	changes := report(t, "diff", "--format", "text", dir).exits(0).says("/a.pdf  (size: 6 -> 15 bytes)", "1 file of unknown size now redirects").stdout.String()
	if strings.Count(changes, "\n") != 4 {
		t.Errorf("the differences:\n%s", changes)
	}
}

func TestServicePagesAreLeftOut(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	putFiles(t, root, map[string]string{
		"index.html": testsite.Page("Home", "/v2/status/404/", "/v2/404/"), "status/404/index.html": testsite.Page("404 Not Found explained"), "404/index.html": testsite.Page("Comic"),
		"404.html": testsite.Page("Not found"), "de/404/index.html": testsite.Page("Nicht gefunden"),
		"google0123456789abcdef.html": "google-site-verification: google0123456789abcdef.html",
	})
	dir := crawled(t, "--root", root, "--audit", "https://example.test/v2/")
	if got, want := sitemapPaths(t, dir, "https://example.test/v2"), "/ /404/ /status/404/"; got != want || strings.Count(read(t, dir, "left-out.csv"), ",service,") != 3 {
		t.Errorf("the sitemap has %s, want %s; left out:\n%s", got, want, read(t, dir, "left-out.csv"))
	}
	findings := report(t, "audit", dir).exits(0).stdout.String()
	for _, name := range []string{"404.html", "de/404", "google"} {
		if strings.Contains(findings, name) {
			t.Errorf("%s has a finding:\n%s", name, findings)
		}
	}
	report(t, "pages", dir).exits(0).says(`"section":"/v2/status/"`, `"section":"/v2/"`)
}

func TestPagesAndLinks(t *testing.T) {
	t.Parallel()
	pages := testsite.Pages{
		"/":       testsite.Page("Café", "/blog/a", "/old", "http://elsewhere.test/"),
		"/blog/a": "<!DOCTYPE html><meta name=robots content=noindex><link rel=canonical href=/>" + testsite.Page("=1+1", "/old"),
	}
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/old": "/gone", "/moved": "/blog/a"}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusMovedPermanently)
			return
		}
		pages.ServeHTTP(w, r)
	}))
	dir, site := crawled(t, "--no-report", server.URL), server.URL
	report(t, "pages", dir).exits(0).says(
		`"verdict":"ok","indexable":true,"section":"/","inlinks":1}`,
		`"verdict":"ok","indexable":false,"left_out":"noindex","section":"/blog/","inlinks":1}`,
		`"verdict":"dead","final_url":"`+site+`/gone","indexable":false,"section":"/","inlinks":2}`)
	if csv := report(t, "pages", "--format", "csv", dir).exits(0).says(",Café,", ",'=1+1,").stdout.String(); !strings.HasPrefix(csv, "\uFEFFurl,") || strings.Count(csv, "\n") != 5 {
		t.Errorf("as CSV:\n%s", csv)
	}
	if links := report(t, "links", dir, "--to", "/old").exits(0).stdout.String(); strings.Count(links, `"status":301,"verdict":"dead"`) != 2 || strings.Count(links, "\n") != 2 {
		t.Errorf("the links to /old:\n%s", links)
	}
	if links := report(t, "links", "--from", site, "--format", "text", dir).exits(0).says("elsewhere.test/  unchecked").stdout.String(); strings.Count(links, "\n") != 3 {
		t.Errorf("the links from /:\n%s", links)
	}
	report(t, "links", "--to", "", dir).exits(2)

	list := t.TempDir()
	putFiles(t, list, map[string]string{"urls": site + "/moved\n"})
	if got := read(t, crawled(t, "--list", filepath.Join(list, "urls")), "list.csv"); !strings.HasSuffix(got, ",200,ok,'=1+1,true,"+site+"/\n") {
		t.Errorf("list.csv:\n%s", got)
	}
}
