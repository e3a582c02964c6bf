package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"pipecrawl/internal/weburl"
)

const accept = "text/html,application/xhtml+xml,*/*;q=0.8"

func (x *exchange) request(ctx context.Context, cookies []*http.Cookie) *http.Request {
	req := &http.Request{Method: cmp.Or(x.Method, http.MethodGet), URL: x.wireURL(), Header: x.header(cookies)}
	req.Host = req.Header.Get("Host")
	if len(x.Body) > 0 {
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(x.Body)), int64(len(x.Body))
	}
	if x.proxy != nil {
		ctx = context.WithValue(ctx, proxyKey{}, x.proxy)
	}
	return req.WithContext(ctx)
}

// wireURL has net/http send the target as written, which it would else escape or refuse.
func (x *exchange) wireURL() *url.URL {
	u := &url.URL{Scheme: x.target.Scheme, Host: x.target.Host, Opaque: weburl.Target(x.URL)}
	forwarded := x.proxy != nil && u.Scheme == "http" && strings.HasPrefix(x.proxy.Scheme, "http")
	if !forwarded && !strings.HasPrefix(u.Opaque, "//") {
		return u
	}
	// An opaque "//…" is sent in absolute form. A proxy wants that; a host must accept it, but few expect it.
	if plain, err := url.Parse(x.URL); !forwarded && err == nil && plain.RequestURI() == u.Opaque {
		return plain
	}
	u.Opaque = "//" + u.Host + u.Opaque
	return u
}

func (x *exchange) header(cookies []*http.Cookie) http.Header {
	id := x.client.identity
	h := http.Header{"Accept": {accept}}
	for name, values := range x.Header {
		h[http.CanonicalHeaderKey(name)] = values
	}
	h["User-Agent"], h["Accept-Encoding"] = []string{id.agent(x.site.name)}, []string{acceptEncoding}
	if x.trust.secrets() {
		if x.trust.basic != "" {
			h["Authorization"] = []string{x.trust.basic}
		}
		maps.Copy(h, id.header)
	}
	if line := cookieHeader(h["Cookie"], cookies); line != "" {
		h["Cookie"] = []string{line}
	}
	return h
}

// location reads a redirect's target as browsers do, which send its bytes as they are.
func location(base string, raw *http.Response) string {
	ref := raw.Header.Get("Location")
	if raw.StatusCode/100 != 3 || raw.StatusCode == http.StatusNotModified || ref == "" {
		return ""
	}
	var escaped strings.Builder
	for _, c := range []byte(ref) {
		if c < 0x80 {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", c)
		}
	}
	target, _ := weburl.Resolve(base, escaped.String())
	return target
}

// retryAfter returns 0 for a header that is absent or nonsense. A date counts
// from the host's own clock, which may differ from ours.
func retryAfter(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && strings.Trim(value, "0123456789.") == "" {
		return max(time.Duration(min(seconds, 1e9)*float64(time.Second)), 1)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}
