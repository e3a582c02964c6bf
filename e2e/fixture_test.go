package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// fixtureSite is http://fixture.test/, as the fixtures saw it. Neither may ever change.
func fixtureSite() testsite.Pages {
	site := testsite.Pages{
		"/":     testsite.Page("Home", "/gate", "/day/1001", "http://elsewhere.test/"),
		"/gate": testsite.Page("Gate", "/yard/"), "/yard/": testsite.Page("Yard", "/hall/"),
	}
	for day := 1001; day <= 1008; day++ {
		site[fmt.Sprint("/day/", day)] = testsite.Page("Day", fmt.Sprint("/day/", min(day+1, 1008)))
	}
	var items []string
	for i := range 200 {
		items = append(items, fmt.Sprintf("/item/%x", sha256.Sum256([]byte{byte(i)})))
		site[items[i]] = testsite.Page("Item", "/gone")
	}
	site["/hall/"] = testsite.Page("Hall", items...)
	return site
}

// Each fixture is a crawl directory of a released format, killed in the middle
// of a level, with compressed levels, kept bodies, held links and a run in its set.
// From format 2 on that is its second round, with a deferred URL; --max-pages 12 had stopped the first.
func TestEarlierFormatsFinish(t *testing.T) {
	t.Parallel()
	fixtures := glob(t, "testdata", "format-*")
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, fixture := range fixtures {
		site, dir := fixtureSite(), filepath.Join(t.TempDir(), "crawl")
		proxy := testsite.Serve(t, testsite.Elsewhere(map[string]http.Handler{"fixture.test": site}))
		must(t, os.CopyFS(dir, os.DirFS(fixture)))
		recorded := strings.Count(read(t, dir, "levels/00004/pages.jsonl"), `{"url":"http://fixture.test/item/`)

		crawl(t, dir, "--status").exits(0).says("unfinished")
		crawl(t, dir, "--proxy", proxy.URL, "--pattern-budget", "0").exits(0).says("complete")
		items := 0
		for target := range proxy.Counts() {
			if strings.Contains(target, "/item/") {
				items++
			}
		}
		// The items are all alike, so each has a second look, and fetch now and then makes a control.
		if urls := strings.Count(read(t, dir, "urls.txt"), "\n"); urls != len(site) || items < 200-recorded || items > 202-recorded || repeats(proxy, 0) > items+25 {
			t.Errorf("%s: %d URLs of %d, after requests for %d items of %d pending, and %d repeats", fixture, urls, len(site), items, 200-recorded, repeats(proxy, 0))
		}
		report := filepath.Join(testbin.Dir(t), "report")
		start(t, report, "broken", dir).exits(4).says("/gone")
		start(t, report, "why", "http://fixture.test/day/1008", dir).exits(0).says("/day/1001", "/day/1007")
		if exists(fixture, "rounds") {
			start(t, report, "diff", dir).exits(0)
			crawl(t, dir, "--status").exits(0).says("Since the round of")
		}
	}
}
