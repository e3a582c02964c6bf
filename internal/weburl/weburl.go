// Package weburl owns the canonical form of a URL, and what follows from it:
// its origin, site and domain, and whether it is within a crawl's scope.
//
// The canonical form is what a browser would send (the WHATWG URL standard),
// without fragment or credentials. URLs are passed around as strings in that form.
package weburl

import (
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

// parseStandard is the library's parser with two later changes to the standard:
// "^" is escaped in a path, and an ASCII host need not be valid Punycode.
func parseStandard(base, ref string) (*whatwg.Url, error) {
	if i := strings.IndexByte(ref, '#'); i >= 0 {
		ref = ref[:i+1]
	}
	if len(strings.TrimSuffix(ref, "#")) > MaxLength {
		return nil, ErrLong
	}
	var asciiHost string
	hidePunycode := func(_ *whatwg.Url, host string) string {
		if asciiHost = ""; !isASCII(unescape(host)) || !strings.Contains(strings.ToLower(unescape(host)), "xn--") {
			return host
		}
		asciiHost = strings.ToLower(unescape(host))
		return strings.NewReplacer("xn--", "xn", "%", "%25").Replace(asciiHost)
	}
	restorePunycode := func(_ *whatwg.Url, host string) string {
		if asciiHost != "" {
			return asciiHost
		}
		return host
	}
	u, err := whatwg.NewParser(
		whatwg.WithPathPercentEncodeSet(pathEscapes),
		whatwg.WithPreParseHostFunc(hidePunycode),
		whatwg.WithPostParseHostFunc(restorePunycode),
	).ParseRef(base, ref)
	if err != nil {
		return nil, ErrInvalid // the library's error quotes the URL, credentials and all
	}
	return u, nil
}

var pathEscapes = whatwg.PathPercentEncodeSet.Set('^')

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// scheme returns the scheme that ref starts with, in lower case, or "".
func scheme(ref string) string {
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
