package same

import (
	"regexp"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// errorWords tell an error page from a sign-in or search page, to which sites also send unknown URLs.
var errorWords = regexp.MustCompile(`(?i)404|not.?found|error`)

// SaysError reports whether a page's title or heading is that of an error page.
func SaysError(page *record.Record) bool { return errorWords.MatchString(page.Title + " " + page.H1) }

// NotFound knows what sites answer for a URL that cannot exist.
type NotFound struct {
	answers    map[string]record.Record // by site: its answer of 200
	errorPages map[string]bool          // by plainURL: where such a URL is redirected to
	starts     map[string]bool          // by plainURL
}

// NewNotFound takes a crawl's start URLs. Many sites answer with their home page, so neither that nor one of these is a soft 404.
func NewNotFound(starts []string) *NotFound {
	n := &NotFound{map[string]record.Record{}, map[string]bool{}, map[string]bool{}}
	for _, start := range starts {
		n.starts[plainURL(start)], n.starts[weburl.Site(start)] = true, true
	}
	return n
}

// Add takes a site's answer for a URL that cannot exist.
func (n *NotFound) Add(answer *record.Record) {
	if answer.Redirect() {
		n.errorPages[plainURL(answer.Location)] = true
	} else if answer.OK() && answer.HTML() && !isShell(answer) {
		n.answers[weburl.Site(answer.URL)] = *answer
	}
}

// Is reports whether a page is a soft 404.
func (n *NotFound) Is(page *record.Record) bool {
	if len(n.answers)+len(n.errorPages) == 0 || isShell(page) {
		return false
	}
	url, site := plainURL(page.URL), weburl.Site(page.URL)
	if n.starts[url] {
		return false
	} else if n.errorPages[url] {
		return errorWords.MatchString(strings.TrimPrefix(url, site) + " " + page.Title)
	}
	// CoreHash leaves out links, which are all that some pages have. A trail of breadcrumbs may differ by a few.
	const fewLinks = 3
	answer, found := n.answers[site]
	if !found || max(page.Links-answer.Links, answer.Links-page.Links) > fewLinks {
		return false
	}
	sameCore := page.CoreHash != "" && page.CoreHash == answer.CoreHash
	samePictures := page.Pictures == answer.Pictures || !record.Comparable("pictures", page, &answer)
	sameText := page.Hash != "" && page.Hash == answer.Hash && page.Title == answer.Title && samePictures
	return sameCore || sameText
}
