package web

import (
	"fmt"
	"regexp"
	"slices"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// errExcluded ends a request that must not be made.
var errExcluded = &Error{Word: record.ErrorUnchecked, Detail: "not requested, since it is excluded"}

// Excluded reports whether a canonical URL must not be requested. Every request passes
// this test in begin, except for a URL that the user named, and a host's robots.txt.
func (c *Client) Excluded(url string) bool {
	if c.opts.Outbound && !c.credentials.Trust(url).Named {
		return false
	}
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(url) }
	return slices.ContainsFunc(c.forbidden, matches) && weburl.Target(url) != robotsPath
}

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
