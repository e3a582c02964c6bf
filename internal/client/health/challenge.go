package health

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// FirewallAdvice is what to do about a firewall that turns the crawl away.
const FirewallAdvice = "the site's owner can allow this machine's address or User-Agent, or a secret sent with --header"

// The headers with which firewalls mark a test for humans.
var challengeHeaders = []struct{ name, firewall string }{
	{"Cf-Mitigated", "Cloudflare"},
	{"X-Amzn-Waf-Action", "AWS WAF"},
	{"X-Vercel-Mitigated", "Vercel"},
	{"Sg-Captcha", "SiteGround"},
}

// Other firewalls are known by their short pages.
var challengePages = []struct {
	firewall, text string
	also           *regexp.Regexp // where real pages have the text too
}{
	{"Anubis", `<script id="anubis_challenge"`, nil},
	{"Sucuri", "sucuri_cloudproxy_js=", nil},
	{"Imperva", "Request unsuccessful. Incapsula incident ID", nil},
	{"Imperva", "/_Incapsula_Resource?", regexp.MustCompile(`(?is)noindex,\s*nofollow[^>]*>(\s|<script[^>]*>[^<]*</script>|<[^>]*>)*$`)}, // and no text
	{"Akamai", "sec-if-cpt-container", regexp.MustCompile(`id=["']?sec-if-cpt-container`)},
	{"Fastly", "/_fs-ch-", regexp.MustCompile(`<title>\s*Client Challenge\s*</title>`)},
}

const maxChallengePage = 16 << 10

// Challenge describes the firewall's test that an answer is, or returns "". The body may be nil.
func Challenge(header http.Header, body []byte) string {
	for _, h := range challengeHeaders {
		if values := header[h.name]; len(values) > 0 && slices.Contains([]string{"challenge", "captcha"}, strings.ToLower(values[0])) {
			return blockedBy(h.firewall)
		}
	}
	if len(body) > maxChallengePage || countLinks(body) == maxLinks {
		return ""
	}
	for _, p := range challengePages {
		if bytes.Contains(body, []byte(p.text)) && (p.also == nil || p.also.Match(body)) {
			return blockedBy(p.firewall)
		}
	}
	return ""
}

func blockedBy(firewall string) string {
	return "a firewall (" + firewall + ") is blocking the crawl with a test for humans; " + FirewallAdvice
}
