package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

func TestFolderIsCrawledWithoutARequest(t *testing.T) {
	t.Parallel()
	host := testsite.Serve(t, testsite.Pages{})
	for _, base := range []string{host.URL + "/", host.URL + "/v2/"} {
		root, dir := t.TempDir(), t.TempDir()
		for name, body := range map[string]string{
			"index.html":       testsite.Page("home", "a", "guide", base+"b.html", "B.html"),
			"a.html":           testsite.Page("a"),
			"b.html":           testsite.Page("b"),
			"guide/index.html": testsite.Page("guide", "../"),
			"alone/index.html": testsite.Page("alone"),
		} {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
			must(t, os.WriteFile(filepath.Join(root, name), []byte(body), 0o666))
		}
		crawl(t, dir, "--root", root, "--delay", "1h", base).exits(0)
		if got, want := strings.ReplaceAll(read(t, dir, "urls.txt"), base, "/"), "/\n/a\n/alone/\n/b.html\n/guide/\n"; got != want {
			t.Errorf("at %s the pages are\n%swant\n%s", base, got, want)
		}
		for _, page := range records(t, dir, "levels/*/pages.jsonl") {
			if page.Orphan != (page.URL == base+"alone/") || (page.Status == 404) != (page.URL == base+"B.html") {
				t.Errorf("got %s", page.Append(nil))
			}
		}
	}
	if host.Requests() > 0 {
		t.Errorf("the host was asked for %v", host.Counts())
	}
}
