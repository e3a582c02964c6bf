package e2e_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// archivedFiles is a site of so many pages, with assets, a large download, a redirect and a dead link.
func archivedFiles(pages int) map[string]string {
	files := map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /private\n",
		"/":           `<title>Home</title><link rel=stylesheet href=/main.css><a href=/0.html>0</a><a href=/old>old</a><a href=/private>private</a><a href=/gone>gone</a><a href=/big.pdf>pdf</a><img src=/logo.png>`,
		"/main.css":   `body { background: url(back.png) }`,
		"/back.png":   "\x89PNG back", "/logo.png": "\x89PNG logo",
		"/big.pdf": strings.Repeat("%PDF\x00\xff", 200_000),
	}
	for i := range pages {
		files[fmt.Sprintf("/%d.html", i)] = testsite.Page(fmt.Sprint("Page ", i), fmt.Sprintf("/%d.html", (3*i+1)%pages), fmt.Sprintf("/%d.html", (3*i+2)%pages), fmt.Sprintf("/%d.html", (3*i+3)%pages))
	}
	return files
}

// serveFiles sends text compressed and in chunks, and sets a cookie each time.
func serveFiles(t *testing.T, files map[string]string) *testsite.Server {
	types := map[string]string{"": "text/html", ".html": "text/html", ".css": "text/css", ".txt": "text/plain", ".png": "image/png", ".pdf": "application/pdf"}
	return testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, ok := files[r.URL.Path]
		media := types[path.Ext(r.URL.Path)]
		w.Header().Set("Set-Cookie", "sid=s3cret")
		w.Header().Set("Content-Type", media)
		switch {
		case r.URL.Path == "/old":
			http.Redirect(w, r, "/1.html", http.StatusMovedPermanently)
		case !ok:
			http.NotFound(w, r)
		case strings.HasPrefix(media, "text/") && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip"):
			w.Header().Set("Content-Encoding", "gzip")
			w.(http.Flusher).Flush()
			z := gzip.NewWriter(w)
			_, _ = io.WriteString(z, body)
			_ = z.Close()
		default:
			w.Header().Set("Content-Length", fmt.Sprint(len(body)))
			_, _ = io.WriteString(w, body)
		}
	}))
}

// conclusions are the URLs, the links and the audit of a crawl.
func conclusions(t *testing.T, dir string) []string {
	t.Helper()
	audit := start(t, filepath.Join(testbin.Dir(t), "report"), "audit", "--skip", "slow", dir).exits(4)
	lines := strings.Split(read(t, dir, "urls.txt")+audit.stdout.String(), "\n")
	for _, links := range glob(t, dir, "levels/*/links.jsonl") {
		lines = append(lines, strings.Split(read(t, links), "\n")...)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func TestReplayWithTheServerGone(t *testing.T) {
	t.Parallel()
	site := serveFiles(t, archivedFiles(12))
	live := crawled(t, "--audit", "--warc", site.URL)
	wget := t.TempDir()
	testbin.Need(t, "wget")
	start(t, "wget", "-q", "--no-proxy", "--mirror", "-P", wget, "--warc-file", wget+"/site", site.URL+"/").exits(8) // for the dead link
	site.Close()

	want := conclusions(t, live)
	for _, archive := range []string{live, wget + "/site.warc.gz"} {
		if got := conclusions(t, crawled(t, "--audit", "--replay", archive, site.URL)); !slices.Equal(got, want) {
			t.Errorf("from %s:\n%s\nwant:\n%s", archive, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}

	dir := t.TempDir()
	crawl(t, dir, "--replay", wget+"/site.warc.gz", "--ignore-robots", site.URL).exits(0).says("unchecked")
	if !slices.ContainsFunc(records(t, dir, "levels/*/pages.jsonl"), func(r record.Record) bool {
		return r.URL == site.URL+"/private" && r.Error == record.ErrorUnchecked
	}) {
		t.Error("a URL that the archive lacks is not unchecked")
	}
}
