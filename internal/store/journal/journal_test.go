package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/store/journal"
)

const (
	pageA = `{"url":"http://a.test/a","depth":0,"links":2,"external_links":0}` + "\n"
	pageB = `{"url":"http://a.test/b","depth":0,"links":1,"external_links":0}` + "\n"
	dead  = `{"url":"http://a.test/c","depth":0,"status":404}` + "\n"
	link  = `{"url":"http://a.test/x","depth":1}` + "\n"
)

func repair(t *testing.T, pages, links string) (keptPages, keptLinks string, err error) {
	t.Helper()
	files := []string{filepath.Join(t.TempDir(), "pages"), filepath.Join(t.TempDir(), "links")}
	texts := []string{pages, links}
	for i, file := range files {
		if err := os.WriteFile(file, []byte(texts[i]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	_, err = journal.Repair(files[0], files[1])
	for i, file := range files {
		text, _ := os.ReadFile(file)
		texts[i] = string(text)
	}
	return texts[0], texts[1], err
}

func TestRepairKeepsWholePages(t *testing.T) {
	links := func(n int) string { return strings.Repeat(link, n) }
	for name, c := range map[string]struct{ pages, links, wantPages, wantLinks string }{
		"whole":                {pageA + dead + pageB, links(3), pageA + dead + pageB, links(3)},
		"links without a page": {pageA, links(3), pageA, links(2)},
		"a torn page":          {pageA + pageB[:20], links(3), pageA, links(2)},
		"a missing newline":    {pageA + strings.TrimSpace(pageB), links(3), pageA, links(2)},
		"a torn first page":    {pageA[:5], links(2), "", ""},
		"a page without links": {pageA + pageB + dead, links(2) + link[:9], pageA, links(2)},
		"zeros among pages":    {pageA + "\x00\x00" + pageB[2:] + dead, links(3), pageA, links(2)},
		"zeros among links":    {pageA + pageB, link + "\x00" + link[1:] + link, "", ""},
	} {
		if pages, links, err := repair(t, c.pages, c.links); err != nil || pages != c.wantPages || links != c.wantLinks {
			t.Errorf("%s: kept %q and %q, error %v", name, pages, links, err)
		}
	}
}

func TestRepairLeavesOtherFilesAlone(t *testing.T) {
	for _, other := range []string{"my notes\n", "{\n  \"name\": \"package\"\n}\n", `{"event":"login"}` + "\n", "\x28\xb5\x2f\xfd"} {
		for _, files := range [][2]string{{other, link}, {pageA, other}} {
			if pages, links, err := repair(t, files[0], files[1]); err == nil || pages != files[0] || links != files[1] {
				t.Errorf("%q: kept %q and %q, error %v", files, pages, links, err)
			}
		}
	}
}
