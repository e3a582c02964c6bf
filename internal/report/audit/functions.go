package audit

import (
	"database/sql/driver"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"
	"modernc.org/sqlite"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/page/verdict"
)

// The functions that the queries call. Each takes texts, and NULL as "".
func init() {
	for name, f := range map[string]func(args []string) any{
		"escaped":       func(a []string) any { return weburl.Strict(a[0]) },
		"file_of":       func(a []string) any { return fileOf(a[0]) },
		"image_of":      func(a []string) any { return sizeParameter.ReplaceAllString(a[0], "$1") },
		"in_folder":     func(a []string) any { return inFolder(a[0], a[1]) },
		"is_home":       func(a []string) any { return isHome(a[0], a[1]) },
		"is_language":   func(a []string) any { return htmldoc.IsLanguage(a[0]) },
		"is_later_page": func(a []string) any { return laterPage.MatchString(a[0]) },
		"is_local":      func(a []string) any { return weburl.IsLoopback(a[0]) },
		"is_url":        func(a []string) any { return isURL(a[0]) },
		"masked":        func(a []string) any { return weburl.Mask(a[0]) },
		"matches":       func(a []string) any { return a[1] != "" && compiled(a[0]).MatchString(a[1]) },
		"site":          func(a []string) any { return weburl.Site(a[0]) },
		"width":         func(a []string) any { return displayWidth(a[0]) },
		"without_query": func(a []string) any { return withoutQuery(a[0]) },
	} {
		sqlite.MustRegisterDeterministicScalarFunction(name, -1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			return f(texts(args)), nil
		})
	}
	sqlite.MustRegisterDeterministicScalarFunction("outcome", 3, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		status, _ := args[0].(int64)
		return outcome(int(status), texts(args)[1], texts(args)[2]), nil
	})
}

func texts(args []driver.Value) []string {
	all := make([]string, len(args))
	for i, arg := range args {
		all[i], _ = arg.(string)
	}
	return all
}

// outcome puts an answer into words. It came from finalURL if there were redirects.
func outcome(status int, fault, finalURL string) string {
	if finalURL == "" || fault == record.ErrorRedirectLoop {
		return verdict.Answer(status, fault)
	}
	return verdict.Answer(status, fault) + " after redirecting to " + finalURL
}

var (
	indexFile = regexp.MustCompile(`(?i)/(index|default)\.\w+$`)
	// sizeParameter matches what tells the sizes of one image apart.
	sizeParameter = regexp.MustCompile(`([?&])(w|h|q|width|height|quality|dpr)=[\d.]+\b`)
	laterPage     = regexp.MustCompile(`(?i)/page/?\d+/?(index\.html)?$|[?&](page|paged|offset|start)=\d+(&|$)`)
)

// isHome reports whether a URL is the root of its host, or the base below which the crawl stays.
func isHome(url, base string) bool {
	url = indexFile.ReplaceAllString(url, "/")
	return weburl.Target(url) == "/" || url == base
}

// fileOf is the same for the URLs at which a folder serves one file: /a and /a.html, or /a/ and /a/index.html.
func fileOf(url string) string {
	path := strings.TrimSuffix(withoutQuery(url), ".html")
	if strings.HasSuffix(path, "/") {
		return path + "index"
	}
	return path
}

// inFolder reports whether a folder that is served at the root of a host would have a file for a URL.
func inFolder(root, link string) bool {
	name, err := url.PathUnescape(weburl.Target(withoutQuery(link)))
	return err == nil && slices.ContainsFunc([]string{"", ".html", "/index.html"}, func(ending string) bool {
		info, err := os.Stat(filepath.Join(root, filepath.FromSlash(path.Clean(name+ending))))
		return err == nil && !info.IsDir()
	})
}

func withoutQuery(url string) string {
	path, _, _ := strings.Cut(url, "?")
	return path
}

func isURL(written string) bool {
	_, err := weburl.Parse(written)
	return err == nil
}

// displayWidth counts the columns that a text takes in a terminal.
func displayWidth(text string) (columns int64) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

var patterns sync.Map

// compiled takes a pattern that is known to compile.
func compiled(pattern string) *regexp.Regexp {
	re, known := patterns.Load(pattern)
	if !known {
		re = regexp.MustCompile(pattern)
		patterns.Store(strings.Clone(pattern), re)
	}
	return re.(*regexp.Regexp)
}
