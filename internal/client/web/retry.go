package web

import (
	"cmp"
	"context"
	"errors"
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
func (x *exchange) attemptAll(ctx context.Context) (resp *Response, err error) {
	if x.Optional || x.local {
		return x.once(ctx)
	}
	h := &x.origin.health
	var last *failure
	for failures := x.Tried; ; {
		down, withdraw, err := x.awaitHost(ctx)
		switch {
		case err != nil:
			return nil, err
		case down != nil && last != nil:
			return resp, finalError(last)
		case down != nil && down.Word != "" && !down.Final:
			return nil, finalError(down)
		}
		if asked, err := x.beforeLastRefusal(ctx); err != nil {
			return nil, err
		} else if asked {
			continue
		}

		next, err := x.attempt(ctx, withdraw)
		f, failed := err.(*failure)
		switch {
		case err == nil:
			return next, x.succeeded(next)
		case err == pace.ErrWithdrawn:
			continue
		case !failed:
			return nil, err
		case !x.repeatable(f):
			return next, finalError(f)
		}
		resp, last = next, f
		var refusals int
		if err := h.update(nil, func() { h.Failed(x.URL, f, time.Now()); refusals = h.Refusals[x.URL] }); err != nil {
			return nil, err
		}

		if f.Paused() && refusals <= x.mostRefusals() {
			continue
		} else if f.Paused() {
			return resp, cmp.Or(x.undoRefusals(f), finalError(f))
		}
		failures++
		again, err := x.mayRetry(ctx, f, failures, withdraw)
		if err != nil {
			return nil, err
		} else if !again {
			return resp, finalError(f)
		}
	}
}

// mayRetry waits for the attempt after so many failures. If none is left, a control decides, unless the caller makes that.
func (x *exchange) mayRetry(ctx context.Context, f *failure, failures int, wake <-chan struct{}) (bool, error) {
	switch {
	case x.Judges && x.shortOfTime() && !f.Refusal(): // or runs that are too short for all attempts would never end
		return false, nil
	case failures < x.attemptsFor(f):
		return true, x.backOff(ctx, f, failures, wake)
	case x.Judges || x.client.opts.Patience == 0 || failures > x.attemptsFor(f)+1:
		return false, nil
	}
	return x.confirm(ctx, f.Answer(x.URL))
}

func (x *exchange) shortOfTime() bool {
	deadline := x.client.opts.Deadline
	return !deadline.IsZero() && time.Until(deadline) < 2*time.Second
}

func (x *exchange) succeeded(resp *Response) error {
	h := &x.origin.health
	x.origin.robots.notePage(resp.Status)
	err := h.update(func() bool { return h.Expects(x.URL) }, func() { h.Succeeded(x.URL) })
	if err != nil || resp.Status/100 != 2 || x.read == nil || x.Method != "" || x.Judges {
		return err
	}
	page := health.Answer{URL: x.URL, Class: health.Page, Started: resp.Started}
	return h.update(h.Steady, func() { h.Served(page); h.Keep(page) })
}

func (x *exchange) repeatable(f *failure) bool {
	safe := x.Method == "" || x.Method == http.MethodGet || x.Method == http.MethodHead
	return f.Refusal() || f.Unconnected || safe && !x.Once && !f.Final
}

func (x *exchange) attemptsFor(f *failure) int {
	switch {
	case x.Later || f.Final:
		return 1
	case f.Refusal():
		return max(x.client.opts.Retries+1, leastRefusals)
	case x.Once:
		return 1
	}
	return x.client.opts.Retries + 1
}

// mostRefusals is how often a URL may pause its host. The control before the last time counts as one more.
func (x *exchange) mostRefusals() int {
	most := max(x.client.opts.Retries+1, leastRefusals)
	x.origin.health.view(func() {
		if x.origin.health.HasPage() {
			most = max(most, limiterRefusals)
		}
	})
	return most
}

// beforeLastRefusal makes a control for a URL that has one attempt left. One after it would have to sit through the pause.
func (x *exchange) beforeLastRefusal(ctx context.Context) (asked bool, _ error) {
	h, refusals := &x.origin.health, 0
	h.view(func() { refusals = h.Refusals[x.URL] })
	if refusals > 0 && !x.Later && x.shortOfTime() { // with a delay each refusal is a pause, which the next run knows of
		x.delay = max(x.delay, time.Millisecond)
	}
	if refusals == 0 || refusals != x.mostRefusals()-1 {
		return false, nil
	}
	if wasDown, err := x.confirm(ctx, health.Answer{URL: x.URL, Class: health.Busy, Status: x.refusedWith}); err != nil || wasDown {
		return true, err
	}
	return true, h.update(nil, func() { h.CountRefusal(x.URL) })
}

// undoRefusals is for a URL whose refusals have proved to be its own.
func (x *exchange) undoRefusals(last *failure) error {
	h := &x.origin.health
	return errors.Join(h.update(nil, func() { delete(h.Refusals, x.URL) }), x.site.pace.UndoRefusals(!last.NamedPause))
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
	return x.sleep(ctx, wait, wake)
}

func (x *exchange) sleep(ctx context.Context, wait time.Duration, wake <-chan struct{}) error {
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
		resp, err := x.attempt(ctx, nil)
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
