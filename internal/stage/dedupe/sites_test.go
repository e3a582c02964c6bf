package dedupe

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The kinds of site that the trap policy is tried on. Each is a home page that
// links to one entry, and pages whose links follow from their own target.

func entered(entry string, pages site) site {
	return func(target string) []string {
		if target == "/" {
			return []string{entry}
		}
		return append(pages(target), "/")
	}
}

var digits = regexp.MustCompile(`[0-9]+`)

// numbersIn pads with zeros, so that there are always three.
func numbersIn(target string) (n [3]int) {
	for i, text := range digits.FindAllString(target, len(n)) {
		n[i], _ = strconv.Atoi(text)
	}
	return n
}

func chance(target string) *rand.Rand {
	h := fnv.New64a()
	_, _ = h.Write([]byte(target))
	return rand.New(rand.NewPCG(h.Sum64(), 0))
}

func letters(n int) string {
	return strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprintf("%04d", n))
}

func times(n int, link func(i int) string) (links []string) {
	for i := range n {
		links = append(links, link(i))
	}
	return links
}

// listed has a chain of listings, each with its items, which link to others at random.
func listed(listing, item string, listings, each, related int) site {
	prefix, _, _ := strings.Cut(listing, "%")
	return entered(fmt.Sprintf(listing, 0), func(target string) []string {
		if r := chance(target); !strings.HasPrefix(target, prefix) {
			return times(related, func(int) string { return fmt.Sprintf(item, r.IntN(listings*each)) })
		}
		n := numbersIn(target)[0]
		return append(times(each, func(i int) string { return fmt.Sprintf(item, n*each+i) }), fmt.Sprintf(listing, min(n+1, listings-1)))
	})
}

func web(page string, pick func(r *rand.Rand, from int) int) site {
	return entered(fmt.Sprintf(page, 0), func(target string) []string {
		r, n := chance(target), numbersIn(target)[0]
		return times(12, func(int) string { return fmt.Sprintf(page, pick(r, n)) })
	})
}

func wiki(pages int) site {
	return web("/w.php?title=Page_%d", func(r *rand.Rand, _ int) int { return r.IntN(pages) })
}

func sparseWiki(pages int) site {
	dense := wiki(pages)
	return func(target string) []string { return slices.Collect(slices.Chunk(dense(target), 3))[0] }
}

func wikiWithFavourites(pages int) site {
	return web("/wiki/Page_%d", func(r *rand.Rand, _ int) int { return int(math.Pow(r.Float64(), 3) * float64(pages)) })
}

func wikiWithNeighbours(pages int) site {
	return web("/wiki/Page_%d", func(r *rand.Rand, from int) int {
		if r.IntN(6) == 0 {
			return r.IntN(pages)
		}
		return (from + pages + r.IntN(21) - 10) % pages
	})
}

func chain(page string, pages int) site {
	return entered(fmt.Sprintf(page, 0), func(target string) []string {
		return []string{fmt.Sprintf(page, min(numbersIn(target)[0]+1, pages-1))}
	})
}

// forum has boards in a chain, and threads of 30 pages that link to the next reach of them.
func forum(thread, page string, step, boards, each, reach int) site {
	return entered("/forum/board/0", func(target string) []string {
		n := numbersIn(target)
		if strings.HasPrefix(target, "/forum/board/") {
			threads := times(each, func(i int) string { return fmt.Sprintf(thread, n[0]*each+i) })
			return append(threads, fmt.Sprint("/forum/board/", min(n[0]+1, boards-1)))
		}
		return times(reach, func(i int) string { return fmt.Sprintf(thread+page, n[0], min(max(n[1]/step, 1)+1+i, 30)*step) })
	})
}

// tree has numbered branches, as wide at each depth as given.
func tree(widths ...int) site {
	return entered("/catalogue", func(target string) []string {
		depth := strings.Count(target, "/") - 1
		if depth == len(widths) {
			return nil
		}
		return times(widths[depth], func(i int) string { return fmt.Sprint(target, "/", i) })
	})
}

