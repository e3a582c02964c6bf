package web

import (
	"context"
	"errors"
	"net/url"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/credentials"
	"pipecrawl/internal/client/pace"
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

	repeated    bool
	isCheck     bool
	again       bool
	refusals    int
	refusedWith int // the last one's status
	proxy       *url.URL
}

func (c *Client) begin(req Request) (*exchange, error) {
	canonical, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, &Error{Word: record.ErrorInvalid, Detail: err.Error()}
	}
	canonical = c.Public(canonical)
	if refusal := c.refusal(canonical); refusal != nil && req.From != "" {
		return nil, refusal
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
