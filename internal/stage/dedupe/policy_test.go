package dedupe

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/stage/dedupe/trap"
)

var scale = flag.Int("scale", 1, "size of the simulated sites and of their budget, in tenths; 10 is the default budget")

func scaled(n int) int { return n * *scale / 10 }

func finiteSites() map[string]site {
	return map[string]site{
		"news":                         listed("/news/page/%d", "/news/story-%d", scaled(3000), 30, 0),
		"news with related articles":   listed("/news?page=%d", "/article/%d", scaled(3000), 20, 3),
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
		"tree without cross-links":     tree(4, 4, 4, 4, 4, 4),
		"tree of names": entered("/pool/", func(target string) []string {
			return times(8*min(1, 6-strings.Count(target, "/")), func(i int) string { return target + letters(10*len(target)+i) + "/" })
		}),
		"daily rates": entered("/rates?on=2024-01-01", func(target string) []string {
			return []string{max(dayIn(target).AddDate(0, 0, -1).Format("/rates?on=2006-01-02"), "/rates?on=2023-02-01")}
		}),
		"chain beyond the budget": chain("/photo/%d", scaled(5000)),
		"dated archive":           archive(scaled(5000), 2),
	}
}

// refusing makes the site answer 404 for what no link leads to, and returns its pages.
func (c *crawl) refusing() map[string]int {
	pages := leastDepths(c.site)
	c.exists = func(target string) bool { _, found := pages[target]; return found }
	return pages
}

// Every page of these sites has the same core_hash.
func TestFiniteSitesAreWholeAtTheirLeastDepths(t *testing.T) {
	for name, s := range finiteSites() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCrawl(t, s, scaled(trap.DefaultBudget))
			want := c.refusing()
			c.run(origin, len(want))
			if held := c.held(); !maps.Equal(c.depths, want) || len(held) > 0 || len(c.kept()) != len(want) || c.asked > 30 {
				t.Fatalf("%d of %d pages, and %d made up; held: %+v", len(c.depths), len(want), c.asked, held)
			}
		})
	}
}

// These answer any URL, but make up no link onward.
func TestLenientFiniteSitesAreWhole(t *testing.T) {
	for _, name := range []string{"news", "shop", "chain", "forum", "catalogue", "wiki"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := finiteSites()[name]
			want, c := leastDepths(s), newCrawl(t, s, scaled(trap.DefaultBudget))
			if c.run(origin, len(want)); len(c.kept()) != len(want) {
				t.Fatalf("%d of %d pages; held: %+v", len(c.kept()), len(want), c.held())
			}
		})
	}
}

