package web

import (
	"fmt"
	"regexp"
	"slices"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// refusal returns why a canonical URL must not be requested, or nil. Every request
// passes this test in begin, except for a URL that the user named.
func (c *Client) refusal(url string) *Error {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(url) }
	switch {
	case c.Avoids(url):
		return &Error{Word: record.ErrorAction, Detail: "it looks like an action; --follow-actions requests it", Final: true}
	case !slices.ContainsFunc(c.forbidden, matches), weburl.Target(url) == robotsPath:
	case !c.opts.Outbound || c.credentials.Trust(url).Named:
		return &Error{Word: record.ErrorUnchecked, Detail: "not requested, since it is excluded", Final: true}
	}
	return nil
}

// Excluded reports whether a canonical URL is requested only if the user names it.
func (c *Client) Excluded(url string) bool { return c.refusal(url) != nil }

func compileForbidden(values []string) (all []*regexp.Regexp, _ error) {
	patterns, err := cli.Expand(values)
	if err != nil {
		return nil, fmt.Errorf("--forbid: %w", err)
	}
	for _, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil || pattern == "" {
			return nil, cli.Usagef("--forbid: %q is not a regular expression (RE2) that tells URLs apart", pattern)
		}
		all = append(all, re)
	}
	return all, nil
}
