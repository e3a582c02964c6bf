package trap

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/action"
)

// The made-up values are fixed, so that an archive of a crawl holds their answers.
const (
	madeUpWord   = "pipecrawlnosuch"
	madeUpNumber = 987654321
)

var (
	// A far year may be beyond what a calendar accepts, and some calendars are endless only into the past.
	madeUpYears = []string{"2987", "2087", "1287"}

	valuePart = regexp.MustCompile(`[^/?&=]+=[^&]*|[^/?&=]+`)
	digits    = regexp.MustCompile(`\d+`)
	token     = regexp.MustCompile(`^([0-9a-fA-F-]{16,}|\d{10,}|[0-9a-f]*\d[a-f]+\d[0-9a-f]*)$`)
	extension = regexp.MustCompile(`\.[a-zA-Z]{2,5}$`)
	pageName  = regexp.MustCompile(`(?i)\b(p|pg|paged?)[=/-]?$`)
)

// A span is a part of a URL.
type span struct{ start, end int }

func (s span) in(url string) string { return url[s.start:s.end] }

// valuesOf returns a URL's path segments and the values of its parameters.
func valuesOf(url string) (values []span) {
	offset := len(url) - len(weburl.Target(url))
	for _, m := range valuePart.FindAllStringIndex(url[offset:], -1) {
		v := span{offset + m[0], offset + m[1]}
		v.start += strings.IndexByte(v.in(url), '=') + 1
		values = append(values, v)
	}
	return values
}

// yearOf finds the year of a URL that names a date: it has eight digits, or a small number beside the year.
func yearOf(url string) (year span, found bool) {
	offset := len(url) - len(weburl.Target(url))
	if !strings.Contains(url[offset:], "20") && !strings.Contains(url[offset:], "19") {
		return year, false
	}
	for _, m := range digits.FindAllStringIndex(url[offset:], -1) {
		n := url[offset+m[0] : offset+m[1]]
		isDay := len(n) == 8 && n[4:6] <= "12" && n[6:] <= "31"
		if (len(n) == 4 || isDay) && (n[:2] == "19" || n[:2] == "20") {
			year = span{offset + m[0], offset + m[0] + 4}
			found = found || isDay
		}
		found = found || len(n) <= 2
	}
	return year, found && year.end > 0
}

// varying returns the last value of a page's URL that another URL lacks, or else the last.
func varying(page, other string) (span, bool) {
	values, others := valuesOf(page), valuesOf(other)
	if len(values) == 0 {
		return span{}, false
	}
	for i, v := range slices.Backward(values) {
		if i < len(others) && v.in(page) != others[i].in(other) {
			return v, true
		}
	}
	return values[len(values)-1], true
}

// makeUp returns URLs that cannot exist. They are a page's URL, with a new value where it differs
// from another. Serial makes them differ from those of an earlier question.
func makeUp(page, other string, dated bool, serial int) (urls []string) {
	part, found := varying(page, other)
	if !found || action.InURL(page) {
		return nil
	}
	value := part.in(page)
	value = value[:len(value)-len(extension.FindString(value))]
	part.end = part.start + len(value)
	numbers := digits.FindAllStringIndex(value, -1)
	year, hasYear := yearOf(page)
	var values []string
	switch {
	case dated && hasYear && numbers != nil && !pageName.MatchString(page[:part.start+numbers[0][0]]):
		part, values = year, madeUpYears
	case token.MatchString(value):
		values = []string{tokenLike(value, serial), tokenLike(value, serial+1)}
	case numbers != nil && !strings.Contains(value, "%"):
		last := numbers[len(numbers)-1]
		part = span{part.start + last[0], part.start + last[1]}
		values = []string{fmt.Sprint(madeUpNumber + serial), fmt.Sprint(madeUpNumber + 1000*(serial+1))}
	default:
		values = []string{madeUpWord + letters(serial), madeUpWord + letters(serial+1)}
	}
	for _, value := range values {
		if url, err := weburl.ParsePage(page[:part.start] + value + page[part.end:]); err == nil && !action.InURL(url) {
			urls = append(urls, url)
		}
	}
	return urls
}

// hasToken reports whether a query has a value like a hash.
func hasToken(url string) bool {
	for _, value := range weburl.Params(url) {
		if token.MatchString(value) {
			return true
		}
	}
	return false
}

// tokenLike keeps a token's letters and length, which a server may check, and replaces its digits.
func tokenLike(value string, serial int) string {
	noise := fmt.Sprint(sumOf(fmt.Sprint(serial, value)))
	b := []byte(value)
	for i := range b {
		if isDigit(rune(b[i])) {
			b[i] = noise[i%len(noise)]
		}
	}
	return string(b)
}

func letters(n int) string {
	return strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(n))
}

// stepsBack reports whether a made-up page's link leads towards the real page that its number was
// made from, as "previous" does on a page beyond a listing's end.
func stepsBack(real, madeUp, link string) bool {
	outline := digits.ReplaceAllString(madeUp, "#")
	if digits.ReplaceAllString(real, "#") != outline || digits.ReplaceAllString(link, "#") != outline {
		return false
	}
	byValue := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	reals, mades, links := digits.FindAllString(real, -1), digits.FindAllString(madeUp, -1), digits.FindAllString(link, -1)
	for i := range mades {
		if back := byValue(reals[i], mades[i]); back != 0 {
			step := cmp.Or(byValue(links[i], mades[i]), slices.CompareFunc(links, mades, byValue))
			return !token.MatchString(reals[i]) && step*back > 0
		}
	}
	return false
}

// isView reports whether a link only shows the made-up page in another way, such as another language or order.
func isView(real, madeUp, link string) bool {
	part, _ := varying(madeUp, real)
	keepsValue := slices.ContainsFunc(valuesOf(link), func(v span) bool { return strings.EqualFold(v.in(link), part.in(madeUp)) })
	return keepsValue && !extends(madeUp, link)
}

// extends reports whether a link adds segments or parameters to its page's URL.
func extends(page, link string) bool {
	pagePath, pageQuery, _ := strings.Cut(page, "?")
	path, query, _ := strings.Cut(link, "?")
	if path == pagePath {
		return strings.Count(query, "=") > strings.Count(pageQuery, "=")
	}
	return strings.HasPrefix(path, strings.TrimSuffix(pagePath, "/")+"/")
}
