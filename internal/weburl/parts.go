package weburl

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// These take a URL in canonical form, where a slash always follows the host.

// Origin returns the scheme, host and port, as in "https://example.com:8443".
func Origin(url string) string { return url[:len(url)-len(Target(url))] }

// Target returns the path and query, as they stand in a request.
func Target(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	if i := strings.IndexByte(rest, '/'); i >= 0 {
		return rest[i:]
	}
	return ""
}

// Host returns the host, with its port unless that is the default.
func Host(url string) string {
	_, host, _ := strings.Cut(Origin(url), "://")
	return host
}

// Hostname returns the host without its port, or the brackets of an IPv6 address.
func Hostname(url string) string {
	host := Host(url)
	if address, ok := strings.CutPrefix(host, "["); ok {
		address, _, _ = strings.Cut(address, "]")
		return address
	}
	name, _, _ := strings.Cut(host, ":")
	return name
}

// Site names a host and port, with or without "www.", over http or https.
func Site(url string) string { return strings.TrimPrefix(Host(url), "www.") }

// Domain returns the registrable domain, or the host itself where it has none.
func Domain(url string) string {
	name := strings.TrimSuffix(Hostname(url), ".")
	if _, err := netip.ParseAddr(name); err == nil {
		return name
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil {
		return domain
	}
	return name
}
