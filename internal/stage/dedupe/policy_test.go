package dedupe

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/stage/dedupe/trap"
)

var scale = flag.Int("scale", 1, "size of the simulated sites and of their budget, in tenths; 10 is the default budget")

func scaled(n int) int { return n * *scale / 10 }

func finiteSites() map[string]site {
	return map[string]site{
		"news":                         listed("/news/page/%d", "/news/story-%d", scaled(3000), 50, 0),
		"news with related articles":   listed("/news?page=%d", "/article/%d", scaled(7500), 20, 3),
		"shop":                         listed("/shop/list/%d", "/shop/item/%d", scaled(5000), 10, 0),
		"shop with two items a page":   listed("/shop?page=%d", "/product/x%d-of-ours", scaled(5000), 2, 0),
		"wiki":                         wiki(scaled(100_000)),
		"wiki with three links a page": sparseWiki(scaled(100_000)),
		"wiki with favourites":         wikiWithFavourites(scaled(100_000)),
		"wiki with neighbours":         wikiWithNeighbours(scaled(100_000)),
		"chain":                        chain("/chapter/%d", scaled(1000)),
		"forum":                        forum("/forum/thread/%d", "?page=%d", 1, scaled(100), 20, 1),
		"forum on one board":           forum("/forum/%d", "/%d", 1, 1, scaled(4500), 1),
		"forum with offsets":           forum("/viewtopic.php?t=%d", "&start=%d", 15, scaled(10), 200, 2),
		"forum with all pages shown":   forum("/threads/title.%d/", "page-%d", 1, scaled(50), 100, 29),
		"catalogue":                    tree(scaled(30), 30, 30),
		"dated archive":                archive(scaled(9000), 2),
	}
}

func TestFiniteSitesAreWhole(t *testing.T) {
	for name, s := range finiteSites() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, c := leastDepths(s), newCrawl(t, s, scaled(trap.DefaultBudget))
			c.run(origin, len(want))
			if held := c.held(); len(c.depths) != len(want) || len(held) > 0 {
				t.Fatalf("%d of %d pages; held: %+v", len(c.depths), len(want), held)
			}
			deeper := 0
			for target, depth := range c.depths {
				if depth != want[target] {
					deeper++
				}
			}
			t.Logf("%d pages in %d batches, %d deeper than need be", len(want), c.batches, deeper)
		})
	}
}

