package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
)

// ErrSignedOut is the error of a run whose credentials no longer work.
var ErrSignedOut = errors.New("the sign-in has expired or is not accepted")

func (x *exchange) limits() health.Limits {
	o := &x.client.opts
	l := health.Limits{Wait: o.OutageWait, Patience: o.Patience, Deadline: o.Deadline, Excluded: x.client.Excluded}
	if o.MaxWait > 0 {
		l.Wait = min(l.Wait, o.MaxWait)
	}
	if x.origin.robots.read.Load() {
		l.Robots = x.origin.name + robotsPath
	}
	return l
}

// awaitHost does what the host's health calls for, until requests may go on. If the host
// is given up, it returns how that fails. Withdraw is closed when the next control begins.
func (x *exchange) awaitHost(ctx context.Context) (down *failure, withdraw <-chan struct{}, err error) {
	h := &x.origin.health
	if err := x.lock(ctx, h.controlling); err != nil {
		return nil, nil, err
	}
	defer func() { <-h.controlling }()
	for announced := false; err == nil; {
		var step health.Step
		h.view(func() {
			if step = h.Next(x.limits(), time.Now()); step.Action != health.GoOn {
				h.withdrawAll()
			}
			withdraw = h.withdraw
		})
		switch step.Action {
		case health.GoOn, health.GiveUp:
			return step.Down, withdraw, nil
		case health.Pend:
			return nil, nil, x.downError(step.Down)
		case health.Control:
			err = x.control(ctx, step.Page.URL)
		case health.Wait:
			if announce := x.client.opts.Announce; announce != nil && !announced {
				announce("%s is failing as a whole: %v; waiting up to %v for it", weburl.Host(x.URL), step.Down, x.limits().Wait)
			}
			announced, err = true, x.sleep(ctx, time.Until(step.Until), nil)
		}
	}
	return nil, nil, err
}

func (x *exchange) control(ctx context.Context, url string) error {
	got, f, err := x.askAgain(ctx, url, false)
	if err != nil {
		return err
	}
	h := &x.origin.health
	if got.SignIn && x.trust.SignsIn() && x.client.opts.Patience > 0 {
		if err := x.checkSession(ctx, got, 0); err != nil {
			return err
		}
	}
	return h.update(nil, func() { h.Controlled(got, f, x.limits(), time.Now()) })
}

// askAgain makes one attempt for a URL that has worked.
func (x *exchange) askAgain(ctx context.Context, url string, anonymous bool) (got health.Answer, _ *failure, _ error) {
	again, err := x.ownRequest(url, x.From, func(resp *Response) error {
		body, err := io.ReadAll(io.LimitReader(resp.Body, health.MaxCompared+1))
		if detail := health.Challenge(nil, body); detail != "" {
			return challenge(resp.Status, detail)
		}
		got = health.Classify(url, resp.Status, resp.Location, "", body)
		return err
	})
	if err != nil {
		return got, nil, err
	}
	defer again.end()
	again.isCheck, again.trust.Downgraded = true, again.trust.Downgraded || anonymous
	started := time.Now()
	_, err = again.attempt(ctx, nil)
	f, failed := err.(*failure)
	if failed {
		got, err = f.Answer(url), nil
	}
	got.Started = started
	return got, f, err
}

func (x *exchange) downError(down *failure) error {
	host, class := weburl.Host(x.URL), health.ClassOf(down.Status, down.Word)
	switch {
	case !x.trust.SignsIn():
	case class == health.Redirect, down.Status == http.StatusUnauthorized:
		return x.signedOut(down.Detail)
	case class == health.Closed:
		host += ", where the sign-in may have expired,"
	}
	return &Pending{x.origin.name, fmt.Errorf("%s is failing as a whole: %w", host, down)}
}

func (x *exchange) signedOut(detail string) error {
	return fmt.Errorf("%w at %s: %s; give fresh credentials and run the same command again", ErrSignedOut, weburl.Host(x.URL), detail)
}

// onHost runs a check of req's origin, unless checks are off.
func (c *Client) onHost(req Request, check func(*exchange) error) error {
	x, err := c.begin(req)
	if err != nil {
		return err
	}
	defer x.end()
	if c.opts.Patience == 0 || x.local {
		return nil
	}
	return x.pending(check(x))
}

// CheckHost makes a control of req's origin, and waits for it if it is down. Its error is ErrPending if it stays down.
func (c *Client) CheckHost(ctx context.Context, req Request) error {
	return c.onHost(req, func(x *exchange) error {
		_, err := x.confirm(ctx, health.Answer{})
		return err
	})
}

// confirm makes a control because of an answer, and reports whether the host turned out to have been down.
func (x *exchange) confirm(ctx context.Context, cause health.Answer) (wasDown bool, err error) {
	h, began := &x.origin.health, time.Now()
	h.view(func() { h.Doubt(cause) })
	_, _, err = x.awaitHost(ctx)
	h.view(func() { wasDown = h.Disproved.After(began) })
	return wasDown, err
}

// CheckSession is for a site that gets credentials, and has turned requests away as in cause; so many
// of them asked for a sign-in. Its error wraps ErrSignedOut if the sign-in no longer holds.
func (c *Client) CheckSession(ctx context.Context, req Request, cause health.Answer, signIns int) error {
	return c.onHost(req, func(x *exchange) error { return x.checkSession(ctx, cause, signIns) })
}

// checkSession looks for a page that is served with the credentials and not without: a public page proves nothing.
// If there is none, the sign-in has ended if a page that has worked is turned away too, or many ask for a sign-in.
func (x *exchange) checkSession(ctx context.Context, cause health.Answer, signIns int) error {
	h, ended := &x.origin.health, signIns >= health.LongRun
	var pages []health.Section
	h.view(func() { pages = h.SessionPages() })
	turnedAway := func(a health.Answer) bool {
		return a.SignIn || a.Class == health.Closed || a.Elsewhere && a.Like(cause)
	}
	for _, page := range pages {
		if x.client.Excluded(page.URL) {
			continue
		}
		got, _, err := x.askAgain(ctx, page.URL, false)
		ended = ended || turnedAway(got)
		if err == nil && got.Class == health.Page && !page.Private {
			var anonymous health.Answer
			anonymous, _, err = x.askAgain(ctx, page.URL, true)
			page.Public, page.Private = anonymous.Class == health.Page, turnedAway(anonymous) || anonymous.Class == health.Redirect
			h.view(func() { h.Learned(page) })
		}
		if err != nil || got.Class == health.Page && page.Private {
			return err
		}
	}
	if !ended {
		return nil
	}
	return x.signedOut("its pages " + cause.Kind)
}
