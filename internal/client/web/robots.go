package web

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/robots"
)

const (
	robotsPath         = "/robots.txt"
	robotsRedirects    = 5                // RFC 9309, 2.3.1.2
	robotsLasts        = 24 * time.Hour   // RFC 9309, 2.4
	robotsRecheck      = 10 * time.Minute // while the last good copy serves
	robotsFailureLasts = time.Minute      // how long a failure stands for an origin that has no copy
	// A 503 that asks for more than this is not waited out on a host that never answered.
	robotsMaxPause = 10 * time.Second
)

// A robotsCopy is an origin's robots.txt. In the state it is stored as the
// time when it expires (Unix seconds, 8 bytes, big-endian), then its text.
type robotsCopy struct {
	turn    chan struct{} // guards the fields below; held while the file is requested
	rules   *robots.Rules
	expires time.Time
	failure error // why there are no rules, until expires
	memory  int

	read    atomic.Bool
	status  atomic.Int64 // of an error that this process took to mean "no rules", until a page is served
	doubted atomic.Bool  // pages get that error too, so the next process asks again
}

// notePage notes the status of a page.
func (r *robotsCopy) notePage(status int) {
	if status/100 == 2 {
		r.status.Store(0)
		r.doubted.Store(false)
	} else if r.status.Load() == int64(status) {
		r.doubted.Store(true)
	}
}

// fresh is false for a copy that expires too far ahead: the clock has been set back.
func (r *robotsCopy) fresh() bool {
	left := time.Until(r.expires)
	return left > 0 && left <= 2*robotsLasts
}

func (r *robotsCopy) set(text []byte, agent string, expires time.Time) {
	r.rules, r.expires, r.failure, r.memory = robots.Parse(text, agent), expires, nil, 4*len(text)
	r.read.Store(true)
}

func (x *exchange) obeyRobots(ctx context.Context) error {
	rules, err := x.rules(ctx)
	var unread *Error
	if ignore := x.client.opts.IgnoreRobots; ignore && errors.As(err, &unread) && unread.Word != record.ErrorPrivate {
		x.delay = 0
		return nil
	} else if err != nil {
		return err
	}
	x.delay = rules.Delay
	if allowed, rule := rules.Check(weburl.Target(x.URL)); !allowed && !x.client.opts.IgnoreRobots {
		return &Error{Word: record.ErrorRobots, Detail: rule}
	}
	return nil
}

// rules returns the origin's rules: from memory, the state or the host, in that order.
func (x *exchange) rules(ctx context.Context) (*robots.Rules, error) {
	if x.local || x.client.previewed(x.URL) {
		return x.localRules(ctx)
	}
	r := &x.origin.robots
	if err := x.lock(ctx, r.turn); err != nil {
		return nil, err
	}
	defer func() { <-r.turn }()
	if !r.fresh() {
		if err := x.loadRobots(); err != nil {
			return nil, err
		}
	}
	if !r.fresh() {
		if err := x.refreshRobots(ctx); err != nil {
			return nil, err
		}
	}
	return r.rules, r.failure
}

func (x *exchange) loadRobots() error {
	if x.client.store == nil {
		return nil
	}
	return x.client.store.Read("robots", x.origin.name, func(stored []byte) {
		if len(stored) >= 8 {
			x.origin.robots.set(stored[8:], x.client.opts.RobotsAgent, time.Unix(int64(binary.BigEndian.Uint64(stored)), 0))
		}
	})
}

// storeRobots with nil for the text keeps the one that is there.
func (c *Client) storeRobots(origin string, text []byte, expires time.Time) error {
	if c.store == nil {
		return nil
	}
	return c.store.Update("robots", origin, func(stored []byte) []byte {
		if text == nil && len(stored) < 8 {
			return nil
		} else if text == nil {
			text = stored[8:]
		}
		return append(binary.BigEndian.AppendUint64(nil, uint64(expires.Unix())), text...)
	})
}