func TestEndlessSpacesEnd(t *testing.T) {
	search := generated("/search/a", 25, func(r *rand.Rand, _ string) string { return "/search/" + word(r) })
	days := calendar("/calendar/2006-01-02")
	for name, tc := range map[string]struct {
		site site
		most int // requests, if its pages are alike
	}{
		"search": {search, 400},
		"search that nests": {generated("/search/a", 25, func(r *rand.Rand, target string) string {
			return target + "/" + word(r)
		}), 400},
		"search at any depth": {generated("/find/a", 25, func(r *rand.Rand, _ string) string {
			return "/find" + strings.Repeat("/"+word(r), 1+r.IntN(4))
		}), 400},
		"search in a vocabulary": {generated("/s?q=a", 25, func(r *rand.Rand, _ string) string {
			return "/s?q=" + letters(r.IntN(3000)) + "+" + letters(r.IntN(3000))
		}), 400},
		"search with results": {with(search, "/search/", func(target string) []string {
			return times(5, func(i int) string { return fmt.Sprint("/result/", target[8:], i) })
		}), 400},
		"pages at the top": {generated("/a", 3, func(r *rand.Rand, _ string) string { return "/" + word(r) }), 400},
		"random first segments": {generated("/a/x", 25, func(r *rand.Rand, _ string) string {
			return "/" + word(r) + "/x"
		}), 800},
		"random first segments, two a page": {generated("/a/x", 2, func(r *rand.Rand, _ string) string {
			return "/" + word(r) + "/x"
		}), 400},
		"fifty first segments": {generated("/a/x", 25, func(r *rand.Rand, _ string) string {
			return "/" + letters(r.IntN(50)) + "/" + word(r)
		}), 800},
		"eight first segments": {generated("/a/x", 5, func(r *rand.Rand, _ string) string {
			return "/" + letters(r.IntN(8)) + "/" + word(r)
		}), 800},
		"random parameter names": {generated("/q", 10, func(r *rand.Rand, _ string) string { return "/q?" + word(r) + "=1" }), 400},
		"session ids": {generated("/a", 10, func(r *rand.Rand, _ string) string {
			return fmt.Sprintf("/%s/x?s=%d", letters(r.IntN(6)), r.Int())
		}), 400},
		"session ids in the path": {generated("/a", 10, func(r *rand.Rand, _ string) string {
			return fmt.Sprintf("/%x/page/%d", r.Int(), r.IntN(9))
		}), 400},
		"path loop":               {entered("/loop/", func(string) []string { return []string{"a/", "b/"} }), 400},
		"catch-all route":         {func(string) []string { return []string{"about/", "products/", "contact/"} }, 150},
		"endless pages":           {chain("/list?page=%d", 1<<40), 400},
		"calendar":                {days, 400},
		"calendar in three views": {calendar("/day/2006/01/02", "/week/2006/01/02", "/agenda?date=2006-01-02"), 400},
		"calendar with strides":   {strides("/calendar/2006-01-02"), 400},
		"map":                     {grid("/map/%d/%d"), 400},
		"calendar of months":      {months("/calendar/2006/01", "/calendar/2006/01/02"), 400},
		"calendar by parameters":  {months("/events?month=2006-01", "/event-day?on=2006-01-02"), 400},
		"calendar with print views": {with(days, "/calendar/", func(target string) []string {
			return []string{"/print" + target}
		}), 400},
		"calendar that links to the site": {with(days, "/calendar/", func(target string) []string {
			return []string{fmt.Sprint("/news/", chance(target).IntN(scaled(300)))}
		}), 400},
		"filters":              {filters("/shop?", "&", "%s=%d", 12, 4), 400},
		"few wide filters":     {filters("/shop?", "&", "%s=%d", 4, 30), 400},
		"filters in one value": {filters("/shop?f=", ",", "%s-%d", 12, 3), 400},
		"filters in the path":  {filters("/shop/", "/", "%s-%d", 12, 3), 800},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCrawl(t, tc.site, trap.DefaultBudget)
			c.run(origin, tc.most)
			held, kept := c.held(), c.kept()
			t.Logf("%s: %d requests, %d made up, in %d batches; kept %d; %d held", name, len(c.depths), c.asked, c.batches, len(kept), len(held))
			if len(held) == 0 || held[0].Proof == "" || len(c.depths)+c.asked > tc.most {
				t.Errorf("want at most %d requests; held: %+v", tc.most, held[:min(len(held), 2)])
			}
		})
	}
}

func TestTarpitsEndAtTheBudget(t *testing.T) {
	for name, next := range map[string]func(r *rand.Rand, target string) string{
		"under a prefix": func(r *rand.Rand, _ string) string { return "/maze/" + word(r) },
		"relative links": func(r *rand.Rand, target string) string { return target + "/" + word(r) },
		"any path": func(r *rand.Rand, _ string) string {
			return strings.Join(times(1+r.IntN(4), func(int) string { return "/" + letters(r.IntN(200)) }), "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := crawlWithPages(t, generated("/maze/a", 10, next), ownText, 1000, 2000)
			t.Logf("%d requests, %d made up; kept %d", len(c.depths), c.asked, len(c.kept()))
			if held := c.held(); len(held) == 0 || held[0].Proof == "" || len(c.kept()) > 120 {
				t.Errorf("held: %+v", held[:min(len(held), 2)])
			}
		})
	}
}

