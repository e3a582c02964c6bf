package weburl

import (
	"errors"
	"fmt"
	"strings"
)

// PreviewHelp describes the flag of each tool that takes a preview.
const PreviewHelp = "the site is served from `URL`, as by a dev server or a deploy preview; its public host is never asked"

// A Preview is a site that is served from another origin than its public one. The zero value changes no URL.
type Preview struct{ public, served string }

// ParsePreview takes the preview's URL as typed, and a canonical URL of the site, which may be "" until At gives one.
func ParsePreview(typed, site string) (Preview, error) {
	if typed == "" {
		return Preview{}, nil
	}
	served, user, err := Typed(typed)
	switch {
	case err != nil:
		return Preview{}, err
	case !strings.Contains(typed, "://") && IsLoopback(served):
		served = "http" + strings.TrimPrefix(served, "https") // as dev servers are
	}
	switch path := Target(served); {
	case user != nil || strings.Contains(path, "?"):
		return Preview{}, errors.New("it takes no credentials and no query; give those with the start URL, or with --header")
	case site != "" && !strings.HasPrefix(Target(site)+"/", path):
		return Preview{}, fmt.Errorf("its path %s is not that of %s; a preview must serve each page at its public path", path, Mask(site))
	}
	return Preview{served: Origin(served)}.At(site), nil
}

// At returns the preview as that of a canonical URL's site, unless it has one already.
func (p Preview) At(site string) Preview {
	if p.served != "" && p.public == "" {
		p.public = Origin(site)
	}
	return p
}

// Holds reports whether a canonical URL is of the previewed site, over http or https, with "www." or without.
func (p Preview) Holds(url string) bool { return p.public != "" && Site(url) == Site(p.public+"/") }

// Served returns where a canonical URL of the site is asked for. Any other stays as it is.
func (p Preview) Served(url string) string {
	if !p.Holds(url) {
		return url
	}
	return p.served + Target(url)
}

// Public returns the site's URL for a canonical one of the preview. Any other stays as it is.
func (p Preview) Public(url string) string {
	if p.public == "" || Origin(url) != p.served {
		return url
	}
	return p.public + Target(url)
}