func (x *exchange) refreshRobots(ctx context.Context) error {
	r := &x.origin.robots
	began := time.Now()
	err := x.requestRobots(ctx)
	f, failed := err.(*failure)
	switch {
	case !failed:
		return err
	case r.rules != nil:
		r.expires = time.Now().Add(robotsRecheck)
		return x.client.storeRobots(x.origin.name, nil, r.expires)
	case f.Word == record.ErrorChallenge: // as for any refusal of the file, but the next process asks again
		r.set(nil, x.client.opts.RobotsAgent, time.Now().Add(robotsRecheck))
		return nil
	case f.Status != 0 || f.Word == record.ErrorBody:
		r.failure = &Error{Word: record.ErrorRobotsUnreachable, Detail: fmt.Sprintf("cannot read %s%s: %s", x.origin.name, robotsPath, f.Detail)}
	default:
		r.failure = finalError(f)
	}
	r.expires = time.Now().Add(robotsFailureLasts)
	h := &x.origin.health
	return h.update(nil, func() { h.Unanswered(began) })
}

// requestRobots follows redirects to any host; past the last that it must, there are no rules.
func (x *exchange) requestRobots(ctx context.Context) error {
	url, from := x.origin.name+robotsPath, x.From
	for range robotsRedirects + 1 {
		resp, err := x.robotsHop(ctx, url, from)
		if err == errNeedless {
			return nil
		} else if err != nil || resp.Location == "" {
			return err
		}
		if url, from = resp.Location, url; x.client.Excluded(url) {
			break
		}
	}
	return x.keepRobots([]byte{}, x.origin.name+robotsPath)
}

// robotsHop stores the file before its slot is released, and looks for it once
// it has one. So processes that start together request it once between them.
func (x *exchange) robotsHop(ctx context.Context, url, from string) (*Response, error) {
	r := &x.origin.robots
	var asked time.Duration
	hop, err := x.ownRequest(url, from, func(resp *Response) error {
		asked = retryAfter(resp.Header)
		return x.readRobots(resp)
	})
	if err != nil {
		return nil, err
	}
	defer hop.end()
	hop.needless = func() bool { return x.loadRobots() == nil && r.fresh() }
	return hop.retry(ctx, func(f *failure, failures int) bool {
		switch {
		case r.rules != nil || f.Final:
			return false
		case f.Status == http.StatusTooManyRequests && f.NamedPause:
			return failures < leastRefusals
		case f.Refusal():
			return failures < leastRefusals-1 && asked <= robotsMaxPause
		case f.Word == record.ErrorTimeout:
			return failures <= min(x.client.opts.Retries, 1)
		}
		return failures <= x.client.opts.Retries
	})
}

func (x *exchange) readRobots(resp *Response) error {
	switch {
	case resp.Location != "" || statusFailure(resp) != nil || health.Challenge(resp.Header, nil) != "":
		return nil
	case resp.Status >= http.StatusInternalServerError:
		return &failure{Status: resp.Status, Detail: fmt.Sprintf("the server answered %d", resp.Status), Final: true}
	case resp.Status/100 != 2:
		x.origin.robots.status.Store(int64(resp.Status))
		return x.keepRobots([]byte{}, resp.URL)
	}
	// One byte more shows the parser that the last line is cut.
	text, err := io.ReadAll(io.LimitReader(resp.Body, robots.MaxSize+1))
	if err != nil {
		return err
	}
	return x.keepRobots(text, resp.URL)
}

// keepRobots also keeps a copy for the origin that the redirects led to, as from http to https.
func (x *exchange) keepRobots(text []byte, found string) error {
	expires := time.Now().Add(robotsLasts)
	x.origin.robots.set(text, x.client.opts.RobotsAgent, expires)
	if other := weburl.Origin(found); other != x.origin.name && found == other+robotsPath {
		if err := x.client.storeRobots(other, text, expires); err != nil {
			return err
		}
	}
	return x.client.storeRobots(x.origin.name, text, expires)
}