func TestAHardLimitEndsASiteThatRefusesMadeUpURLs(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func(r *rand.Rand, target string) string{
		"one shape":                func(r *rand.Rand, _ string) string { return "/a/" + word(r) },
		"two that feed each other": func(r *rand.Rand, target string) string { return "/" + string('a'+'b'-target[1]) + "/" + word(r) },
	} {
		c := newCrawl(t, generated("/a/a", 3, next), 4)
		c.exists = func(target string) bool { return !strings.Contains(target, "pipecrawl") }
		if c.run(origin, 4*125*4); len(c.held()) == 0 || len(c.depths) < 4*125 {
			t.Errorf("%s: %d requests; held: %+v", name, len(c.depths), c.held())
		}
	}
}

func TestACalendarGoesOnWhileItHasEvents(t *testing.T) {
	t.Parallel()
	s := with(calendar("/day/2006-01-02"), "/day/", func(target string) []string {
		if day := dayIn(target); day.Year() == 2024 && day.YearDay()%60 == 0 {
			return []string{"/event/" + letters(day.YearDay())}
		}
		return nil
	})
	c := crawlWithPages(t, s, sameText, trap.DefaultBudget, 1000)
	if events := strings.Count(fmt.Sprint(c.kept()), "/event/"); events != 6 || len(c.kept()) > 15 {
		t.Errorf("kept %q", c.kept())
	}
}

func TestASecondListingOfKnownItemsGoesToItsEnd(t *testing.T) {
	t.Parallel()
	const items = 100
	item := func(n int) string { return "/item/" + letters(n) }
	s := site(func(target string) []string {
		n := numbersIn(target)[0]
		switch {
		case target == "/":
			return append(times(items, item), "/list?page=0")
		case strings.HasPrefix(target, "/item/"):
			return nil
		}
		return append(times(min(max(items-n, 0), 1), func(int) string { return item(n) }), "/", fmt.Sprint("/list?page=", n+1))
	})
	if c := crawlWithPages(t, s, sameText, trap.DefaultBudget, 250); !slices.Contains(c.kept(), "/list?page=99") {
		t.Errorf("kept %q", c.kept())
	}
}

func TestAnyURLCanBeLookedUp(t *testing.T) {
	t.Parallel()
	c := crawlWithPages(t, chain("/list?page=%d", 1<<40), sameText, trap.DefaultBudget, 50)
	patterns, err := trap.ReadPatterns(c.opts.Set)
	if err != nil {
		t.Fatal(err)
	}
	if p, found := patterns.Of(origin + "/list?page=5000"); !found || p.Proof != origin+"/list?page=987654321" {
		t.Errorf("a page that was never met is in %+v", p)
	}
	if p, found := patterns.Of(origin + "/about"); found {
		t.Errorf("/about is in %+v", p)
	}
}

func crawlWithPages(t *testing.T, s site, text func(string) string, budget, most int) *crawl {
	t.Helper()
	c := newCrawl(t, s, budget)
	c.text = text
	c.run(origin, most)
	return c
}

func TestACalendarThatSpellsItsDatesIsNotKept(t *testing.T) {
	t.Parallel()
	c := crawlWithPages(t, calendar("/events/2006-01-02"), func(target string) string { return dayIn(target).Format("Monday January") }, trap.DefaultBudget, 600)
	if kept := c.kept(); len(kept) > 2 {
		t.Errorf("kept %q", kept)
	}
}

