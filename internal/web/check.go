package web

import (
	"context"
	"io"
	"sync"
	"time"

	"pipecrawl/internal/health"
	"pipecrawl/internal/hoststate"
	"pipecrawl/internal/record"
)

// A sharedHealth is an origin's health, for all requests and processes.
type sharedHealth struct {
	store    *hoststate.Store
	key      string
	checking chan struct{} // held during a check, so that no attempt starts

	mu sync.Mutex
	health.Origin
	withdraw chan struct{} // closed when a check begins
}

func (h *sharedHealth) load(store *hoststate.Store, key string) error {
	h.store, h.key, h.checking, h.withdraw = store, key, make(chan struct{}, 1), make(chan struct{})
	if store == nil {
		return nil
	}
	return store.Read("health", key, h.Merge)
}

// update changes the newest state, whichever process wrote that. If local says so, it changes only the one in memory.
func (h *sharedHealth) update(local func() bool, change func()) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.store == nil || local != nil && local() {
		change()
		return nil
	}
	return h.store.Update("health", h.key, func(stored []byte) []byte {
		h.Merge(stored)
		change()
		return h.Encode()
	})
}

func (h *sharedHealth) flush() error {
	return h.update(func() bool { return !h.Unsaved() }, func() {})
}

func (h *sharedHealth) goodPage() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.Good
}

// A state is where a request stands before an attempt.
type state struct {
	health.State
	withdraw <-chan struct{}
}

// review checks the host if that is due, and says where the request stands.
func (x *exchange) review(ctx context.Context) (state, error) {
	h := &x.origin.health
	if err := x.take(ctx, h.checking); err != nil {
		return state{}, err
	}
	defer func() { <-h.checking }()
	req := health.Request{URL: x.URL, Refused: x.refusals > 0, Patience: x.client.opts.Patience}
	if x.origin.robots.read.Load() {
		req.Robots = x.origin.name + robotsPath
	}
	h.mu.Lock()
	cause, ask := h.DueCheck(req, time.Now())
	if cause != nil {
		close(h.withdraw)
		h.withdraw = make(chan struct{})
	}
	h.mu.Unlock()
	if cause != nil {
		if err := x.check(ctx, cause, ask); err != nil {
			return state{}, err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return state{h.State(req, time.Now()), h.withdraw}, nil
}

// check notes whether the origin fails as a whole.
func (x *exchange) check(ctx context.Context, down *failure, ask string) (err error) {
	if ask != "" {
		if _, down, err = x.askAgain(ctx, ask, false); err != nil {
			return err
		}
	}
	return x.origin.health.update(nil, func() { x.origin.health.Checked(down, time.Now()) })
}

// askAgain requests a URL that has worked, for a check.
func (x *exchange) askAgain(ctx context.Context, url string, anonymous bool) (*Response, *failure, error) {
	again, err := x.ownRequest(url, x.From, func(resp *Response) error {
		_, err := io.Copy(io.Discard, io.LimitReader(resp.Body, 64<<10)) // enough to see that it comes
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	defer again.end()
	again.trust.Downgraded = again.trust.Downgraded || anonymous
	resp, err := again.retry(ctx, func(f *failure, failures int) bool {
		return failures < min(x.client.opts.Retries, 3) && !f.Refusal() && f.Word != record.ErrorTimeout
	})
	if f, failed := err.(*failure); failed {
		return nil, f, nil
	}
	return resp, nil, err
}

// SignedOut is the check for a run of so many denials, of which req met one. If the
// page that worked is still served, that proves the sign-in only if it is denied to a stranger.
func (c *Client) SignedOut(ctx context.Context, req Request, denial health.Denial, run int) (bool, error) {
	x, err := c.begin(req)
	if err != nil {
		return false, err
	}
	defer x.end()
	good, sure := x.origin.health.goodPage(), denial.Clear && run >= health.LongRun
	if good == "" {
		return sure, nil
	}
	resp, _, err := x.askAgain(ctx, good, false)
	denied := resp != nil && health.DenialOf(resp.Status, resp.URL, resp.Location) != health.Denial{}
	if denied || !sure || err != nil {
		return denied, x.pending(err)
	}
	resp, _, err = x.askAgain(ctx, good, true)
	return resp == nil || resp.Status/100 == 2, x.pending(err)
}
