package sitemap

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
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

func linkLines(links []record.Record) []string {
	lines := make([]string, len(links))
	for i := range links {
		lines[i] = string(links[i].Append(nil))
	}
	return lines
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

func TestExternalEqualsCountingInMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{0, 1}, {1, 1}, {50, 2}, {3000, 5}, {3000, 500}, {maxHosts * 3 / 2, maxHosts}} {
		links, sitemaps := randomLinks(random, size[0], size[1]), map[string]bool{}
		urls, domains := tablesInMemory(links)
		for _, memory := range []int{aliasMemory, 1000} { // room for all pages, and for some
			dir := t.TempDir()
			check(t, external(input(linkLines(links)), dir, Format{}, t.Errorf, newAliases(memory)))
			if content(t, filepath.Join(dir, externalURLs)) != urls || content(t, filepath.Join(dir, externalDomains)) != domains {
				t.Errorf("%d links to %d domains: the tables differ", size[0], size[1])
			}
			for _, path := range glob(dir, "*.xml") {
				sitemaps[content(t, path)] = true
			}
			random.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
		}
		if len(sitemaps) > 1 {
			t.Errorf("%d links: the sitemap depends on their order", size[0])
		}
	}
}

func BenchmarkExternal(b *testing.B) {
	lines := linkLines(randomLinks(rand.New(rand.NewPCG(1, 2)), 500_000, 5000))
	for b.Loop() {
		check(b, External(input(lines), b.TempDir(), Format{}, b.Errorf))
	}
}
