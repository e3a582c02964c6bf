package web

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"pipecrawl/internal/pace"
	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

const (
	firstBackoff = 250 * time.Millisecond
	mostBackoff  = 30 * time.Second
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
	target *url.URL // for cookies and proxies; see wireURL for what is sent
	trust  trust
	began  time.Time

	read     func(*Response) error
	delay    time.Duration // the Crawl-delay
	needless func() bool   // if set, asked at the last moment before an attempt

	again        bool
	refusals     int
	proxy        *url.URL
	proxiesTried int
	filesWaits   int
}

func (c *Client) begin(req Request) (*exchange, error) {
	canonical, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, &Error{record.ErrorInvalid, err.Error()}
	}
	req.URL = canonical
	x := &exchange{Request: req, client: c, trust: c.identity.trust(canonical), began: time.Now(), delay: pace.UnknownDelay}
	x.trust.downgraded = x.trust.downgraded || req.stranger
	scheme, _, _ := strings.Cut(canonical, ":")
	path, _, _ := strings.Cut(weburl.Target(canonical), "?")
	x.target = &url.URL{Scheme: scheme, Host: weburl.Host(canonical), Path: path}
	x.site, x.origin, err = c.visit(canonical)
	return x, err
}

func (x *exchange) end() { x.client.leave(x.site) }

// aside begins a request that the client makes for its own ends, on behalf of x.
func (x *exchange) aside(url, from string, read func(*Response) error) (*exchange, error) {
	other, err := x.client.begin(Request{URL: url, From: from, OnWait: x.OnWait})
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

// take locks what another request may hold through a long wait.
func (x *exchange) take(ctx context.Context, lock chan<- struct{}) error {
	x.waiting(true)
	defer x.waiting(false)
	select {
	case lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// persist repeats the request until it is answered, or it is known who is at fault.
func (x *exchange) persist(ctx context.Context) (*Response, error) {
	h := &x.origin.health
	var resp *Response
	var last *failure
	for {
		c, err := x.review(ctx)
		switch {
		case err != nil:
			return nil, err
		case c.down != nil && c.patient:
			return nil, &Pending{x.origin.name, fmt.Errorf("%s is failing as a whole: %w", x.target.Host, c.down)}
		case c.down != nil && last != nil:
			return resp, last.err()
		case c.down != nil && c.down.word != "":
			return nil, c.down.err()
		case last != nil && c.spent:
			return x.giveUp(resp, last, c)
		case last != nil && !last.refusal():
			if err := x.backOff(ctx, c.failures, c.withdraw); err != nil {
				return nil, err
			}
		}
		next, err := x.attempt(ctx, c)
		f, failed := err.(*failure)
		switch {
		case err == nil:
			return next, h.succeeded(x, next)
		case err == errAgain || err == pace.ErrWithdrawn:
		case !failed:
			return nil, err
		case !x.repeatable(f):
			return next, f.err()
		default:
			resp, last = next, f
			if err := h.failed(x.URL, f, x.attemptsFor(f)); err != nil {
				return nil, err
			}
		}
	}
}

func (x *exchange) repeatable(f *failure) bool {
	safe := x.Method == "" || x.Method == http.MethodGet || x.Method == http.MethodHead
	return f.refusal() || f.unconnected || safe && !x.Once && !f.final
}

func (x *exchange) attemptsFor(f *failure) int {
	attempts := x.client.opts.Retries + 1
	switch {
	case f.status == http.StatusTooManyRequests && f.told && x.origin.health.goodPage() != "":
		return max(attempts, limiterRefusals)
	case f.refusal():
		return max(attempts, leastRefusals)
	case f.final || x.Once:
		return 1
	}
	return attempts
}

func (x *exchange) giveUp(resp *Response, last *failure, c standing) (*Response, error) {
	err := x.origin.health.forget(x.URL)
	if err == nil && last.refusal() && c.vouched {
		err = x.site.pace.Excuse(!last.told)
	}
	switch {
	case err != nil:
		return nil, err
	case last.unconnected && c.patient:
		return nil, &Pending{Cause: last}
	}
	return resp, last.err()
}

// backOff waits after that many failures, but not past the deadline, where the pace says no.
func (x *exchange) backOff(ctx context.Context, failures int, wake <-chan struct{}) error {
	wait := min(firstBackoff<<min(max(failures-1, 0), 16), mostBackoff)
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

// insist makes a request of the client's own, again while retry says so. It judges no one.
func (x *exchange) insist(ctx context.Context, retry func(f *failure, failures int) bool) (*Response, error) {
	for failures := 0; ; {
		resp, err := x.attempt(ctx, standing{})
		if err == errAgain && (x.needless == nil || !x.needless()) {
			continue
		}
		f, failed := err.(*failure)
		if failures++; !failed || !retry(f, failures) {
			return resp, err
		}
		if !f.refusal() {
			if err := x.backOff(ctx, failures, nil); err != nil {
				return nil, err
			}
		}
	}
}

// relieveFiles makes room when the process has no descriptor left.
func (x *exchange) relieveFiles() error {
	if x.filesWaits++; x.filesWaits > 20 {
		return fmt.Errorf("cannot connect to %s: %w", x.target.Host, syscall.EMFILE)
	}
	x.client.network.closeIdle()
	time.Sleep(50 * time.Millisecond)
	return errAgain
}

// pending words a wait that the pace would not sit through.
func (x *exchange) pending(err error) error {
	if err == nil {
		return nil
	}
	var wait pace.Wait
	waits, late := errors.As(err, &wait), errors.Is(err, pace.ErrDeadline)
	switch {
	case waits && !late && x.client.opts.Patience == 0:
		return &Error{record.ErrorThrottled, wait.Error()}
	case waits:
		return &Pending{x.origin.name, wait}
	case late:
		return &Pending{x.origin.name, pace.ErrDeadline}
	}
	return err
}
