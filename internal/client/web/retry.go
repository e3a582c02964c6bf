package web

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/pace"
)

const (
	firstBackoff = 250 * time.Millisecond
	mostBackoff  = 30 * time.Second
	// A refused URL is asked for this often, whatever --retries says. Other
	// visitors can use a limit up several times running, hence the higher count.
	leastRefusals   = 4
	limiterRefusals = 6
)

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
