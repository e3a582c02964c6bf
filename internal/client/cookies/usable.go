package cookies

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/credentials"
)

// CheckFile refuses a --cookies file that cannot sign in to any of the sites, or without sites to any at all.
// A cookie that has expired in the file is good if its site has renewed it.
func (js *Jars) CheckFile(sites []string, subdomains bool) error {
	if js.file.sum == "" {
		return nil
	}
	var expiry time.Time
	for _, c := range js.file.cookies {
		if len(sites) > 0 && !slices.ContainsFunc(sites, func(site string) bool { return c.isFor(site, subdomains) }) {
			continue
		}
		if !c.expired() || slices.ContainsFunc(sites, func(site string) bool { return js.hasRenewed(site, c.id) }) {
			return nil
		}
		if c.expires.After(expiry) {
			expiry = c.expires
		}
	}
	const advice = "sign in with a browser, and export its cookies again"
	switch {
	case len(js.file.cookies) == 0:
		return fmt.Errorf("--cookies: %s holds no cookie; %s", js.file.path, advice)
	case expiry.IsZero():
		return fmt.Errorf("--cookies: %s has no cookie for %s, only for other hosts such as %q; %s", js.file.path, weburl.Hostname(sites[0]), js.file.cookies[0].domain, advice)
	}
	return fmt.Errorf("--cookies: the cookies in %s have expired, the last on %s; %s", js.file.path, expiry.UTC().Format(time.DateOnly), advice)
}

// isFor reports whether a cookie goes to a site, with or without "www.".
func (c cookie) isFor(site string, subdomains bool) bool {
	host := strings.TrimPrefix(weburl.Hostname(site), "www.")
	return c.covers(host) || c.covers("www."+host) || subdomains && within(c.domain, weburl.Domain(site))
}

func (js *Jars) hasRenewed(site string, old id) bool {
	j := js.For(site, credentials.Trust{}, nil)
	ofSite, _ := j.site.read() // one that cannot be read has renewed nothing
	ofDomain, _ := j.domain.read()
	return slices.ContainsFunc(slices.Concat(ofSite, ofDomain), func(e entry) bool {
		return e.name == old.name && e.File == js.file.sum && !e.expired()
	})
}
