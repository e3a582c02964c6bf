package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/pace"
	"pipecrawl/internal/client/transport"
)

// maxErrorBody is how much of a failure's body a caller of Do gets.
const maxErrorBody = 256 << 10

// optionalWait is the longest pause that an Optional request waits out.
const optionalWait = 2 * time.Second

// errNeedless ends an attempt that was not made, because its answer is known by now.
var errNeedless = errors.New("the request is no longer needed")

// once makes a request that is neither repeated nor counted towards its host's health.
func (x *exchange) once(ctx context.Context) (resp *Response, err error) {
	if x.local {
		resp, err = x.send(ctx, new(pace.Answer))
	} else {
		resp, err = x.attempt(ctx, nil)
	}
	if f, failed := err.(*failure); failed {
		err = finalError(f)
	}
	return resp, err
}

// attempt repeats, once and uncounted, a request that the host did not take. Its error may be a *failure.
func (x *exchange) attempt(ctx context.Context, withdraw <-chan struct{}) (*Response, error) {
	resp, err := x.attemptOnce(ctx, withdraw)
	if err != transport.ErrRepeat {
		return resp, err
	}
	x.repeated = true
	return x.attemptOnce(ctx, withdraw)
}

// attemptOnce waits for the pace and makes the request.
func (x *exchange) attemptOnce(ctx context.Context, withdraw <-chan struct{}) (*Response, error) {
	x.waiting(true)
	// A refused request goes last and first by turns. Always last, it could be
	// refused each time by a host that refuses every nth request, and look like the cause.
	req := pace.Request{Delay: x.delay, Withdraw: withdraw, First: x.refusals > 0 && x.refusals%2 == 0}
	if x.Optional {
		req.MaxWait = optionalWait + x.client.opts.Delay
	}
	slot, err := x.site.pace.Acquire(ctx, req)
	x.waiting(false)
	if err != nil {
		return nil, err
	}
	answer := pace.Answer{Again: x.again || x.Tried > 0}
	resp, err := x.send(ctx, &answer)
	streak, stateErr := slot.Release(answer)
	err = cmp.Or(stateErr, ctx.Err(), err)
	if err != nil && resp != nil && x.read == nil {
		_ = resp.Body.Close() // only read from
	}
	f, failed := err.(*failure)
	x.again = x.again || failed
	if failed && f.Refusal() {
		f.Streak, x.refusals, x.refusedWith = streak, x.refusals+1, f.Status
	} else if x.refusals == 0 { // a refused request keeps its proxy: another would evade the limit
		x.proxy = nil
	}
	return resp, err
}

// send holds the slot. It fills in answer, for the pace.
func (x *exchange) send(ctx context.Context, answer *pace.Answer) (*Response, error) {
	if x.needless != nil && x.needless() {
		return nil, errNeedless
	}
	if x.OnStart != nil {
		x.OnStart()
	}
	resp, body, err := x.roundTrip(ctx, answer)
	if err != nil {
		return nil, err
	}
	f := statusFailure(resp)
	describe(answer, resp, f)
	if detail := health.Challenge(resp.Header, nil); detail != "" {
		f = challenge(resp.Status, detail)
	}
	if !x.local && (f == nil || f.Final || resp.Status == http.StatusTooManyRequests) { // a proxy reports its own failures as 5xx
		x.client.network.answered(x.origin)
	}
	switch {
	case x.read != nil:
		err = x.read(resp)
		body.Drain()
	case f != nil:
		text, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // the status is what counts
		resp.Body = io.NopCloser(bytes.NewReader(text))
	default:
		body.Stream()
		return resp, nil
	}
	if err := body.Close(); err != nil { // the archive cannot be written
		return nil, err
	}
	f = cmp.Or(f, failureOf(body.Failure()))
	if f != nil {
		return resp, f
	}
	return resp, err
}

// describe fills in what an answer means for the pace.
func describe(answer *pace.Answer, resp *Response, f *failure) {
	answer.Status = resp.Status
	answer.Date, _ = http.ParseTime(resp.Header.Get("Date"))
	switch {
	case f == nil:
		answer.Outcome = pace.Accepted
	case f.Refusal():
		answer.Outcome, answer.RetryAfter = pace.Refused, retryAfter(resp.Header)
	default:
		answer.Outcome = pace.Failed
	}
}

// roundTrip gets as far as the headers.
func (x *exchange) roundTrip(ctx context.Context, answer *pace.Answer) (*Response, *transport.Body, error) {
	c := x.client
	header, jar := c.credentials.Header(x.URL, x.trust, x.Header), c.jars.For(x.URL, x.trust, x.Cookies)
	if err := jar.Send(header); err != nil {
		return nil, nil, err
	}
	got, err := c.transport.RoundTrip(ctx, transport.Request{
		Method: x.Method, URL: x.URL, Header: header, Body: x.Body, Named: x.trust.Named, From: x.From, Proxy: x.proxy,
		Check: x.isCheck, MayRepeat: !x.repeated,
	})
	if failed, ok := err.(*Error); ok && failed.Word != record.ErrorPrivate {
		switch failed.Word {
		case record.ErrorProxy:
		case record.ErrorTimeout:
			answer.Outcome = pace.TimedOut
		default:
			answer.Outcome = pace.Failed
		}
		return nil, nil, failureOf(failed)
	} else if err != nil {
		return nil, nil, err
	}
	x.proxy = got.Proxy
	x.origin.dropBlanket(got.Header)
	if x.delay != pace.UnknownDelay {
		answer.Latency = got.Latency
	}
	resp := &Response{
		URL: x.URL, Status: got.Status, Header: got.Header, Location: got.Location, Length: got.Length, Body: got.Body, Started: got.Started,
	}
	if resp.NewCookie, err = jar.Take(got.Header); err != nil {
		return nil, nil, errors.Join(err, got.Body.Close())
	}
	return resp, got.Body, nil
}
