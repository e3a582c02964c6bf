package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"pipecrawl/internal/pace"
	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

const (
	accept = "text/html,application/xhtml+xml,*/*;q=0.8"
	// maxErrorBody is how much of a failure's body a caller of Do gets.
	maxErrorBody = 256 << 10
)

// errAgain ends an attempt that says nothing of the URL or its host.
var errAgain = errors.New("try again")

// attempt waits for the pace and makes the request once. Its error may be a *failure.
func (x *exchange) attempt(ctx context.Context, withdraw <-chan struct{}) (*Response, error) {
	transport, err := x.route(ctx)
	if err != nil {
		return nil, err
	}
	x.waiting(true)
	slot, err := x.site.pace.Acquire(ctx, x.delay, withdraw)
	x.waiting(false)
	if err != nil {
		return nil, err
	}
	answer := pace.Answer{Again: x.again}
	resp, err := x.send(ctx, transport, &answer)
	streak, stateErr := slot.Release(answer)
	if err = cmp.Or(stateErr, ctx.Err(), err); err != nil && resp != nil && x.read == nil && statusFailure(resp) == nil {
		_ = resp.Body.Close() // only read from
	}
	f, failed := err.(*failure)
	if failed {
		f.streak = streak
	}
	if x.again = x.again || failed; !failed || !f.refusal() {
		x.proxy = nil // a refused request keeps its proxy: another would be a way round
	}
	return resp, err
}

// route chooses the proxy and the pool of connections. A proxy resolves names
// itself, so through one only a host's literal address can be judged.
func (x *exchange) route(ctx context.Context) (_ *http.Transport, err error) {
	n := x.client.network
	if x.proxy == nil {
		if x.proxy, err = n.proxies.choose(x.target); err != nil {
			return nil, err
		}
	}
	private := allPrivate(literal(x.target.Hostname()))
	switch {
	case x.client.opts.AllowPrivate || x.trust.named || x.proxy != nil && !private || n.onPrivateSite(ctx, x.From):
		return n.open, nil
	case private:
		return nil, x.privateError()
	}
	return n.guarded, nil
}

func (x *exchange) privateError() error {
	return &Error{record.ErrorPrivate, x.target.Hostname() + " is a private address, linked from a public site; --allow-private permits that"}
}

// send holds the slot. It fills in answer, for the pace.
func (x *exchange) send(ctx context.Context, transport *http.Transport, answer *pace.Answer) (*Response, error) {
	if x.needless != nil && x.needless() {
		return nil, errAgain
	}
	if x.OnStart != nil {
		x.OnStart()
	}
	b := &body{timeout: x.client.opts.Timeout}
	b.ctx, b.cancel = context.WithCancelCause(ctx)
	resp, err := x.roundTrip(b, transport, answer)
	if err != nil {
		b.cancel(nil)
		return nil, err
	}
	f := statusFailure(resp)
	judge(answer, resp, f)
	switch {
	case x.read != nil:
		err = x.read(resp)
		b.drain(resp.Length)
	case f != nil:
		text, _ := io.ReadAll(io.LimitReader(b, maxErrorBody)) // the status is the news
		resp.Body = io.NopCloser(bytes.NewReader(text))
	default:
		b.timer.Stop()
		b.streamed, b.left = true, b.timeout
		return resp, nil
	}
	_ = b.Close() // only read from
	if f = cmp.Or(f, b.failure); f != nil {
		return resp, f
	}
	return resp, err
}

func judge(answer *pace.Answer, resp *Response, f *failure) {
	answer.Status = resp.Status
	answer.Date, _ = http.ParseTime(resp.Header.Get("Date"))
	switch {
	case f == nil:
		answer.Outcome = pace.Accepted
	case f.refusal():
		answer.Outcome, answer.RetryAfter = pace.Refused, retryAfter(resp.Header)
	default:
		answer.Outcome = pace.Failed
	}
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

// roundTrip gets as far as the headers, and makes b their body.
func (x *exchange) roundTrip(b *body, transport *http.Transport, answer *pace.Answer) (*Response, error) {
	jar := x.jar()
	sent, err := jar.cookies(x.target)
	if err != nil {
		return nil, err
	}
	started := time.Now()
	var connected atomic.Int64 // nanoseconds after the start
	ctx := httptrace.WithClientTrace(b.ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(int64(time.Since(started)) + 1) },
		// When a kept connection closes unanswered, net/http asks again at once, past the pace.
		GetConn: func(string) {
			if connected.Load() > 0 && (x.delay > 0 || x.client.opts.Delay > 0 || x.again) {
				b.cancel(io.EOF)
			}
		},
	})
	b.timer = time.AfterFunc(b.timeout, func() { b.cancel(errTimeout) })
	raw, err := transport.RoundTrip(x.request(ctx, sent))
	if err == nil && raw.StatusCode == http.StatusProxyAuthRequired && x.proxy != nil {
		_ = raw.Body.Close() // only read from
		err = proxyStatus(raw.StatusCode)
	}
	if err != nil {
		b.timer.Stop()
		return nil, x.explain(cmp.Or(context.Cause(b.ctx), err), connected.Load() > 0, answer)
	}
	if x.delay != pace.UnknownDelay {
		answer.Latency = max(1, time.Since(started)-time.Duration(connected.Load()))
	}
	b.raw, b.codings = raw.Body, codings(raw.Header["Content-Encoding"])
	delete(raw.Header, "Content-Encoding")
	resp := &Response{
		URL: x.URL, Status: raw.StatusCode, Header: raw.Header, Location: location(x.URL, raw),
		Length: raw.ContentLength, Body: b, Started: started, Waited: started.Sub(x.began),
	}
	if resp.NewCookie, err = x.takeCookies(jar, sent, raw); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return resp, nil
}

func (x *exchange) takeCookies(jar *jar, sent []*http.Cookie, raw *http.Response) (changed bool, err error) {
	if len(raw.Header["Set-Cookie"]) == 0 {
		return false, nil
	}
	if err := jar.set(x.target, raw.Cookies()); err != nil {
		return false, err
	}
	now, err := jar.cookies(x.target)
	return cookieHeader(nil, now) != cookieHeader(nil, sent), err
}

// explain sorts out whose fault it is that a request got no answer.
func (x *exchange) explain(err error, connected bool, answer *pace.Answer) error {
	switch {
	case errors.Is(err, errPrivate):
		return x.privateError()
	case outOfFiles(err):
		return x.relieveFiles()
	case x.proxy != nil && (proxyAtFault(err) || err == errTimeout && !connected):
		if x.client.network.proxies.setAside(x.proxy) && x.proxiesTried < len(x.client.network.proxies.list) {
			x.proxiesTried++
			return errAgain
		}
		detail := fmt.Sprintf("cannot use the proxy %s: %v", x.proxy.Host, innermost(err))
		return &failure{word: record.ErrorProxy, detail: detail, unconnected: true}
	}
	answer.Outcome = pace.Failed
	return x.client.requestFailure(err, x.target.Host, connected)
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
