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
	_, target := split(url)
	return target
}

func split(url string) (host, target string) {
	rest, ok := strings.CutPrefix(url, "https://")
	if !ok {
		rest, ok = strings.CutPrefix(url, "http://")
		if !ok {
			_, rest, _ = strings.Cut(url, "://")
		}
	}
	if i := strings.IndexByte(rest, '/'); i >= 0 {
		return rest[:i], rest[i:]
	}
	return rest, ""
}

// Host returns the host, with its port unless that is the default.
func Host(url string) string {
	host, _ := split(url)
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

// IsLoopback reports whether a URL leads to the machine that asks for it.
func IsLoopback(url string) bool {
	host := strings.TrimSuffix(Hostname(url), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return strings.HasSuffix("."+host, ".localhost")
}

// Site names a host and port, with or without "www.", over http or https.
// The two default ports count as one.
func Site(url string) string { return siteOf(Host(url)) }

func siteOf(host string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(host, "www."), ":80"), ":443")
}

// port returns the port of the URL's site, which is "" for the default ones.
func port(url string) string {
	site := Site(url)
	_, number, _ := strings.Cut(site[strings.IndexByte(site, ']')+1:], ":")
	return number
}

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

// Domains remembers the domains of recent hosts, since millions of links name
// the same few and the public suffix list is slow to search.
type Domains map[string]string

// Of returns Domain(url).
func (d Domains) Of(url string) string {
	origin := Origin(url)
	domain, known := d[origin]
	if !known {
		if len(d) == 1<<15 {
			clear(d)
		}
		root := origin + "/" // a copy, which lets go of the record's line
		domain = Domain(root)
		d[root[:len(origin)]] = domain
	}
	return domain
}

// Strict turns a URL as browsers send it into one that RFC 3986 allows, as a
// sitemap's must be: browsers leave "|", "[" and a stray "%" as they are.
func Strict(url string) string {
	origin := "" // an IPv6 address keeps its brackets
	if strings.HasPrefix(Host(url), "[") {
		origin = Origin(url)
	}
	parts := strings.Split(url[len(origin):], "%")
	for i, part := range parts {
		parts[i] = Escape(part, func(c byte) bool { return c <= ' ' || c > '~' || strings.IndexByte("\"#<>[\\]^`{|}", c) >= 0 })
		if i > 0 && (len(part) < 2 || strings.Trim(part[:2], "0123456789abcdefABCDEF") != "") {
			parts[i] = "25" + parts[i]
		}
	}
	return origin + strings.Join(parts, "%")
}
