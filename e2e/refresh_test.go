package e2e_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pipecrawl/internal/dev/testsite"
)

func TestRoundsFromOneCronLine(t *testing.T) {
	t.Parallel()
	var pages atomic.Int64
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site, links := testsite.Pages{}, []string{}
		for n := range pages.Load() - 1 {
			links = append(links, fmt.Sprint("/", n))
			site[links[n]] = testsite.Page(links[n])
		}
		site["/"] = testsite.Page("Home", links...)
		site.ServeHTTP(w, r)
	}))
	dir, root := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(root, "index.html"), []byte("ours"), 0o666))
	line := []string{"--step", "--refresh", "7d", "--keep-rounds", "0", "--publish", root, server.URL}
	published := func() int { return strings.Count(read(t, root, "sitemap.xml"), "<loc>") }

	var sizes []int64
	for _, round := range []struct{ pages, published, code int }{{20, 20, 0}, {30, 30, 0}, {20, 20, 0}, {3, 20, 1}} {
		pages.Store(int64(round.pages))
		crawl(t, dir, line...).exits(0)
		last := crawl(t, dir, line...).exits(round.code)
		before := server.Requests()
		crawl(t, dir, line...).exits(round.code)
		if published() != round.published || server.Requests() != before {
			t.Fatalf("a site of %d pages: %d are published, want %d; the run after the last made %d requests\n%s",
				round.pages, published(), round.published, server.Requests()-before, &last.stderr)
		}
		sizes = append(sizes, diskUse(t, dir))
		if round.code == 0 {
			aWeekAgo := time.Now().Add(-7 * 24 * time.Hour)
			must(t, os.Chtimes(filepath.Join(dir, "done"), aWeekAgo, aWeekAgo))
		}
	}
	if sizes[2] > sizes[0]+1024 {
		t.Errorf("the same site took %d bytes in the first round and %d in the third", sizes[0], sizes[2])
	}

	crawl(t, dir, "--force").exits(0)
	if files := glob(t, root, "*"); published() != 3 || len(files) != 2 || read(t, root, "index.html") != "ours" {
		t.Errorf("after --force %d pages are published, among %v", published(), files)
	}
	pages.Store(30)
	crawl(t, dir, "--fresh", "--max-pages", "10").exits(1).says("not published", "--max-pages")
	if published() != 3 {
		t.Errorf("a crawl that --max-pages stopped was published")
	}
}

func diskUse(t *testing.T, dir string) (size int64) {
	must(t, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	return size
}
