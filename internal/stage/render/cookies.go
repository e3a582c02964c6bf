package render

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"pipecrawl/internal/client/cookies"
)

// pageCookies lets the client's jar decide where a server's cookies go. The
// browser has copies for scripts to read, but only those that scripts have set
// are taken from its requests.
type pageCookies struct {
	visit   cookies.Visit // what the page's requests set ends with it, unless the user has signed in
	servers sync.Map      // "name=value"
}

// shareCookies gives the browser what document.cookie would hold, such as a CSRF token.
// The cookies that the page's own answer set come in its record, since they may not be in the jar.
func (v *visit) shareCookies(ctx context.Context) error {
	jar := v.tab.loader.client.Jar(v.page.URL, &v.cookies.visit)
	if _, err := jar.Take(http.Header{"Set-Cookie": strings.Split(v.page.Headers["set-cookie"], "\n")}); err != nil {
		return noRecord{err}
	}
	readable, err := jar.List(true)
	if err != nil {
		return noRecord{err}
	}
	for _, c := range readable {
		v.cookies.servers.Store(c.Name+"="+c.Value, true)
		// One that the browser will not take still goes with the requests.
		_ = v.tab.send(ctx, "Network.setCookie", params{"name": c.Name, "value": c.Value, "url": v.page.URL, "path": "/"}, nil)
	}
	return nil
}

// note sees a response on its way to the browser.
func (c *pageCookies) note(response http.Header) {
	for _, line := range response["Set-Cookie"] {
		pair, _, _ := strings.Cut(line, ";")
		name, value, _ := strings.Cut(pair, "=")
		c.servers.Store(strings.TrimSpace(name)+"="+strings.TrimSpace(value), true)
	}
}

// removeServers removes the servers' cookies from a request of the browser.
func (c *pageCookies) removeServers(request http.Header) {
	var own []string
	for pair := range strings.SplitSeq(request.Get("Cookie"), "; ") {
		if _, known := c.servers.Load(pair); !known && pair != "" {
			own = append(own, pair)
		}
	}
	request.Del("Cookie")
	if len(own) > 0 {
		request.Set("Cookie", strings.Join(own, "; "))
	}
}
