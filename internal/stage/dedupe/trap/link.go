package trap

import (
	"strconv"
	"strings"

	"pipecrawl/internal/base/weburl"
)

// What a single link shows, from the two URLs alone.

const (
	mostPages  = 50  // of a thread or listing that are admitted without evidence
	widestPage = 100 // items, where a link gives an offset and not a page number

	// Four digits in this range may be a year. A calendar leaves it only long after it is held.
	firstYear, lastYear = 1600, 2399
)

// A number is a run of digits in a URL.
type number struct{ start, end, value int }

// lastNumber finds the last number in s, which has no digits if there is none.
// The digits of a percent-escape are not one.
func lastNumber(s string) number {
	for end := len(s); end > 0; end-- {
		start := end
		for start > 0 && isDigit(rune(s[start-1])) && !strings.Contains(s[max(start-3, 0):start], "%") {
			start--
		}
		if start < end {
			value, _ := strconv.Atoi(s[start:min(end, start+18)])
			return number{start, end, value}
		}
	}
	return number{}
}

// paging reports whether a link leads to one of the first pages of the thread or listing that it is in.
func paging(from, to string) bool {
	from, to = weburl.Target(from), weburl.Target(to)
	old, now := lastNumber(from), lastNumber(to)
	if now.end == 0 {
		return false
	}
	if from[:old.start] == to[:now.start] && from[old.end:] == to[now.end:] {
		unit := gcd(old.value, now.value)
		return now.value <= mostPages || now.value > old.value && unit <= widestPage && now.value <= unit*mostPages
	}
	added, extends := strings.CutPrefix(to[:now.start], strings.TrimSuffix(from, "/"))
	switch strings.Trim(added, "/?&=-_") {
	case "page", "p", "pg", "paged":
		return extends && now.value <= mostPages
	case "start", "offset":
		return extends && now.value <= widestPage
	case "": // a tree with numbered branches looks the same, but its numbers are all small
		return extends && added == "/" && now.value <= mostPages && old.value > mostPages
	}
	return false
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// yearOf returns the year of a URL that names a month or a day and nothing after it, and else 0.
func yearOf(url string) int {
	path, query, _ := strings.Cut(weburl.Target(url), "?")
	if year := yearIn(query, false); year != 0 {
		return year
	}
	if tail := path[lastNumber(path).end:]; strings.Contains(tail, "-") {
		return 0 // the title of an article
	}
	return yearIn(path, true)
}

// yearIn looks for a date among the last three numbers of s, which must stand
// together if it is a path.
func yearIn(s string, together bool) (year int) {
	month := false
	for range 3 {
		n := lastNumber(s)
		switch digits := n.end - n.start; {
		case digits == 8 && isYear(n.value/10000) && isMonth(n.value/100%100):
			return n.value / 10000
		case digits == 4 && isYear(n.value):
			year = n.value
		case digits <= 2 && isMonth(n.value) && (year == 0 || !together):
			month = true
		}
		s = s[:n.start]
		if together && (len(s) < 2 || !isDigit(rune(s[len(s)-2]))) {
			break
		}
	}
	if !month {
		return 0
	}
	return year
}

func isYear(n int) bool  { return firstYear <= n && n <= lastYear }
func isMonth(n int) bool { return 1 <= n && n <= 12 }

// combines reports whether a link adds a choice to those that its page has made already.
func combines(from, to string) bool {
	return strings.Count(to, "&") >= 2 || parts(to) > parts(from)
}

func parts(url string) (n int) {
	for i := range len(url) {
		switch url[i] {
		case '/', '?', '&', ',', '+', ';', '|', '-', '_', '%':
			n++
		}
	}
	return n
}

// echoes reports whether a link only repeats its page's number, as a print view does.
func echoes(from, to string) bool {
	const longestAddition = 12
	from, to = weburl.Target(from), weburl.Target(to)
	old, now := lastNumber(from), lastNumber(to)
	return old.end > 0 && old.value == now.value && len(to) <= len(from)+longestAddition
}

// isSerial reports whether a URL names one of a numbered collection. A token, a
// search, a combination of parameters and a late page of a listing do not.
func isSerial(url string) bool {
	const mostDigits = 7
	target := weburl.Target(url)
	n := lastNumber(target)
	before := target[:n.start]
	switch {
	case n.end == 0 || n.end-n.start > mostDigits || strings.Contains(target, "/search") || nests(url):
		return false
	case isToken(target, n):
		return false
	case strings.HasSuffix(before, "page=") || strings.HasSuffix(before, "paged=") || strings.HasSuffix(before[1:], "/page/"):
		return n.value <= mostPages
	}
	return !strings.Contains(target, "&")
}

// isToken reports whether a number stands in a long word that has another, as in a hash.
func isToken(target string, n number) bool {
	const shortest = 6
	isBreak := func(r rune) bool { return notLetter(r) && !isDigit(r) }
	start := strings.LastIndexFunc(target[:n.start], isBreak) + 1
	length := strings.IndexFunc(target[start:]+"/", isBreak)
	return length >= shortest && lastNumber(target[start:n.start]).end > 0
}

// nests reports whether a parameter's value is a URL with that parameter, as in /login?next=/login?next=/.
func nests(url string) bool {
	_, query, _ := strings.Cut(url, "?")
	for query != "" {
		var pair string
		pair, query, _ = strings.Cut(query, "&")
		name, value, _ := strings.Cut(pair, "=")
		before, after, found := strings.Cut(value, name+"=")
		if !found {
			before, after, found = strings.Cut(value, name+"%")
		}
		// Each nesting escapes the "%" of "%3F" again.
		if found && after != "" && (strings.HasSuffix(before, "?") || strings.HasSuffix(before, "3F") && strings.Contains(before, "%")) {
			return true
		}
	}
	return false
}

// nesting returns how often the most frequent word stands in a path. Relative links that were meant to be absolute raise it.
func nesting(url string) (most int) {
	path, _, _ := strings.Cut(weburl.Target(url), "?")
	counts := map[string]int{}
	for segment := range strings.SplitSeq(path, "/") {
		if strings.Trim(segment, "0123456789") != "" {
			counts[segment]++
			most = max(most, counts[segment])
		}
	}
	return most
}
