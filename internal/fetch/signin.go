package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"pipecrawl/internal/health"
	"pipecrawl/internal/record"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

// ErrSignedOut is the error of a run whose credentials no longer work.
var ErrSignedOut = errors.New("the sign-in has expired or is not accepted")

// A signIn holds back the records of 401s and redirects from a site that gets
// credentials, since a record is for ever. They are written once a page that
// was requested after them has been served, or the sign-in is shown to work.
type signIn struct {
	mu      sync.Mutex
	held    []heldPage
	denial  health.Denial // what the held pages have in common
	run     int           // how many came since a page was served
	expired error
}

type heldPage struct {
	lines   []byte
	arrived time.Time
	request web.Request
}

func (s *signIn) holding() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.held) > 0
}

// deliver writes a chain's records, now or later.
func (r *run) deliver(ctx context.Context, l *lane, chain []*page) error {
	write := func(lines []byte) error { return r.out.write(ctx, lines) }
	p, s := chain[0], &l.signIn
	if r.limits.Patience == 0 || p.Status == 0 || !r.client.SignsIn(p.URL) {
		return r.emit(chain, write)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	b := health.DenialOf(p.Status, p.URL, p.Location)
	switch {
	case s.expired != nil:
		return s.expired
	case p.OK() && p.Kind != record.KindAsset && !health.NamesSignIn(p.URL):
		s.run = 0
		return errors.Join(r.release(ctx, s, p.started), r.emit(chain, write))
	case b == health.Denial{} || len(s.held) > 0 && s.denial.Clear && !b.Clear:
		return r.emit(chain, write)
	case b != s.denial && !(b.Clear && s.denial.Clear):
		if err := r.release(ctx, s, time.Now()); err != nil {
			return err
		}
		s.run = 0
	}
	err := r.emit(chain, func(lines []byte) error {
		s.held = append(s.held, heldPage{bytes.Clone(lines), time.Now(), web.Request{URL: p.URL, From: p.From}})
		return nil
	})
	if s.denial, s.run = b, s.run+1; err == nil && s.run >= health.LongRun {
		err = r.decide(ctx, s)
	}
	return err
}

// decideRest decides about what a lane still holds when it has no more work.
func (r *run) decideRest(ctx context.Context, l *lane) error {
	l.signIn.mu.Lock()
	defer l.signIn.mu.Unlock()
	return r.decide(ctx, &l.signIn)
}

// decide leaves nothing held: the records are written, or stay pending.
func (r *run) decide(ctx context.Context, s *signIn) error {
	defer func() { s.held, s.run = nil, 0 }()
	if s.denial.Clear || s.run > 1 {
		expired, err := r.client.SignedOut(ctx, s.held[0].request, s.denial, s.run)
		if err != nil {
			return err
		} else if expired {
			s.expired = fmt.Errorf("%w at %s: its pages %v; give fresh credentials and run the same command again",
				ErrSignedOut, weburl.Host(s.held[0].request.URL), s.denial)
			return s.expired
		}
	}
	return r.release(ctx, s, time.Now())
}

// release writes the records that arrived no later than that.
func (r *run) release(ctx context.Context, s *signIn, latest time.Time) error {
	r.out.mu.Lock()
	defer r.out.mu.Unlock()
	for ; len(s.held) > 0 && !s.held[0].arrived.After(latest); s.held = s.held[1:] {
		if err := r.out.write(ctx, s.held[0].lines); err != nil {
			return err
		}
	}
	return nil
}
