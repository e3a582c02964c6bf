package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"pipecrawl/internal/pace"
	"pipecrawl/internal/record"
)

// maxErrorBody is how much of a failure's body a caller of Do gets.
const maxErrorBody = 256 << 10

// errAgain ends an attempt that says nothing of the URL or its host.
var errAgain = errors.New("try again")

// attempt waits for the pace and makes the request once. Its error may be a *failure.
func (x *exchange) attempt(ctx context.Context, c standing) (*Response, error) {
	transport, err := x.route(ctx)
	if err != nil {
		return nil, err
	}
	x.waiting(true)
	// A refused request goes last and first by turns. Always last, it could fall
	// in step with a host that refuses every so many, and look like the cause.
	slot, err := x.site.pace.Acquire(ctx, pace.Request{Delay: x.delay, Withdraw: c.withdraw, First: c.vouched && x.refusals > 0 && x.refusals%2 == 0})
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
	if x.again = x.again || failed; failed && f.refusal() {
		f.streak, x.refusals = streak, x.refusals+1
	} else if x.refusals == 0 { // a refused request keeps its proxy: another would be a way round
		x.proxy = nil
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

// roundTrip gets as far as the headers, and makes b their body.
func (x *exchange) roundTrip(b *body, transport *http.Transport, answer *pace.Answer) (*Response, error) {
	jar := x.jar()
	sent, err := jar.cookies(x.target)
	if err != nil {
		return nil, err
	}
	started := time.Now()
	var connected atomic.Int64 // nanoseconds after the start
	var dialled atomic.Bool
	ctx := httptrace.WithClientTrace(b.ctx, &httptrace.ClientTrace{
		ConnectDone: func(_, _ string, err error) { dialled.CompareAndSwap(false, err == nil) },
		GotConn:     func(httptrace.GotConnInfo) { connected.Store(int64(time.Since(started)) + 1) },
		// When a kept connection closes unanswered, net/http asks again at once, past the pace.
		GetConn: func(string) {
			if connected.Load() > 0 && (x.delay > 0 || x.client.opts.Delay > 0 || x.again) {
				b.cancel(io.EOF)
			}
		},
	})
	b.timer = time.AfterFunc(b.timeout, func() { b.cancel(errTimeout) })
	raw, err := transport.RoundTrip(x.request(ctx, sent))
	if err == nil && x.proxy != nil && proxyRejects(raw) {
		_ = raw.Body.Close() // only read from
		err = proxyStatus(raw.StatusCode)
	}
	if err != nil {
		b.timer.Stop()
		if err = cmp.Or(context.Cause(b.ctx), err); err == errTimeout && !dialled.Load() && connected.Load() == 0 {
			err = dialError{err}
		}
		return nil, x.explain(err, connected.Load() > 0, answer)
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
	case x.proxy != nil && proxyAtFault(err):
		proxies, dead := x.client.network.proxies, x.proxy
		if x.proxy = nil; proxies.setAside(dead) && x.proxiesTried < len(proxies.list) {
			x.proxiesTried++
			return errAgain
		}
		detail := fmt.Sprintf("cannot use the proxy %s: %v", dead.Host, innermost(err))
		return &failure{word: record.ErrorProxy, detail: detail, unconnected: true}
	}
	answer.Outcome = pace.Failed
	return x.client.requestFailure(err, x.target.Host, connected)
}
