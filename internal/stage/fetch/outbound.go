package fetch

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/page/htmldoc"
)

// With --host-time, the URLs are links to other people's hosts. The crawl does
// not wait for those, and calls a link dead only on its own evidence.

const (
	// answerTime is what each answer adds to its host's time.
	answerTime = time.Second
	// A host that was failing gets its last attempts no sooner than this after it began to.
	leastAway = 8 * time.Second
	// After this long without any sign of the network, links are unchecked and no longer pending.
	mostAway = 24 * time.Hour
)

var errHostTime = errors.New("the host's time is up")

// A hostShare is a lane's time, and what its host has done in it.
type hostShare struct {
	ctx          context.Context // ends with the time
	began        time.Time
	answers      atomic.Int64
	failures     atomic.Int64 // in a row
	networkShown atomic.Bool
}

// startShare returns what ends the share. Waiting for --concurrency takes none of it.
func (r *run) startShare(ctx context.Context, l *lane) (stop func()) {
	s := &l.share
	ctx, cancel := context.WithCancelCause(ctx)
	s.ctx, s.began = ctx, time.Now()
	go func() {
		for left := r.HostTime; left > 0; {
			select {
			case <-time.After(left + 10*time.Millisecond):
			case <-ctx.Done():
				return
			}
			left = r.HostTime + time.Duration(s.answers.Load())*answerTime + r.client.Queued(l.origin+"/") - time.Since(s.began)
		}
		cancel(errHostTime)
	}()
	return func() { cancel(nil) }
}

func (r *run) visitOutbound(ctx context.Context, l *lane, t *task, started func()) (err error) {
	s := &l.share
	if r.Defer != "" && s.failures.Load() >= health.LongRun {
		return r.postpone(t)
	}
	if err = r.awaitReturn(s.ctx, t.entry.URL); err == nil {
		t.chain, err = r.follow(s.ctx, l, t.entry, ask{started: started, later: r.Defer != ""})
	}
	if err != nil && ctx.Err() == nil && context.Cause(s.ctx) == errHostTime {
		p := &page{Record: t.entry, answer: health.Answer{Started: s.began}}
		p.At, p.failure = time.Now().UTC().Format(time.RFC3339), &web.Error{Detail: "no answer from " + weburl.Host(p.URL), Unreachable: s.answers.Load() == 0}
		p.uncheck(fmt.Sprintf("%s has had its time (%v, and %v for each answer)", weburl.Host(p.URL), r.HostTime, answerTime))
		t.chain, err = []*page{p}, nil
	}
	if err != nil {
		return err
	}
	p := t.last()
	if p.Status != 0 && !p.mayPass() {
		s.answers.Add(1)
		s.failures.Store(0)
	} else if t.chain[0].mayPass() {
		s.failures.Add(1)
	}
	if deferred := r.Defer != "" && p.mayPass(); !deferred && p.failure != nil {
		err = r.weighFailure(ctx, l, p)
	}
	if err != nil {
		r.drop(t.chain)
		return err
	}
	return r.finishUnjudged(ctx, t)
}

// awaitReturn gives a host that was failing some time to come back.
func (r *run) awaitReturn(ctx context.Context, url string) error {
	since, _, err := r.failingSince(url)
	wait := min(leastAway, time.Until(since.Add(leastAway)))
	switch deadline := r.limits.Deadline; {
	case err != nil || r.Defer != "" || wait <= 0 || since.After(r.began):
		return err
	case !deadline.IsZero() && wait > time.Until(deadline):
		return &web.Pending{Origin: weburl.Origin(url), Cause: errLate.Cause}
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (r *run) failingSince(url string) (since time.Time, answered bool, err error) {
	if _, bad := weburl.Parse(url); bad == nil {
		err = r.client.Health(url, inMemory, func(o *health.Host) { since, answered = o.FailingSince, o.Answered })
	}
	return since, answered, err
}

// weighFailure keeps the error of a link's last page only where it is evidence against the link.
func (r *run) weighFailure(ctx context.Context, l *lane, p *page) error {
	f := p.failure
	since, answered, err := r.failingSince(p.URL)
	if err != nil {
		return err
	}
	silent := f.Unreachable || f.Unconnected && f.Word != record.ErrorTLS
	ownHost := weburl.Origin(p.URL) == l.origin
	if silent && r.KnownGood != "" && !(ownHost && l.share.networkShown.Load()) {
		err := r.client.CheckNetwork(ctx, p.URL, p.answer.Started, f, r.KnownGood)
		if errors.Is(err, web.ErrPending) && !Routine(err) && !since.IsZero() && time.Since(since) > mostAway {
			p.uncheck(err.Error())
			return nil
		} else if err != nil {
			return err
		}
		l.share.networkShown.CompareAndSwap(false, ownHost)
	}
	switch {
	case p.Error == record.ErrorDNS && !f.Final:
		p.uncheck(p.Detail)
	case p.attempts == 0 && p.mayPass() && p.Error != record.ErrorRobotsUnreachable && p.Error != record.ErrorThrottled && (answered || !f.Unconnected):
		p.uncheck("not requested, since its host is failing: " + p.Detail)
	case p.Error == record.ErrorTimeout && f.Unconnected:
		p.Error = record.ErrorConnect
	}
	return nil
}

func (p *page) uncheck(why string) { p.Error, p.Detail = record.ErrorUnchecked, why }

// readStart takes the title and the like from the start of an HTML answer. A body that
// is slow or breaks off says nothing against the link, so it is read for a moment only.
func (p *page) readStart(resp *web.Response) {
	const size, wait = 64 << 10, 2 * time.Second
	start := resp.ReadStart(size, wait)
	if health.Challenge(nil, start) == "" {
		text, _, _ := decode(start, p.Type, p.label, 3*size)
		htmldoc.DescribeTarget(&p.Record, text)
	}
}
