package dedupe

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/stage/dedupe/trap"
)

// What core_hash sees of the pages of a simulated site.
func sameText(string) string       { return "" }
func ownText(target string) string { return target }

func textUnless(repeats func(target string) bool) func(string) string {
	return func(target string) string {
		if repeats(target) {
			return ""
		}
		return target
	}
}

func crawlWithPages(t *testing.T, s site, text func(string) string, budget, most int) *crawl {
	t.Helper()
	c := newCrawl(t, s, budget)
	c.text = text
	c.run(origin, most)
	return c
}

func TestPatternsOfRepeatsAreHeldEarly(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		site site
		most int // requests
	}{
		"search":      {generated("/search/a", 25, func(r *rand.Rand, _ string) string { return "/search/" + word(r) }), 300},
		"wide search": {generated("/s?q=a", 90, func(r *rand.Rand, _ string) string { return "/s?q=" + word(r) }), 400},
		"search in a small vocabulary": {generated("/s?q=a", 25, func(r *rand.Rand, _ string) string {
			return "/s?q=" + letters(r.IntN(5000))
		}), 300},
		"session ids": {generated("/a", 10, func(r *rand.Rand, _ string) string {
			return fmt.Sprintf("/%s/x?s=%d", letters(r.IntN(6)), r.Int())
		}), 500},
		"calendar":                {calendar("/calendar/2006-01-02"), 300},
		"calendar in three views": {calendar("/day/2006/01/02", "/week/2006/01/02", "/agenda?date=2006-01-02"), 300},
		"calendar of months":      {months("/calendar/2006/01", "/calendar/2006/01/02"), 500},
		"endless pages":           {chain("/list?page=%d", 1<<30), 400},
		"catch-all route":         {func(target string) []string { return []string{"docs/", "blog/", "about/"} }, 400},
		"filters":                 {filters("/shop?", "&", "%s=%d", 12, 3), 900},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := crawlWithPages(t, tc.site, sameText, trap.DefaultBudget, tc.most)
			held, kept := c.held(), c.kept()
			if len(held) == 0 || len(kept) > 20 {
				t.Errorf("held %+v, and kept %d pages", held, len(kept))
			}
			t.Logf("%d requests in %d batches; kept %d; %d held", len(c.depths), c.batches, len(kept), len(held))
		})
	}
}

// Listings have only links and numbers, so that all of them repeat one another.
func TestFiniteSitesAreWholeWithTheirPages(t *testing.T) {
	isListing := func(target string) bool {
		return strings.Contains(target, "/board/") || strings.Contains(target, "/list/") || strings.HasPrefix(target, "/archive/") ||
			strings.HasPrefix(target, "/news/page/") || strings.HasPrefix(target, "/news?") || strings.HasPrefix(target, "/shop?")
	}
	sites := finiteSites()
	for name, text := range map[string]func(string) string{
		"news": textUnless(isListing), "news with related articles": textUnless(isListing), "dated archive": textUnless(isListing),
		"shop with two items a page": textUnless(isListing), "forum": textUnless(isListing),
		"wiki": sameText, "catalogue": sameText, "chain": sameText, // numbered pages may differ in no more than their numbers
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := leastDepths(sites[name])
			c := crawlWithPages(t, sites[name], text, scaled(trap.DefaultBudget), len(want))
			if held := c.held(); len(c.depths) != len(want) || len(held) > 0 || len(c.kept()) != len(want) {
				t.Errorf("%d of %d pages; held: %+v", len(c.depths), len(want), held)
			}
		})
	}
}

func TestACalendarThatSpellsItsDatesIsNotKept(t *testing.T) {
	t.Parallel()
	c := crawlWithPages(t, calendar("/events/2006-01-02"), func(target string) string { return dayIn(target).Format("Monday January") }, trap.DefaultBudget, 600)
	if kept := c.kept(); len(kept) > 2 {
		t.Errorf("kept %q", kept)
	}
}

