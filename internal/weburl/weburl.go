// Package weburl owns the canonical form of a URL, and what follows from it:
// its origin, site and domain, and whether it is within a crawl's scope.
//
// The canonical form is what a browser would send (the WHATWG URL standard),
// without fragment or credentials. URLs are passed around as strings in that form.
package weburl

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// ErrScheme is the error for a URL that is sound but neither http nor https.
var ErrScheme = errors.New("not an http or https URL")

// Parse returns the canonical form of an absolute URL.
func Parse(s string) (string, error) {
	canonical, _, err := parse(s)
	return canonical, err
}

func parse(s string) (string, *url.Userinfo, error) {
	u, err := whatwg.Parse(s)
	if err != nil {
		return "", nil, errors.New("not a URL")
	}
	if u.Scheme() != "http" && u.Scheme() != "https" {
		return "", nil, ErrScheme
	}
	var user *url.Userinfo
	if u.Username() != "" || u.Password() != "" {
		name, _ := url.PathUnescape(u.Username())
		password, _ := url.PathUnescape(u.Password())
		user = url.UserPassword(name, password)
		u.SetUsername("")
		u.SetPassword("")
	}
	return u.Href(true), user, nil
}

var hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(/|[^0-9])`)

// Typed reads a URL as a person gives it, where example.com/a means
// https://example.com/a. It returns the credentials apart; an error never shows them.
func Typed(s string) (string, *url.Userinfo, error) {
	full := strings.TrimSpace(s)
	if !hasScheme.MatchString(full) {
		full = "https://" + full
	}
	canonical, user, err := parse(full)
	if err != nil {
		return "", nil, fmt.Errorf("%.80q is %w", s[strings.LastIndexByte(s, '@')+1:], err)
	}
	return canonical, user, nil
}
