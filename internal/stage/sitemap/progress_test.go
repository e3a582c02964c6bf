package sitemap

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

// A kill may leave either file cut anywhere.
func TestResumesFromAnyCut(t *testing.T) {
	site := testsite.Serve(t, testsite.Pages{
		"/sitemap.xml": index("/a.xml", "/gone.xml", "/b.xml"),
		"/a.xml":       "<urlset><url><loc>/a1</loc></url><url><loc>/a2</loc></url></urlset>",
		"/b.xml":       onePage,
	})
	dir := t.TempDir()
	resume := func() string {
		out := &strings.Builder{}
		readAll(t, []string{site.URL}, out, web.Defaults(), ReadOptions{Resume: dir, Unread: filepath.Join(dir, "unread")})
		return out.String() + content(t, filepath.Join(dir, "unread"))
	}
	want, files := resume(), glob(dir, "read-*")
	if before := site.Counts(); strings.Count(want, "\n") != 4 || resume() != want || site.Counts()["/a.xml"] != before["/a.xml"] {
		t.Fatalf("requests %v, output:\n%s", site.Counts(), want)
	}
	whole := []string{content(t, files[0]), content(t, files[1])}
	for cut := range files {
		for size := 0; size < len(whole[cut]); size += 37 {
			check(t, os.WriteFile(files[1-cut], []byte(whole[1-cut]), 0o666))
			check(t, os.WriteFile(files[cut], []byte(whole[cut][:size]), 0o666))
			if got := resume(); got != want {
				t.Fatalf("%s cut at %d:\n%s", files[cut], size, got)
			}
		}
	}
}

// No site answers until all have been asked.
func TestSitesAreReadSideBySide(t *testing.T) {
	const sites = 20
	var asked sync.WaitGroup
	asked.Add(sites)
	mux := http.NewServeMux()
	mux.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, _ *http.Request) {
		asked.Done()
		asked.Wait()
		_, _ = io.WriteString(w, onePage)
	})
	var roots []string
	for range sites {
		roots = append(roots, testsite.Serve(t, mux).URL)
	}
	out := &strings.Builder{}
	if warnings := readAll(t, roots, out, web.Defaults(), ReadOptions{}); strings.Count(out.String(), "/page") != sites || warnings != "" {
		t.Errorf("output:\n%swarnings: %s", out, warnings)
	}
}