var today = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

func dayIn(target string) time.Time {
	n := numbersIn(target)
	return time.Date(n[0], time.Month(n[1]), max(n[2], 1), 0, 0, 0, 0, time.UTC)
}

func archive(days, articles int) site {
	const layout = "/archive/2006/01/02/"
	return entered(today.Format(layout), func(target string) []string {
		if !strings.HasPrefix(target, "/archive/") {
			return nil
		}
		day := dayIn(target)
		links := times(articles, func(i int) string { return day.Format("/2006/01/02/") + "what-happened-in-" + letters(i) })
		if day.After(today.AddDate(0, 0, -days)) {
			links = append(links, day.AddDate(0, 0, -1).Format(layout))
		}
		return links
	})
}

// calendar has a day before and after each day, in each of some views.
func calendar(views ...string) site {
	return entered(today.Format(views[0]), func(target string) (links []string) {
		for _, view := range views {
			links = append(links, dayIn(target).AddDate(0, 0, 1).Format(view), dayIn(target).AddDate(0, 0, -1).Format(view))
		}
		return links
	})
}

// strides has a calendar with steps of a day, a week, a month and a year.
func strides(view string) site {
	return entered(today.Format(view), func(target string) (links []string) {
		for _, sign := range []int{1, -1} {
			for _, step := range [][3]int{{0, 0, 1}, {0, 0, 7}, {0, 1, 0}, {1, 0, 0}} {
				links = append(links, dayIn(target).AddDate(sign*step[0], sign*step[1], sign*step[2]).Format(view))
			}
		}
		return links
	})
}

func grid(page string) site {
	return entered(fmt.Sprintf(page, 9000, 9000), func(target string) []string {
		n := numbersIn(target)
		return times(4, func(i int) string { return fmt.Sprintf(page, n[0]+[]int{1, -1, 0, 0}[i], n[1]+[]int{0, 0, 1, -1}[i]) })
	})
}

// months has a chain of months, each with its days, which link only back.
func months(month, day string) site {
	return entered(today.Format(month), func(target string) []string {
		first := dayIn(target)
		if numbersIn(target)[2] != 0 {
			return []string{first.Format(month)}
		}
		days := times(28, func(i int) string { return first.AddDate(0, 0, i).Format(day) })
		return append(days, first.AddDate(0, 1, 0).Format(month), first.AddDate(0, -1, 0).Format(month))
	})
}

// generated has pages with links that next makes up.
func generated(entry string, links int, next func(r *rand.Rand, target string) string) site {
	return entered(entry, func(target string) []string {
		r := chance(target)
		return times(links, func(int) string { return next(r, target) })
	})
}

func word(r *rand.Rand) string { return letters(r.IntN(1e12)) }

// filters adds one more choice to those that a page has, in any of the ways of writing them.
func filters(prefix, separator, choice string, names, options int) site {
	return entered("/shop", func(target string) (links []string) {
		var chosen []string
		if rest, ok := strings.CutPrefix(target, prefix); ok {
			chosen = strings.Split(rest, separator)
		}
		for i := range names * options {
			name := letters(i / options)
			next := slices.DeleteFunc(slices.Clone(chosen), func(c string) bool { return strings.HasPrefix(c, name) })
			next = append(next, fmt.Sprintf(choice, name, i%options))
			slices.Sort(next)
			links = append(links, prefix+strings.Join(next, separator))
		}
		return links
	})
}

// with adds links to the pages under prefix. What they lead to links nowhere, unless it is under prefix too.
func with(s site, prefix string, more site) site {
	return func(target string) []string {
		if strings.HasPrefix(target, prefix) {
			return append(s(target), more(target)...)
		} else if target == "/" {
			return s(target)
		}
		return nil
	}
}