func TestListingsOfKnownPagesAreWhole(t *testing.T) {
	t.Parallel()
	const posts, tags = 2000, 300
	s := site(func(target string) []string {
		r := chance(target)
		switch tag, page, _ := strings.Cut(target, "?from="); {
		case target == "/":
			return times(posts, func(i int) string { return "/post/" + letters(i) })
		case strings.HasPrefix(target, "/post/"):
			return []string{"/tag/" + letters(r.IntN(tags))}
		default:
			return append(times(10, func(int) string { return "/post/" + letters(r.IntN(posts)) }), tag+"?from="+(page + "x")[:min(len(page)+1, 3)])
		}
	})
	want := leastDepths(s)
	c := crawlWithPages(t, s, textUnless(func(target string) bool { return strings.HasPrefix(target, "/tag/") }), trap.DefaultBudget, len(want))
	if held := c.held(); len(c.depths) != len(want) || len(held) > 0 {
		t.Errorf("%d of %d pages; held: %+v", len(c.depths), len(want), held)
	}
}

func TestRealPagesOfATrapsShapeGoOn(t *testing.T) {
	t.Parallel()
	const pages = 60
	isReal := func(target string) bool { return strings.HasPrefix(target, "/docs/real") }
	s := entered("/docs/real", func(target string) []string {
		r := chance(target)
		if isReal(target) {
			return []string{"/docs/real" + strings.Repeat("x", min(len(target)-len("/docs/real")+1, pages-1)), "/docs/start"}
		}
		return times(5, func(int) string { return "/docs/" + word(r) })
	})
	c := crawlWithPages(t, s, textUnless(func(target string) bool { return !isReal(target) }), trap.DefaultBudget, 3000)
	if kept := c.kept(); len(kept) > pages+3 || len(slices.DeleteFunc(kept, func(target string) bool { return !isReal(target) })) != pages {
		t.Errorf("kept %q", c.kept())
	}
}

func TestFilesGoBeforeTheirVariants(t *testing.T) {
	s := entered("/tree/", func(target string) []string {
		path, query, _ := strings.Cut(target, "?")
		r := chance(query)
		links := times(5, func(int) string { return path + "?id=" + word(r) })
		if strings.Count(path, "/") < 6 {
			links = append(links, times(4, func(i int) string { return strings.TrimSuffix(path+letters(i)+"/?"+query, "?") })...)
		}
		return links
	})
	for name, tc := range map[string]struct {
		text         func(string) string
		budget, most int
	}{
		"variants repeat": {func(target string) string { return strings.Split(target, "?")[0] }, trap.DefaultBudget, 2000},
		"variants differ": {ownText, 400, 3000},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCrawl(t, s, tc.budget)
			c.text, c.exists = tc.text, func(target string) bool { return !strings.Contains(strings.Split(target, "?")[0], "pipecrawl") }
			c.run(origin, tc.most)
			files := slices.DeleteFunc(c.kept(), func(target string) bool { return strings.Contains(target, "?") })
			if want := 1 + 1 + 4 + 16 + 64 + 256; len(files) != want || len(c.held()) == 0 {
				t.Errorf("%d of %d files; held: %+v", len(files), want, c.held())
			}
			t.Logf("%d requests, %d kept", len(c.depths), len(c.kept()))
		})
	}
}

func TestAGivenBudgetIsGuaranteedToRepeats(t *testing.T) {
	c := crawlWithPages(t, generated("/search/a", 25, func(r *rand.Rand, _ string) string { return "/search/" + word(r) }), sameText, trap.DefaultBudget, 300)
	c.opts.Budget, c.opts.Given = 1500, true
	if c.run("", 1600); len(c.depths) < 1500 {
		t.Errorf("%d requests on a budget of 1500", len(c.depths))
	}
}

func TestReleasedPagesAreKept(t *testing.T) {
	s := entered("/find/a", func(target string) []string {
		return times(5*min(1, max(len("/find/aaaaa"), len(target)+strings.Count(target, "pipecrawl"))-len(target)), func(i int) string { return target + string(rune('a'+i)) })
	})
	want := leastDepths(s)
	c := crawlWithPages(t, s, sameText, trap.DefaultBudget, 300)
	c.opts.Budget = 0
	if c.run("", len(want)); len(c.kept()) != len(want) {
		t.Errorf("kept %d of %d pages", len(c.kept()), len(want))
	}
}
