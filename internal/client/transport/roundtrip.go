package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// maxFileWaits is how often a request waits for a descriptor when the process has none left.
const maxFileWaits = 20

// ErrRepeat ends an attempt that says nothing of the URL or its host: a kept connection
// had closed, a stream was reset unanswered, or the host wants HTTP/1.1.
var ErrRepeat = errors.New("the request must be sent again")

// A Request is what to send.
type Request struct {
	Method string // GET if empty
	URL    string // in canonical form
	Header http.Header
	Body   []byte

	// A private address is open to a site that the user Named, and to a URL that comes From a private page or from none.
	Named bool
	From  string
	// MayRepeat says that the caller will answer ErrRepeat with another attempt.
	MayRepeat bool
	Proxy     *url.URL // nil takes the next one
	Check     bool     // it only tests the host, so a replay prefers any other answer
}

// A Response is an answer as far as its headers. The caller closes the Body.
type Response struct {
	Status   int
	Header   http.Header // without Content-Encoding
	Location string      // of a redirect: canonical, or empty if it names no web URL
	Length   int64       // of the body as sent, -1 if unknown
	Body     *Body

	Started time.Time
	Latency time.Duration // from having a connection to having the headers
	Proxy   *url.URL
}

// RoundTrip makes a request once. A failure of the request is an *Error; any other error is this machine's.
func (t *Transport) RoundTrip(ctx context.Context, req Request) (*Response, error) {
	if req.Header == nil {
		req.Header = http.Header{}
	}
	if req.Header.Get("Accept-Encoding") == "" && t.archive != nil {
		req.Header.Set("Accept-Encoding", archivedEncoding)
	} else if req.Header.Get("Accept-Encoding") == "" {
		req.Header.Set("Accept-Encoding", acceptEncoding)
	}
	req.Method = cmp.Or(req.Method, http.MethodGet)
	answer := t.answer
	if t.archive != nil {
		answer = t.archived
	}
	resp, err := answer(ctx, req)
	if err == nil {
		delete(resp.Header, "Content-Encoding")
	}
	return resp, err
}

// overNetwork tries again only while the request has not been sent.
func (t *Transport) overNetwork(ctx context.Context, req Request) (*Response, error) {
	origin, host := weburl.Origin(req.URL), weburl.Host(req.URL)
	for deadProxies, fileWaits := 0, 0; ; {
		via, got := t.poolsOf(origin), new(progress)
		resp, err := t.send(ctx, &req, via, got)
		switch {
		case err == nil:
			return resp, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case strings.Contains(err.Error(), "HTTP_1_1_REQUIRED"): // net/http exports no type for it
			t.learn(origin, via, needs{true, via.intermediates})
			if req.MayRepeat {
				return nil, ErrRepeat
			}
			return nil, t.requestFailure(err, host, got)
		case got.stopped.Load() && req.MayRepeat:
			return nil, ErrRepeat
		case via.intermediates == nil && unknownIssuer(err) != nil && strings.HasPrefix(origin, "https:"):
			issuers, failure := t.fetchIssuers(ctx, &req, unknownIssuer(err))
			if issuers == nil {
				return nil, cmp.Or[error](failure, t.requestFailure(err, host, got))
			}
			t.learn(origin, via, needs{via.http1, issuers})
		case errors.Is(err, errPrivate):
			detail := weburl.Hostname(req.URL) + " is a private address, linked from a public site; --allow-private permits that"
			return nil, &Error{Word: record.ErrorPrivate, Detail: detail, Final: true}
		case strings.Contains(err.Error(), syscall.EMFILE.Error()): // the resolver keeps only the text of its cause
			fileWaits++
			if fileWaits > maxFileWaits {
				return nil, fmt.Errorf("cannot connect to %s: %w", host, syscall.EMFILE)
			}
			t.closeIdle()
			time.Sleep(50 * time.Millisecond)
		case req.Proxy == nil || !proxyAtFault(err):
			return nil, t.requestFailure(err, host, got)
		case t.proxies.setAside(req.Proxy) && deadProxies < len(t.proxies.list):
			req.Proxy, deadProxies = nil, deadProxies+1
		default:
			detail := fmt.Sprintf("cannot use the proxy %s: %v", req.Proxy.Host, innermost(err))
			return nil, &Error{Word: record.ErrorProxy, Detail: detail, Unconnected: true, Unreachable: true}
		}
	}
}

// route chooses the proxy and the pool of connections. A proxy resolves names
// itself, so through one only a host's literal address can be judged.
func (t *Transport) route(ctx context.Context, req *Request, via *pools) (_ *http.Transport, err error) {
	if req.Proxy == nil {
		if req.Proxy, err = t.proxies.choose(originOf(req.URL)); err != nil {
			return nil, err
		}
	}
	private := PlainlyPrivate(weburl.Hostname(req.URL))
	switch {
	case t.opts.AllowPrivate || req.Named || req.Proxy != nil && !private || t.onPrivateSite(ctx, req.From):
		return via.open, nil
	case private:
		return nil, errPrivate
	}
	return via.guarded, nil
}

