package web

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"

	"pipecrawl/internal/cookies"
	"pipecrawl/internal/credentials"
	"pipecrawl/internal/health"
	"pipecrawl/internal/pace"
	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

const (
	firstBackoff = 250 * time.Millisecond
	mostBackoff  = 30 * time.Second
	optionalWait = 2 * time.Second // the longest pause that an Optional request waits out
	// A refused URL is asked for this often, whatever --retries says. Other
	// visitors can use a limit up several times running, hence the higher count.
	leastRefusals   = 4
	limiterRefusals = 6
)

// An exchange is one request, through all its attempts.
type exchange struct {
	Request
	client *Client
	site   *site
	origin *origin
	trust  credentials.Trust
	local  bool

	read     func(*Response) error
	delay    time.Duration // the Crawl-delay
	needless func() bool   // if set, asked at the last moment before an attempt

	repeated bool
	isCheck  bool
	again    bool
	refusals int
	proxy    *url.URL
}

func (c *Client) begin(req Request) (*exchange, error) {
	canonical, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, &Error{Word: record.ErrorInvalid, Detail: err.Error()}
	}
	req.URL = canonical
	x := &exchange{Request: req, client: c, trust: c.credentials.Trust(canonical), local: c.Local(canonical), delay: pace.UnknownDelay}
	x.site, x.origin, err = c.visit(canonical)
	return x, err
}

func (x *exchange) end() { x.client.leave(x.site) }

// ownRequest begins a request that the client makes itself, such as for robots.txt, on behalf of x.
func (x *exchange) ownRequest(url, from string, read func(*Response) error) (*exchange, error) {
	other, err := x.client.begin(Request{URL: url, From: from, OnWait: x.OnWait, Optional: x.Optional, Cookies: new(cookies.Visit)})
	if err == nil {
		other.read = read
	}
	return other, err
}

func (x *exchange) waiting(on bool) {
	if x.OnWait != nil {
		x.OnWait(on)
	}
}

// lock takes a lock that another request may hold through a long wait.
func (x *exchange) lock(ctx context.Context, lock chan<- struct{}) error {
	x.waiting(true)
	defer x.waiting(false)
	select {
	case lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// attemptAll repeats the request until it is answered, or it is known who is at fault.
func (x *exchange) attemptAll(ctx context.Context) (*Response, error) {
	if x.Optional || x.local {
		return x.once(ctx)
	}
	h := &x.origin.health
	var resp *Response
	var last *failure
	for {
		s, err := x.checkIfDue(ctx)
		switch {
		case err != nil:
			return nil, err
		case s.Down != nil && s.MayPend:
			return nil, x.downError(s.Down)
		case s.Down != nil && last != nil:
			return resp, finalError(last)
		case s.Down != nil && s.Down.Word != "":
			return nil, finalError(s.Down)
		case last != nil && x.Later && !last.Final && !last.Paused():
			h.view(func() { h.SetAside(x.URL) })
			return resp, finalError(last)
		case last != nil && s.Spent:
			return x.giveUp(resp, last, s)
		case last != nil && !last.Paused():
			if err := x.backOff(ctx, last, s.Failures, s.withdraw); err != nil {
				return nil, err
			}
		}
		next, err := x.attempt(ctx, s)
		f, failed := err.(*failure)
		switch {
		case err == nil:
			return next, x.succeeded(next)
		case err == pace.ErrWithdrawn:
		case !failed:
			return nil, err
		case !x.repeatable(f):
			return next, finalError(f)
		default:
			resp, last = next, f
			attempts := x.attemptsFor(f)
			if err := h.update(nil, func() { h.Failed(x.URL, f, attempts, time.Now()) }); err != nil {
				return nil, err
			}
		}
	}
}

func (x *exchange) succeeded(resp *Response) error {
	h := &x.origin.health
	x.origin.robots.notePage(resp.Status)
	err := h.update(func() bool { return h.Expects(x.URL) }, func() { h.Succeeded(x.URL, resp.Started) })
	if err == nil && resp.Status/100 == 2 && x.read != nil && x.Method == "" && !x.Judges {
		err = h.worked(health.Answer{URL: x.URL, Class: health.Served, Started: resp.Started}, false)
	}
	return err
}

func (x *exchange) repeatable(f *failure) bool {
	safe := x.Method == "" || x.Method == http.MethodGet || x.Method == http.MethodHead
	return f.Refusal() || f.Unconnected || safe && !x.Once && !f.Final
}

func (x *exchange) attemptsFor(f *failure) int {
	attempts, hasPage := x.client.opts.Retries+1, false
	x.origin.health.view(func() { hasPage = x.origin.health.HasPage() })
	switch {
	case f.Status == http.StatusTooManyRequests && f.NamedPause && hasPage:
		return max(attempts, limiterRefusals)
	case f.Refusal():
		return max(attempts, leastRefusals)
	case f.Final || x.Once:
		return 1
	}
	return attempts
}

func (x *exchange) giveUp(resp *Response, last *failure, s state) (*Response, error) {
	h := &x.origin.health
	err := h.update(nil, func() {
		h.SetAside(x.URL)
		if !x.Later || last.Final {
			h.Forget(x.URL)
		}
	})
	if err == nil && last.Paused() && s.Own {
		err = x.site.pace.UndoRefusals(!last.NamedPause)
	}
	switch {
	case err != nil:
		return nil, err
	case last.Unconnected && s.MayPend:
		return nil, &Pending{Cause: last}
	}
	return resp, finalError(last)
}

// backOff waits after that many failures, but not past the deadline, after which the pace starts no request.
func (x *exchange) backOff(ctx context.Context, f *failure, failures int, wake <-chan struct{}) error {
	wait := min(firstBackoff<<min(max(failures-1, 0), 16), mostBackoff)
	if f.Refusal() {
		wait = max(wait, time.Second)
	}
	wait += rand.N(wait / 8)
	if deadline := x.client.opts.Deadline; !deadline.IsZero() {
		wait = min(wait, time.Until(deadline))
	}
	x.waiting(true)
	defer x.waiting(false)
	select {
	case <-time.After(wait):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// retry makes a request of the client's own, and repeats it while again says so. It does not count towards the health of the host.
func (x *exchange) retry(ctx context.Context, again func(f *failure, failures int) bool) (*Response, error) {
	for failures := 1; ; failures++ {
		resp, err := x.attempt(ctx, state{})
		f, failed := err.(*failure)
		if !failed || x.Optional || !again(f, failures) {
			return resp, err
		}
		if !f.Paused() {
			if err := x.backOff(ctx, f, failures, nil); err != nil {
				return nil, err
			}
		}
	}
}

// pending turns the pace's error for a wait that is too long into the caller's.
func (x *exchange) pending(err error) error {
	if err == nil {
		return nil
	}
	var wait pace.Wait
	waits, late := errors.As(err, &wait), errors.Is(err, pace.ErrDeadline)
	switch {
	case waits && !late && x.client.opts.Patience == 0, waits && x.Optional:
		return &Error{Word: record.ErrorThrottled, Detail: wait.Error()}
	case waits:
		return &Pending{x.origin.name, wait}
	case late:
		return &Pending{x.origin.name, pace.ErrDeadline}
	}
	return err
}
