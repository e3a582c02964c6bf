package outbound

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/crawldir"
)

func randomLinks(random *rand.Rand, count, domains int) []record.Record {
	links := make([]record.Record, count)
	for i := range links {
		page := random.IntN(40)
		links[i] = record.Record{
			URL:      fmt.Sprintf("https://%c.d%d.test/%d", 'a'+random.IntN(3), random.IntN(domains), random.IntN(3)),
			From:     fmt.Sprintf("https://example.test/%d", page),
			Depth:    page % 3,
			External: random.IntN(10) > 0,
		}
	}
	return links
}

// tablesInMemory defines the two CSV files.
func tablesInMemory(links []record.Record) (urls, domains string) {
	type tally struct {
		references, urls int
		pages            map[string]bool
	}
	depths, tallies := map[string]map[string]int{}, map[string]*tally{}
	for _, l := range links {
		if l.External && depths[l.URL] == nil {
			depths[l.URL] = map[string]int{}
		}
		if l.External {
			depths[l.URL][l.From] = l.Depth
		}
	}
	rows := []string{"url,domain,pages,first_page\n"}
	for _, url := range slices.Sorted(maps.Keys(depths)) {
		pages, name := slices.Sorted(maps.Keys(depths[url])), weburl.Domain(url)
		first := slices.MinFunc(pages, func(a, b string) int { return depths[url][a] - depths[url][b] })
		rows = append(rows, fmt.Sprintf("%s,%s,%d,%s\n", url, name, len(pages), first))
		d := cmp.Or(tallies[name], &tally{pages: map[string]bool{}})
		tallies[name], d.references, d.urls = d, d.references+len(pages), d.urls+1
		for _, page := range pages {
			d.pages[page] = true
		}
	}
	urls, rows = strings.Join(rows, ""), []string{"domain,references,urls,pages\n"}
	byRank := func(a, b string) int { return cmp.Or(tallies[b].references-tallies[a].references, cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(tallies), byRank) {
		d := tallies[name]
		rows = append(rows, fmt.Sprintf("%s,%d,%d,%d\n", name, d.references, d.urls, len(d.pages)))
	}
	return urls, strings.Join(rows, "")
}

func TestTablesEqualCountingInMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{0, 1}, {1, 1}, {50, 2}, {3000, 5}, {3000, 500}, {75_000, 50_000}} {
		links, dir := randomLinks(random, size[0], size[1]), t.TempDir()
		linking := map[string]bool{}
		each := func(visit func(*record.Record) error) (err error) {
			for i := 0; i < len(links) && err == nil; i++ {
				if err = visit(&links[i]); links[i].External {
					linking[links[i].From] = true
				}
			}
			return err
		}
		var pages []string
		if err := Write(each, dir, func(url string) error { pages = append(pages, url); return nil }); err != nil {
			t.Fatal(err)
		}
		urls, domains := tablesInMemory(links)
		for name, want := range map[string]string{crawldir.OutboundURLs: urls, crawldir.OutboundDomains: domains} {
			if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
				t.Errorf("%d links to %d domains: %s differs (%v)", size[0], size[1], name, err)
			}
		}
		if !slices.Equal(pages, slices.Sorted(maps.Keys(linking))) {
			t.Errorf("%d links: the pages that link out are %q", size[0], pages)
		}
	}
}