// Every page of these sites has the same core_hash.
func TestPagesThatDifferOnlyInTheirNamesAreWhole(t *testing.T) {
	shop := func(item func(n int) string) site {
		return entered("/list?page=0", func(target string) []string {
			if !strings.HasPrefix(target, "/list?") {
				return nil
			}
			n := numbersIn(target)[0]
			return append(times(20, func(i int) string { return item(20*n + i) }), fmt.Sprint("/list?page=", min(n+1, 59)))
		})
	}
	for name, s := range map[string]site{
		"sizes":              shop(func(n int) string { return fmt.Sprintf("/bolt/m%d-x%d", n/30, n%30) }),
		"names":              shop(func(n int) string { return "/town/" + letters(n) }),
		"names in the query": shop(func(n int) string { return "/weather?town=" + letters(n) }),
		"codes":              shop(func(n int) string { return fmt.Sprintf("/part/%x", chance(letters(n)).Uint64()) }),
		"folders": entered("/pool/", func(target string) []string {
			return times(8*min(1, 6-strings.Count(target, "/")), func(i int) string { return target + letters(10*len(target)+i) + "/" })
		}),
		"a chain of sizes": entered("/bolt/m0-x0", func(target string) []string {
			n := min(30*numbersIn(target)[0]+numbersIn(target)[1]+1, 399)
			return []string{fmt.Sprintf("/bolt/m%d-x%d", n/30, n%30)}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := leastDepths(s)
			if c := crawlWithPages(t, s, sameText, trap.DefaultBudget, len(want)); len(c.kept()) != len(want) {
				t.Errorf("%d of %d pages; held: %+v", len(c.kept()), len(want), c.held())
			}
		})
	}
}

func TestAGalleryIsWhole(t *testing.T) {
	t.Parallel()
	photos := scaled(10_000)
	c := crawlWithPages(t, chain("/photo/%d", photos), ownText, scaled(trap.DefaultBudget), photos+1)
	if held := c.held(); len(c.depths) != photos+1 || len(held) > 0 {
		t.Errorf("%d of %d pages; held: %+v", len(c.depths), photos+1, held)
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

func TestNestedParametersAreHeldWhateverThePagesSay(t *testing.T) {
	s := site(func(target string) []string {
		return []string{"/", "/a", "/b", "/login?next=" + url.QueryEscape(target), "/register?next=" + url.QueryEscape(target)}
	})
	if kept := crawlWithPages(t, s, ownText, trap.DefaultBudget, 300).kept(); !slices.Equal(kept, []string{"/", "/a", "/b"}) {
		t.Errorf("kept %q", kept)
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
	c := crawlWithPages(t, s, textUnless(func(target string) bool { return !isReal(target) }), trap.DefaultBudget, 500)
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
		"variants differ": {ownText, 1000, 3500},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := crawlWithPages(t, s, tc.text, tc.budget, tc.most)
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
	c.opts.Budget, c.opts.Guaranteed = 1500, true
	if c.run("", 1600); len(c.depths) < 1500 {
		t.Errorf("%d requests on a budget of 1500", len(c.depths))
	}
}

func TestReleasedPagesAreKept(t *testing.T) {
	s := entered("/find/a", func(target string) []string {
		return times(5*min(1, len("/find/aaaaaa")-len(target)), func(i int) string { return target + string(rune('a'+i)) })
	})
	want := leastDepths(s)
	c := crawlWithPages(t, s, sameText, trap.DefaultBudget, 300)
	c.opts.Budget = 0
	if c.run("", len(want)); len(c.kept()) != len(want) {
		t.Errorf("kept %d of %d pages", len(c.kept()), len(want))
	}
}

func TestFiveEndlessSpacesCostLittle(t *testing.T) {
	t.Parallel()
	real := testsite.Endless{}.RealPages()
	c := crawlWithPages(t, testsite.Endless{}.Links, textUnless(func(target string) bool { return real[target] == 0 }), trap.DefaultBudget, 3000)
	others := slices.DeleteFunc(c.kept(), func(target string) bool { _, found := real[target]; return found })
	if len(c.kept())-len(others) != len(real) || len(others) > 20 || c.batches > 300 {
		t.Errorf("kept %d pages after %d batches, among them %q", len(c.kept()), c.batches, others)
	}
	t.Logf("%d requests; kept %q; held %+v", len(c.depths), others, c.held())
}
