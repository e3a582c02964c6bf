package transport

import (
	"context"
	"errors"
	"fmt"
	"io"

	"pipecrawl/internal/client/warc"
)

// How much more of a body is read for the archive than the request's maker wants.
const (
	maxUnreadSized   = 1 << 30
	maxUnreadUnsized = 64 << 20 // it may never end
)

// A recording is an exchange on its way into the archive.
type recording struct {
	*warc.Exchange
	archive     *warc.Writer
	headersOnly bool
}

// archived makes a request, whose exchange is written when its body is closed.
func (t *Transport) archived(ctx context.Context, req Request) (*Response, error) {
	x, err := t.archive.Begin()
	if err != nil {
		return nil, fmt.Errorf("--warc: %w", err)
	}
	resp, err := t.answer(ctx, req)
	if err != nil {
		return nil, err
	}
	x.Method, x.URL, x.RequestHeader, x.RequestBody, x.Check = req.Method, req.URL, req.Header, req.Body, req.Check
	x.Date, x.Status, x.Header = resp.Started, resp.Status, resp.Header.Clone()
	resp.Body.copy, resp.Body.recording = &x.Body, &recording{x, t.archive, t.opts.HeadersOnly}
	return resp, nil
}

// finish reads what is left of the body, and writes the exchange.
func (r *recording) finish(b *Body) error {
	limit := int64(maxUnreadUnsized)
	if b.length >= 0 {
		limit = maxUnreadSized
	}
	if b.err == nil && (!r.headersOnly || b.length == 0) {
		b.Stream()
		_, _ = io.CopyN(io.Discard, &b.wire, limit) // b.err tells how it ended
	}
	switch {
	case b.err == io.EOF:
	case b.err == nil && r.headersOnly:
		r.Cut = "unspecified"
	case b.err == nil:
		r.Cut = "length"
	case errors.Is(context.Cause(b.ctx), errTimeout):
		r.Cut = "time"
	default:
		r.Cut = "disconnect"
	}
	if err := r.archive.Write(r.Exchange); err != nil {
		return fmt.Errorf("--warc: %w", err)
	}
	return nil
}
