package weburl

import (
	"slices"
	"strings"
)

// parameters are names to strip, in any letter case. One that ends in "*" is a prefix.
type parameters []string

// newParameters has by default only names that never choose a page. "sid" and "ref" often do.
func newParameters(names []string, defaults bool) parameters {
	if !defaults {
		return names
	}
	return slices.Concat(names, []string{"PHPSESSID", "jsessionid", "utm_*", "fbclid", "gclid"})
}

func (p parameters) match(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	name = unescape(name)
	return slices.ContainsFunc(p, func(want string) bool {
		if prefix, ok := strings.CutSuffix(want, "*"); ok {
			return len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix)
		}
		return strings.EqualFold(name, want)
	})
}

// from strips the parameters from the query and from path segments (";jsessionid=…").
// Everything else stays byte for byte.
func (p parameters) from(url string) string {
	path, query, hasQuery := strings.Cut(url, "?")
	if strings.Contains(path, ";") {
		stripped := p.fromPath(path)
		path, url = stripped, stripped+url[len(path):]
	}
	if !hasQuery {
		return url
	}
	kept := strings.Join(slices.DeleteFunc(strings.Split(query, "&"), p.match), "&")
	if kept == query {
		return url
	}
	if kept == "" {
		return path
	}
	return path + "?" + kept
}

func (p parameters) fromPath(url string) string {
	segments := strings.Split(Target(url), "/")
	for i, segment := range segments {
		parts := strings.Split(segment, ";")
		kept := slices.DeleteFunc(parts[1:], p.match)
		segments[i] = strings.Join(parts[:1+len(kept)], ";")
	}
	stripped, err := Parse(Origin(url) + strings.Join(segments, "/")) // "..;jsessionid=1" leaves a dot segment
	if err != nil {
		return url
	}
	return stripped
}