func TestEndlessSpacesEnd(t *testing.T) {
	search := generated("/search/a", 25, func(r *rand.Rand, _ string) string { return "/search/" + word(r) })
	days := calendar("/calendar/2006-01-02")
	// These spaces have first levels that other patterns plainly feed, whatever the budget.
	fedLevels := map[string]int{
		"random first segments": 25 * 25, "random first segments, two a page": 256,
		"filters in the path": 300, "path loop": 64,
	}
	for name, tc := range map[string]struct {
		site    site
		budgets float64 // that it may cost
	}{
		"search": {search, 1.1},
		"search that nests": {generated("/search/a", 25, func(r *rand.Rand, target string) string {
			return target + "/" + word(r)
		}), 1.3},
		"search at any depth": {generated("/find/a", 25, func(r *rand.Rand, _ string) string {
			return "/find" + strings.Repeat("/"+word(r), 1+r.IntN(4))
		}), 1.5},
		"search in a vocabulary": {generated("/s?q=a", 25, func(r *rand.Rand, _ string) string {
			return "/s?q=" + letters(r.IntN(3000)) + "+" + letters(r.IntN(3000))
		}), 1.1},
		"search with results": {with(search, "/search/", func(target string) []string {
			return times(5, func(i int) string { return fmt.Sprint("/result/", target[8:], i) })
		}), 2.3},
		"pages at the top": {generated("/a", 3, func(r *rand.Rand, _ string) string { return "/" + word(r) }), 1.1},
		"random first segments": {generated("/a/x", 25, func(r *rand.Rand, _ string) string {
			return "/" + word(r) + "/x"
		}), 1.2},
		"random first segments, two a page": {generated("/a/x", 2, func(r *rand.Rand, _ string) string {
			return "/" + word(r) + "/x"
		}), 1.5},
		"fifty first segments": {generated("/a/x", 25, func(r *rand.Rand, _ string) string {
			return "/" + letters(r.IntN(50)) + "/" + word(r)
		}), 2},
		"eight first segments": {generated("/a/x", 5, func(r *rand.Rand, _ string) string {
			return "/" + letters(r.IntN(8)) + "/" + word(r)
		}), 1.5},
		"random parameter names": {generated("/q", 10, func(r *rand.Rand, _ string) string { return "/q?" + word(r) + "=1" }), 1.4},
		"session ids": {generated("/a", 10, func(r *rand.Rand, _ string) string {
			return fmt.Sprintf("/%s/x?s=%d", letters(r.IntN(6)), r.Int())
		}), 1.5},
		"session ids in the path": {generated("/a", 10, func(r *rand.Rand, _ string) string {
			return fmt.Sprintf("/%x/page/%d", r.Int(), r.IntN(9))
		}), 1.3},
		"path loop":               {entered("/loop/", func(string) []string { return []string{"a/", "b/"} }), 1.1},
		"endless pages":           {chain("/list?page=%d", 1<<30), 1.2},
		"calendar":                {days, 1.1},
		"calendar in three views": {calendar("/day/2006/01/02", "/week/2006/01/02", "/agenda?date=2006-01-02"), 1.5},
		"calendar with strides":   {strides("/calendar/2006-01-02"), 1.6},
		"map":                     {grid("/map/%d/%d"), 1.6},
		"calendar of months":      {months("/calendar/2006/01", "/calendar/2006/01/02"), 2},
		"calendar by parameters":  {months("/events?month=2006-01", "/event-day?on=2006-01-02"), 2},
		"calendar with print views": {with(days, "/calendar/", func(target string) []string {
			return []string{"/print" + target}
		}), 2.1},
		"calendar that links to the site": {with(days, "/calendar/", func(target string) []string {
			return []string{fmt.Sprint("/news/", chance(target).IntN(scaled(300)))}
		}), 1.2},
		"filters":              {filters("/shop?", "&", "%s=%d", 12, 4), 1.3},
		"few wide filters":     {filters("/shop?", "&", "%s=%d", 4, 30), 1.5},
		"filters in one value": {filters("/shop?f=", ",", "%s-%d", 12, 3), 1.1},
		"filters in the path":  {filters("/shop/", "/", "%s-%d", 12, 3), 1.3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			budget := scaled(trap.DefaultBudget)
			c := newCrawl(t, tc.site, budget)
			c.run(origin, 10*budget)
			held := c.held()
			if len(held) == 0 || len(c.depths) < budget || len(c.depths) > int(tc.budgets*float64(budget))+fedLevels[name] {
				t.Errorf("%d requests on a budget of %d", len(c.depths), budget)
			}
			t.Logf("%d requests in %d batches; %d held: %+v", len(c.depths), c.batches, len(held), held[:min(len(held), 2)])
		})
	}
}

func TestRealPagesBesideFiveEndlessSpaces(t *testing.T) {
	t.Parallel()
	real := testsite.Endless{}.RealPages()
	c := newCrawl(t, testsite.Endless{}.Links, scaled(trap.DefaultBudget))
	c.run(origin, len(real)+scaled(20_000)+1000) // without extract's guards, the path loop takes a whole budget
	for target, want := range real {
		if depth, ok := c.depths[target]; !ok || depth != want {
			t.Errorf("%s: requested %t at depth %d, want depth %d", target, ok, depth, want)
		}
	}
	if held := c.held(); len(held) != 5 {
		t.Errorf("held %+v, want the five spaces", held)
	}
}
