package same

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// splitPath returns a URL's path in lower case, without a page's extension, an index file and a trailing slash.
func splitPath(url string) (plain string, hasIndexFile bool) {
	path, _, _ := strings.Cut(weburl.Target(url), "?")
	path = strings.ToLower(path)
	for _, extension := range []string{".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", ".cfm"} {
		if stem, found := strings.CutSuffix(path, extension); found {
			path, hasIndexFile = strings.CutSuffix(stem, "/default")
			break
		}
	}
	path, found := strings.CutSuffix(path, "/index")
	return strings.TrimRight(path, "/"), hasIndexFile || found
}

// plainURL is the same for the spellings of a URL. They differ in what servers commonly
// ignore: scheme, "www.", the query, and what splitPath takes away.
func plainURL(url string) string {
	path, _ := splitPath(url)
	return weburl.Site(url) + path
}

// CopyKey returns what the copies of a page have in common, or nil if its record does not show its text.
// Version is the oldest of the facts among the pages that are compared.
func CopyKey(page *record.Record, version int) []byte {
	if page.Hash == "" && page.Title == "" {
		return nil
	}
	var query, pictures string
	if page.Hash == "" || isShell(page) { // the text does not show what the query changes
		_, query, _ = strings.Cut(page.URL, "?")
	}
	if record.Records(version, "pictures") {
		pictures = page.Pictures
	}
	sum := sha256.Sum256([]byte(strings.Join([]string{plainURL(weburl.Document(page.URL)), query, page.Hash, pictures, page.Title}, "\x00")))
	return sum[:12]
}

// Preference orders the copies of a page, and the least stands for them all: a start URL,
// then one in the site's own sitemap, then the plainest, then the nearest to the start, then the shortest.
func Preference(page *record.Record, isStart, inSitemap bool) string {
	scheme, rest, _ := strings.Cut(page.URL, ":")
	_, hasIndexFile := splitPath(page.URL)
	hasQuery, hasCapitals := strings.ContainsAny(rest, "?#"), rest != strings.ToLower(rest)
	// "false" sorts before "true".
	return fmt.Sprintf("%t%t%t%t%t%08x%08x%t", !isStart, !inSitemap, hasQuery, hasIndexFile, scheme == "http", page.Depth, len(rest), hasCapitals)
}

// ButForOrigin reports whether two URLs differ only in scheme or "www.".
func ButForOrigin(a, b string) bool {
	return weburl.Site(a) == weburl.Site(b) && weburl.Target(a) == weburl.Target(b)
}
