package same

import (
	"path"
	"regexp"
	"strings"

	"pipecrawl/internal/base/weburl"
)

// Targets gathers the URLs to which a page's content leads. The zero value is ready for Reset.
type Targets struct {
	origin string
	sites  [2]string
	text   []byte
}

// Reset starts a page. URLs on its site, or on that of its canonical, count without their
// host, so that a copy of the site under another name has the same targets.
func (t *Targets) Reset(url, canonical string) {
	t.origin, t.sites, t.text = weburl.Origin(url)+"/", [2]string{weburl.Site(url)}, t.text[:0]
	if canonical != "" {
		t.sites[1] = weburl.Site(canonical)
	}
}

// Add takes a URL, or what stands for one that is not of the web.
func (t *Targets) Add(url string) {
	switch {
	case strings.HasPrefix(url, t.origin):
		url = url[len(t.origin)-1:]
	case strings.HasPrefix(url, "http://"), strings.HasPrefix(url, "https://"):
		if site := weburl.Site(url); site != t.sites[0] && site != t.sites[1] {
			t.text = append(t.text, site...)
		}
		url = weburl.Target(url)
	}
	file, query, _ := strings.Cut(url, "?")
	file, _, _ = strings.Cut(file, ";") // as in ";jsessionid="
	t.text = append(t.text, file...)
	for query != "" {
		var pair string
		if pair, query, _ = strings.Cut(query, "&"); !isPassing(pair, file) {
			t.text = append(append(t.text, '&'), pair...)
		}
	}
	t.text = append(t.text, 0)
}

// Hash returns the fingerprint of all that were added, in their order.
func (t *Targets) Hash() string { return Hash(t.text) }

var (
	// ofVisit matches the parameters that name a visit, a visitor or a permission.
	ofVisit = regexp.MustCompile(`nonce|token|csrf|xsrf|sess|signature|cache|bust|^(utm_|x-amz-|x-goog-)|` +
		`^(sid|sig|sectok|expires?|exp|policy|key-pair-id|hmac|se|st|_ga|_gl|fbclid|gclid|cfid|oscsid|dpl|itok|cb|_|rand|random|rnd|ts|timestamp)$`)
	// ofVersion matches those that may name a build, but also a video or a topic.
	ofVersion = regexp.MustCompile(`^(v|ver|version|rev|t|time|hash|build|m|mtime|r)$`)
	isNumber  = regexp.MustCompile(`^[0-9a-f.-]*$`)
	isStamp   = regexp.MustCompile(`^[0-9a-f.]{8,}$`)
	isScript  = regexp.MustCompile(`^(\.(php|aspx?|jsp|cfm|cgi))?$`)
)

// isPassing reports whether a parameter is a nonce, a session id or a cache buster.
func isPassing(pair, file string) bool {
	name, value, hasValue := strings.Cut(strings.ToLower(pair), "=")
	isFile := !isScript.MatchString(path.Ext(file))
	switch {
	case !hasValue:
		return isFile && isNumber.MatchString(name) || isStamp.MatchString(name)
	case ofVersion.MatchString(name):
		return isFile || isStamp.MatchString(value) || name[0] == 'v' && isNumber.MatchString(value)
	}
	return ofVisit.MatchString(name)
}
