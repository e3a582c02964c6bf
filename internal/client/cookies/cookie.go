package cookies

import (
	"net/netip"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"pipecrawl/internal/base/weburl"
)

const (
	maxCookieSize = 4096 // of name and value
	maxLife       = 400 * 24 * time.Hour
)

// A cookie is kept as it came. net/http drops or rewrites those with quotes,
// brackets, commas or bytes above 127, all of which browsers send back.
type cookie struct {
	id
	value            string
	expires          time.Time // zero if it has no end
	secure, httpOnly bool
}

// An id is what a later cookie must share with an earlier one to replace it.
type id struct {
	name, domain, path string
	subdomains         bool
}

// A target is the URL of a request, in the parts that cookies go by.
type target struct {
	url, host, path string
	secure          bool
}

func newTarget(canonical string) target {
	t := target{host: strings.Trim(weburl.Hostname(canonical), "[]")}
	t.path, _, _ = strings.Cut(weburl.Target(canonical), "?")
	t.url = weburl.Origin(canonical) + t.path
	addr, _ := netip.ParseAddr(t.host)
	t.secure = strings.HasPrefix(canonical, "https:") || addr.IsLoopback() || within(t.host, "localhost")
	return t
}

// parse reads a Set-Cookie header by RFC 6265, 5.2 and 5.3. As in browsers, a cookie may lack a name.
func parse(line string, from target, now time.Time) (c cookie, ok bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, named := strings.Cut(pair, "=")
	if !named {
		name, value = "", name
	}
	c.name, c.value = trim(name), trim(value)
	if size := len(c.name) + len(c.value); size == 0 || size > maxCookieSize || hasControl(pair) {
		return c, false
	}
	var maxAge time.Time
	for attribute := range strings.SplitSeq(attributes, ";") {
		name, value, _ := strings.Cut(attribute, "=")
		value = trim(value)
		switch strings.ToLower(trim(name)) {
		case "expires":
			if date, ok := parseDate(value); ok {
				c.expires = date
			}
		case "max-age":
			if seconds, err := strconv.ParseFloat(value, 64); err == nil && strings.Trim(value, "-0123456789") == "" {
				maxAge = now.Add(time.Duration(max(-1, min(seconds, maxLife.Seconds()))) * time.Second)
			}
		case "domain":
			if value != "" {
				c.domain = strings.ToLower(strings.TrimPrefix(value, "."))
			}
		case "path":
			c.path = value
		case "secure":
			c.secure = true
		case "httponly":
			c.httpOnly = true
		}
	}
	if !maxAge.IsZero() {
		c.expires = maxAge
	}
	if !strings.HasPrefix(c.path, "/") {
		c.path = from.path[:max(1, strings.LastIndexByte(from.path, '/'))]
	}
	if c.domain == "" {
		c.domain = from.host
		return c, true
	}
	c.subdomains = hasSubdomains(c.domain)
	return c, c.covers(from.host)
}

func trim(s string) string { return strings.Trim(s, " \t") }

func hasControl(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
}

// hasSubdomains is false of an IP address and of a public suffix, whose cookies go to that one host.
func hasSubdomains(domain string) bool {
	suffix, _ := publicsuffix.PublicSuffix(domain)
	return suffix != domain && strings.Trim(suffix, "0123456789") != "" && !strings.Contains(domain, ":")
}

func within(host, domain string) bool {
	rest, found := strings.CutSuffix(host, domain)
	return found && (rest == "" || strings.HasSuffix(rest, "."))
}

func (c cookie) covers(host string) bool {
	return host == c.domain || c.subdomains && within(host, c.domain)
}

// matches reports whether the cookie's domain and path cover a request (RFC 6265, 5.4).
func (c cookie) matches(t target) bool {
	rest, below := strings.CutPrefix(t.path, c.path)
	return below && (rest == "" || rest[0] == '/' || strings.HasSuffix(c.path, "/")) && c.covers(t.host)
}

func (c cookie) expired() bool { return !c.expires.IsZero() && time.Until(c.expires) <= 0 }

func (c cookie) pair() string {
	if c.name == "" {
		return c.value
	}
	return c.name + "=" + c.value
}
