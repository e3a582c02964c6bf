package cookies

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/credentials"
)

// A Jar is the cookies as one request sees them.
type Jar struct {
	all          *Jars
	target       target
	trust        credentials.Trust
	site, domain *jar // often the same
	visit        *Visit
	sent         string
}

// For returns the cookies of a request for a canonical URL. What its answer
// sets lasts under a sign-in or without a visit, and else goes to the visit.
// Plain http to a site that was named with https has a jar apart, which a sign-in never enters.
func (js *Jars) For(canonical string, trust credentials.Trust, visit *Visit) *Jar {
	j := &Jar{all: js, target: newTarget(canonical), trust: trust, visit: visit}
	site, apart := weburl.Site(canonical), ""
	if trust.Downgraded {
		apart = "http://"
	}
	port := ""
	if i := strings.LastIndexByte(site, ':'); i > strings.IndexByte(site, ']') {
		port = site[i:]
	}
	j.site, j.domain = js.jar(apart+site), js.jar(apart+weburl.Domain(canonical)+port)
	return j
}

// cookies returns those to send, in the order of RFC 6265, 5.4.
func (j *Jar) cookies() (found []cookie, _ error) {
	if j.all.off {
		return nil, nil
	}
	put := func(c cookie) {
		if i := slices.IndexFunc(found, func(old cookie) bool { return old.id == c.id }); i >= 0 {
			found[i] = c
		} else if c.matches(j.target) {
			found = append(found, c)
		}
	}
	if j.trust.Secrets() {
		for _, c := range j.all.file.cookies {
			put(c)
		}
	}
	layers := slices.Compact([]*jar{j.site, j.domain})
	if j.visit != nil {
		layers = append(layers, &j.visit.own)
	}
	for _, layer := range layers {
		entries, err := layer.read()
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if j.mayHave(e) {
				put(e.cookie)
			}
		}
	}
	found = slices.DeleteFunc(found, func(c cookie) bool { return c.secure && !j.target.secure || c.expired() })
	slices.SortStableFunc(found, func(a, b cookie) int { return len(b.path) - len(a.path) })
	return found, nil
}

// mayHave keeps a sign-in from the other sites of its domain, and lets it end with the --cookies file that began it.
func (j *Jar) mayHave(e entry) bool {
	outdated := e.File != j.all.file.sum && (j.all.file.sum != "" || !e.Shared)
	return !outdated && (e.jar == j.site || e.jar == j.domain) &&
		(e.Shared || j.trust.SignsIn() || weburl.Site(e.URL) == weburl.Site(j.target.url))
}

// Send adds the cookies to those of other names in a request's header.
func (j *Jar) Send(header http.Header) error {
	cookies, err := j.cookies()
	given, pairs := "; "+strings.Join(header["Cookie"], "; "), slices.Clip(header["Cookie"])
	for _, c := range cookies {
		if !strings.Contains(given, "; "+c.name+"=") {
			pairs = append(pairs, c.pair())
		}
	}
	j.sent = strings.Join(pairs, "; ")
	if j.sent != "" {
		header["Cookie"] = []string{j.sent}
	}
	return err
}

// Take stores an answer's cookies, and reports whether there are any that are new to the request.
func (j *Jar) Take(header http.Header) (changed bool, _ error) {
	for _, line := range header["Set-Cookie"] {
		e := entry{jar: j.site, URL: j.target.url, Header: []byte(line), At: time.Now(), File: j.all.file.sum, Shared: !j.trust.SignsIn()}
		var ok bool
		e.cookie, ok = parse(line, j.target, e.At)
		if !ok || j.all.off || len(line) > 2*maxCookieSize {
			continue
		}
		if e.subdomains {
			e.jar = j.domain
		}
		into := e.jar
		if j.visit != nil && !j.trust.SignsIn() {
			into = &j.visit.own
		}
		if err := into.add(e); err != nil {
			return false, err
		}
		changed = changed || j.isNew(e.cookie)
	}
	return changed, nil
}

// isNew is also true of a cookie for another path, to which a redirect may lead.
func (j *Jar) isNew(c cookie) bool {
	if c.expired() {
		return strings.Contains("; "+j.sent, "; "+c.name+"=")
	}
	return !strings.Contains("; "+j.sent+"; ", "; "+c.pair()+"; ")
}

// List returns the names and values that would be sent; for scripts, without those that are HttpOnly.
func (j *Jar) List(forScripts bool) (list []*http.Cookie, _ error) {
	cookies, err := j.cookies()
	for _, c := range cookies {
		if !forScripts || !c.httpOnly {
			list = append(list, &http.Cookie{Name: c.name, Value: c.value})
		}
	}
	return list, err
}
