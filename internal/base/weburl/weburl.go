// Package weburl owns the canonical form of a URL, and what follows from it:
// its origin, site and domain, and whether it is within a crawl's scope.
//
// The canonical form is what a browser would send (the WHATWG URL standard),
// without fragment or credentials; but see route.go. URLs are passed around as strings in that form.
package weburl

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// MaxLength is the most bytes that a URL may have: twice what servers commonly accept.
const MaxLength = 16 << 10

// The reasons why a text has no canonical form.
var (
	ErrScheme  = errors.New("not an http or https URL")
	ErrInvalid = errors.New("not a URL")
	ErrLong    = errors.New("longer than 16 KiB, the limit for a URL")
)

// Parse returns the canonical form of an absolute URL.
func Parse(s string) (string, error) {
	if isCanonical(s) {
		return s, nil
	}
	canonical, _, err := parsePlain("", s)
	return canonical, err
}

// parsePlain defines the canonical form of ref. The base may be empty.
func parsePlain(base, ref string) (string, *url.Userinfo, error) {
	u, err := parseStandard(base, ref)
	if err != nil {
		return "", nil, err
	}
	if !isWeb(u.Scheme()) {
		return "", nil, ErrScheme
	}
	var user *url.Userinfo
	if u.Username() != "" || u.Password() != "" {
		user = url.UserPassword(unescape(u.Username()), unescape(u.Password()))
		u.SetUsername("")
		u.SetPassword("")
	}
	canonical := u.Href(true)
	if len(canonical) > MaxLength {
		return "", nil, ErrLong
	}
	return canonical, user, nil
}

func isWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

// unescape leaves a percent sign that starts no escape as it is.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// parseStandard is the library's parser, corrected where it departs from the
// standard: "^" is escaped in a path, an ASCII host need not be valid Punycode,
// and "-1" is no number. For the last two, it does not get to see the signs.
func parseStandard(base, ref string) (*whatwg.Url, error) {
	if i := strings.IndexByte(ref, '#'); i >= 0 {
		ref = ref[:i+1]
	}
	if len(strings.TrimSuffix(ref, "#")) > MaxLength {
		return nil, ErrLong
	}
	var hidden string
	hideSigns := func(_ *whatwg.Url, written string) string {
		host := unescape(written)
		hidden = ""
		if !isASCII(host) || !strings.ContainsAny(host, "-+") {
			return written
		}
		hidden = strings.ToLower(host)
		return signs.Replace(host)
	}
	u, err := whatwg.NewParser(
		whatwg.WithPathPercentEncodeSet(pathEscapes),
		whatwg.WithPreParseHostFunc(hideSigns),
		whatwg.WithPostParseHostFunc(func(_ *whatwg.Url, host string) string { return cmp.Or(hidden, host) }),
	).ParseRef(base, ref)
	if err != nil {
		return nil, ErrInvalid // the library's error quotes the URL, credentials and all
	}
	return u, nil
}

var (
	pathEscapes = whatwg.PathPercentEncodeSet.Set('^')
	signs       = strings.NewReplacer("-", "z", "+", "z", "%", "%25")
)

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// scheme returns the scheme that ref starts with, in lower case, or "".
func scheme(ref string) string {
	if strings.HasPrefix(ref, "https:") {
		return "https"
	}
	for i := range len(ref) {
		switch c := ref[i]; {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		case c == ':':
			return strings.ToLower(ref[:i])
		default:
			return ""
		}
	}
	return ""
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
