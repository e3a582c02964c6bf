package same

import (
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// saysError tells an error page from a sign-in or search page, to which sites also send unknown URLs.
func saysError(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "404") || strings.Contains(text, "error") || strings.Contains(text, "found") && notFoundWords.MatchString(text)
}

// notFoundWords are the plainest such words, which the title of an article seldom has.
var notFoundWords = regexp.MustCompile(`(?i)\b404\b|not.?found`)

// ShortPage is the number of words below which a page may have no more to say than "not found".
const ShortPage = 50

// SaysError reports whether a page's title or heading is that of an error page.
func SaysError(page *record.Record) bool { return saysError(page.Title + " " + page.H1) }

// NotFound knows what sites answer for a URL that cannot exist.
type NotFound struct {
	answers     map[string][]record.Record // by site: its answers of 200
	unconfirmed map[string]string          // by site and core_hash: the page from which a URL with that answer was made up
	errorPages  map[string]bool            // by plainURL: where such a URL is redirected to
	starts      map[string]bool            // by plainURL
}

// NewNotFound takes a crawl's start URLs. Many sites answer with their home page, so neither that nor one of these is a soft 404.
func NewNotFound(starts []string) *NotFound {
	n := &NotFound{map[string][]record.Record{}, map[string]string{}, map[string]bool{}, map[string]bool{}}
	for _, start := range starts {
		n.starts[plainURL(start)], n.starts[weburl.Site(start)] = true, true
	}
	return n
}

// Add takes a site's answer for a URL that cannot exist. From is the page that the URL was made up from, if any.
func (n *NotFound) Add(answer *record.Record) {
	site := weburl.Site(answer.URL)
	if answer.Redirect() && answer.From == "" && !weburl.IsRoute(answer.URL) {
		n.errorPages[plainURL(answer.Location)] = true
	} else if answer.OK() && answer.HTML() && !answer.Redirect() && !isShell(answer) && n.confirm(answer) {
		n.answers[site] = append(n.answers[site], *answer)
	}
}

// confirm guards against a server that ignores what was made up, and sends the real page.
// The answer must say "not found", or have been given for a URL made from another page too.
func (n *NotFound) confirm(answer *record.Record) bool {
	if answer.From == "" || answer.Words < ShortPage && notFoundWords.MatchString(answer.Title+" "+answer.H1) {
		return true
	}
	key := weburl.Site(answer.URL) + answer.CoreHash
	other := n.unconfirmed[key]
	n.unconfirmed[key] = answer.From
	return other != "" && other != answer.From
}

// Is reports whether a page is a soft 404.
func (n *NotFound) Is(page *record.Record) bool {
	if page.NotFound || len(n.answers)+len(n.errorPages) == 0 || isShell(page) {
		return page.NotFound
	}
	url, site := plainURL(page.URL), weburl.Site(page.URL)
	isStart := n.starts[url]
	if isStart && (page.Depth == 0 || !strings.Contains(page.URL, "?")) {
		return false
	} else if n.errorPages[url] {
		return saysError(strings.TrimPrefix(url, site) + " " + page.Title)
	}
	return slices.ContainsFunc(n.answers[site], func(answer record.Record) bool {
		// With a query, a start URL may be another page, as /index.php?page=gone is. Only its pattern's answer can tell.
		return (!isStart || answer.From != "") && covers(&answer, page.URL) && isLike(page, &answer)
	})
}

// covers reports whether an answer holds for a URL. One that does not say that it is an error holds only in its own section.
// That for a route holds for the routes of its document, and no other does.
func covers(answer *record.Record, url string) bool {
	if weburl.IsRoute(url) || weburl.IsRoute(answer.URL) {
		return weburl.IsRoute(url) == weburl.IsRoute(answer.URL) && weburl.Document(url) == weburl.Document(answer.URL)
	}
	section := func(url string) string {
		path, _, _ := strings.Cut(weburl.Target(url), "?")
		first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
		return first
	}
	return answer.From == "" || SaysError(answer) || section(url) == section(answer.From)
}

func isLike(page, answer *record.Record) bool {
	// CoreHash leaves out links, which are all that some pages have. A trail of breadcrumbs may differ by a few.
	const fewLinks = 3
	if max(page.Links-answer.Links, answer.Links-page.Links) > fewLinks {
		return false
	}
	sameCore := page.CoreHash != "" && page.CoreHash == answer.CoreHash
	samePictures := page.Pictures == answer.Pictures || !record.Comparable("pictures", page, answer)
	sameText := page.Hash != "" && page.Hash == answer.Hash && page.Title == answer.Title && samePictures
	return sameCore || sameText
}