// progress is how far a request has come.
type progress struct {
	dialled, sent, answered, stopped atomic.Bool
	gotConn                          atomic.Int64 // nanoseconds after the start
}

func (p *progress) connected() bool { return p.gotConn.Load() > 0 }

// trace calls stop before the request would be sent a second time. By itself net/http sends it again, past the
// pace: over HTTP/1 for as long as it has kept connections, and over HTTP/2 up to seven times on each connection.
func (p *progress) trace(started time.Time, stop func()) *httptrace.ClientTrace {
	limit := func() {
		if p.sent.Load() {
			p.stopped.Store(true)
			stop()
		}
	}
	return &httptrace.ClientTrace{
		GetConn:     func(string) { limit() },
		ConnectDone: func(_, _ string, err error) { p.dialled.CompareAndSwap(false, err == nil) },
		GotConn: func(info httptrace.GotConnInfo) { // HTTP/2 may come here without GetConn
			p.gotConn.Store(int64(time.Since(started)) + 1)
			limit()
			if p.stopped.Load() && !isHTTP2(info.Conn) {
				_ = info.Conn.Close() // over HTTP/1 net/http may write a request that is cancelled
			}
		},
		WroteHeaders:         func() { p.sent.Store(true) },
		GotFirstResponseByte: func() { p.answered.Store(true) },
	}
}

func isHTTP2(conn net.Conn) bool {
	secure, ok := conn.(*tls.Conn)
	return ok && secure.ConnectionState().NegotiatedProtocol == "h2"
}

func (t *Transport) send(ctx context.Context, req *Request, via *pools, got *progress) (*Response, error) {
	pool, err := t.route(ctx, req, via)
	if err != nil {
		return nil, err
	}
	b, started := newBody(ctx, t.limits.Timeout), time.Now()
	raw, err := pool.RoundTrip(req.outgoing(httptrace.WithClientTrace(b.ctx, got.trace(started, func() { b.cancel(io.EOF) }))))
	if err == nil && req.Proxy != nil && proxyRejects(raw) {
		_ = raw.Body.Close() // only read from
		err = proxyStatus(raw.StatusCode)
	}
	if err != nil {
		err = cmp.Or(context.Cause(b.ctx), err)
		if err == errTimeout && !got.dialled.Load() && !got.connected() {
			err = dialError{err}
		}
		b.timer.Stop()
		b.cancel(nil)
		return nil, err
	}
	resp := newResponse(req.URL, raw, b, started)
	resp.Latency, resp.Proxy = max(1, time.Since(started)-time.Duration(got.gotConn.Load())), req.Proxy
	return resp, nil
}

func newResponse(url string, raw *http.Response, b *Body, started time.Time) *Response {
	b.attach(raw)
	return &Response{Status: raw.StatusCode, Header: raw.Header, Location: location(url, raw), Length: raw.ContentLength, Body: b, Started: started}
}

func (r *Request) outgoing(ctx context.Context) *http.Request {
	req := &http.Request{Method: r.Method, URL: r.wireURL(), Header: r.Header, Host: r.Header.Get("Host")}
	if len(r.Body) > 0 {
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(r.Body)), int64(len(r.Body))
	}
	if r.Proxy != nil {
		ctx = context.WithValue(ctx, proxyKey{}, r.Proxy)
	}
	return req.WithContext(ctx)
}

func originOf(canonical string) *url.URL {
	scheme, _, _ := strings.Cut(canonical, ":")
	return &url.URL{Scheme: scheme, Host: weburl.Host(canonical)}
}

// wireURL has net/http send the target as written, which it would else escape or refuse.
func (r *Request) wireURL() *url.URL {
	u := originOf(r.URL)
	u.Opaque = weburl.Target(r.URL)
	forwarded := r.Proxy != nil && u.Scheme == "http" && strings.HasPrefix(r.Proxy.Scheme, "http")
	if !forwarded && !strings.HasPrefix(u.Opaque, "//") {
		return u
	}
	// An opaque "//…" is sent in absolute form. A proxy wants that; a host must accept it, but few expect it.
	if plain, err := url.Parse(r.URL); !forwarded && err == nil && plain.RequestURI() == u.Opaque {
		return plain
	}
	u.Opaque = "//" + u.Host + u.Opaque
	return u
}

// location reads a redirect's target as browsers do, which send its bytes as they are.
func location(base string, raw *http.Response) string {
	ref := raw.Header.Get("Location")
	if raw.StatusCode/100 != 3 || raw.StatusCode == http.StatusNotModified || ref == "" {
		return ""
	}
	target, _ := weburl.Resolve(base, weburl.Escape(ref, func(c byte) bool { return c >= 0x80 }))
	return target
}
