package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
)

// ErrSignedOut is the error of a run whose credentials no longer work.
var ErrSignedOut = errors.New("the sign-in has expired or is not accepted")

// A state is where a request stands before an attempt.
type state struct {
	health.State
	withdraw <-chan struct{}
}

func (x *exchange) healthRequest() health.Request {
	req := health.Request{URL: x.URL, Later: x.Later, Patience: x.client.opts.Patience}
	if x.origin.robots.read.Load() {
		req.Robots = x.origin.name + robotsPath
	}
	return req
}

// checkIfDue checks the host if failures call for that, and says where the request stands.
func (x *exchange) checkIfDue(ctx context.Context) (s state, err error) {
	h := &x.origin.health
	if err := x.lock(ctx, h.checking); err != nil {
		return s, err
	}
	defer func() { <-h.checking }()
	var cause *failure
	var pages []health.Answer
	h.view(func() {
		cause, pages = h.DueCheck(x.healthRequest(), time.Now())
		if cause != nil {
			h.beginCheck()
		}
	})
	switch {
	case cause != nil && len(pages) == 0:
		err = h.update(nil, func() { h.Checked(cause, time.Now()) })
	case cause != nil:
		_, err = x.check(ctx, cause.Answer(x.URL), pages)
	}
	h.view(func() { s = state{h.State(x.healthRequest(), time.Now()), h.withdraw} })
	return s, err
}

// check asks again for pages that have worked. It notes and returns how the origin fails as a whole, or nil if it does not.
func (x *exchange) check(ctx context.Context, cause health.Answer, pages []health.Answer) (down *failure, err error) {
	for _, page := range pages {
		now, f, err := x.askAgain(ctx, page.URL, false)
		if err != nil {
			return nil, err
		}
		if f != nil || page.Class == health.Neutral || health.Works(page, cause, now) { // robots.txt may answer anything
			down = f
			break
		}
		x.origin.health.view(func() { x.origin.health.BadCheck = time.Now() })
		down = &failure{Status: now.Status, Answered: true, Detail: fmt.Sprintf("its pages %s, even %s, which has worked before", now.Kind, page.URL)}
		if now.Status == http.StatusForbidden {
			down.Detail += "; if a firewall is blocking the crawl, " + health.FirewallAdvice
		}
		down.SignIn = now.SignIn || now.Class == health.Moved
	}
	return down, x.origin.health.update(nil, func() {
		x.origin.health.Checked(down, time.Now())
		if down != nil {
			x.origin.health.Postpone(cause, nil)
		}
	})
}

// askAgain requests a URL that has worked, for a check.
func (x *exchange) askAgain(ctx context.Context, url string, anonymous bool) (now health.Answer, _ *failure, _ error) {
	again, err := x.ownRequest(url, x.From, func(resp *Response) error {
		body, err := io.ReadAll(io.LimitReader(resp.Body, health.MaxCompared+1))
		if detail := health.Challenge(nil, body); detail != "" {
			return challenge(resp.Status, detail)
		}
		now = health.Classify(url, resp.Status, resp.Location, "", body)
		return err
	})
	if err != nil {
		return now, nil, err
	}
	defer again.end()
	again.isCheck, again.trust.Downgraded = true, again.trust.Downgraded || anonymous
	_, err = again.retry(ctx, func(f *failure, failures int) bool {
		if f.Refusal() { // a limiter refuses a check as it does any request
			return max(failures, f.Streak) < leastRefusals
		}
		return failures < min(x.client.opts.Retries, 3) && !f.Final && f.Word != record.ErrorTimeout
	})
	if f, failed := err.(*failure); failed {
		return now, f, nil
	}
	return now, nil, err
}

// CheckHost asks for a page of req's origin that has worked. Its error is ErrPending if the origin fails as a whole.
func (c *Client) CheckHost(ctx context.Context, req Request) error {
	return c.CheckRun(ctx, req, health.Answer{}, 1)
}

// CheckRun is CheckHost for a run of so many answers like cause. Its error may also wrap ErrSignedOut.
func (c *Client) CheckRun(ctx context.Context, req Request, cause health.Answer, run int) error {
	x, err := c.begin(req)
	if err != nil {
		return err
	}
	defer x.end()
	if c.opts.Patience == 0 || x.local {
		return nil
	}
	h := &x.origin.health
	if err := x.lock(ctx, h.checking); err != nil {
		return err
	}
	defer func() { <-h.checking }()
	var pages []health.Answer
	h.view(func() { pages = h.Pages(cause); h.beginCheck() })
	down, err := x.check(ctx, cause, pages)
	signedOut := down != nil && down.SignIn
	if err == nil && down == nil && cause.SignIn && run >= health.LongRun && c.SignsIn(x.URL) {
		signedOut, err = x.public(ctx, pages)
	}
	var mayPend bool
	h.view(func() { mayPend = h.State(x.healthRequest(), time.Now()).MayPend })
	switch {
	case err != nil:
		return x.pending(err)
	case signedOut && c.SignsIn(x.URL) && cause.Class != health.Neutral:
		return fmt.Errorf("%w at %s: its pages %s; give fresh credentials and run the same command again", ErrSignedOut, weburl.Host(x.URL), cause.Kind)
	case down != nil && mayPend:
		return x.downError(down)
	}
	return nil
}

// public reports whether the pages are served without credentials too, so that they say nothing of the sign-in.
func (x *exchange) public(ctx context.Context, pages []health.Answer) (bool, error) {
	if len(pages) == 0 {
		return true, nil
	}
	now, f, err := x.askAgain(ctx, pages[0].URL, true)
	return f != nil || now.Status/100 == 2, err
}

func (x *exchange) downError(down *failure) error {
	return &Pending{x.origin.name, fmt.Errorf("%s is failing as a whole: %w", weburl.Host(x.URL), down)}
}
