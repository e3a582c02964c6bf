package health

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pipecrawl/internal/weburl"
)

// LongRun is how many like denials in a row call for a check.
const LongRun = 10

// A Denial is an answer that may mean "sign in first". The zero value is none.
type Denial struct {
	status int
	to     string // of a redirect, without the query
	Clear  bool   // it can hardly mean anything else
}

// DenialOf returns the denial that an answer is.
func DenialOf(status int, requested, location string) Denial {
	to, query, _ := strings.Cut(location, "?")
	switch {
	case status == http.StatusUnauthorized:
		return Denial{status: status, Clear: true}
	case location == "" || strings.HasPrefix(requested, to+"?") || to == requested+"/":
		return Denial{}
	}
	query, _ = url.QueryUnescape(query)
	target := weburl.Target(requested)
	return Denial{to: to, Clear: NamesSignIn(to) || target != "/" && strings.Contains(query, target)}
}

// NamesSignIn reports whether a URL looks like that of a sign-in page.
func NamesSignIn(url string) bool {
	url = strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(url))
	return slices.ContainsFunc([]string{"login", "logon", "signin", "/auth/", "/authorize", "/sso"}, func(word string) bool {
		return strings.Contains(url, word)
	})
}

func (d Denial) String() string {
	if d.to == "" {
		return "answer 401"
	}
	return "redirect to " + d.to
}
