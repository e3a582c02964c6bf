package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"pipecrawl/internal/record"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

// ErrSignedOut is the error of a run whose credentials no longer work.
var ErrSignedOut = errors.New("the sign-in has expired or is not accepted")

// longRun is how many answers in a row may turn us away before that is looked into.
const longRun = 10

// A signIn holds back the records of 401s and redirects from a site that gets
// credentials, since a record is for ever. They are written once a page that
// was requested after them has been served, or the sign-in is shown to work.
type signIn struct {
	mu      sync.Mutex
	held    []heldPage
	rebuff  rebuff // what the held pages have in common
	run     int    // how many came since a page was served
	expired error
}

type heldPage struct {
	lines   []byte
	arrived time.Time
	request web.Request
}

// A rebuff is an answer that may mean "sign in first". The zero value is none.
type rebuff struct {
	status int
	to     string // of a redirect, without the query
	plain  bool   // it can hardly mean anything else
}

func rebuffOf(status int, requested, location string) rebuff {
	to, query, _ := strings.Cut(location, "?")
	switch {
	case status == http.StatusUnauthorized:
		return rebuff{status: status, plain: true}
	case location == "" || strings.HasPrefix(requested, to+"?") || to == requested+"/":
		return rebuff{}
	}
	query, _ = url.QueryUnescape(query)
	target := weburl.Target(requested)
	return rebuff{to: to, plain: namesSignIn(to) || target != "/" && strings.Contains(query, target)}
}

func namesSignIn(url string) bool {
	url = strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(url))
	return slices.ContainsFunc([]string{"login", "logon", "signin", "/auth/", "/authorize", "/sso"}, func(word string) bool {
		return strings.Contains(url, word)
	})
}

func (b rebuff) String() string {
	if b.to == "" {
		return "answer 401"
	}
	return "redirect to " + b.to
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
	b := rebuffOf(p.Status, p.URL, p.Location)
	switch {
	case s.expired != nil:
		return s.expired
	case p.OK() && p.Kind != record.KindAsset && !namesSignIn(p.URL):
		s.run = 0
		return errors.Join(r.release(ctx, s, p.started), r.emit(chain, write))
	case b == rebuff{} || len(s.held) > 0 && s.rebuff.plain && !b.plain:
		return r.emit(chain, write)
	case b != s.rebuff && !(b.plain && s.rebuff.plain):
		if err := r.release(ctx, s, time.Now()); err != nil {
			return err
		}
		s.run = 0
	}
	err := r.emit(chain, func(lines []byte) error {
		s.held = append(s.held, heldPage{bytes.Clone(lines), time.Now(), web.Request{URL: p.URL, From: p.From}})
		return nil
	})
	if s.rebuff, s.run = b, s.run+1; err == nil && s.run >= longRun {
		err = r.decide(ctx, s)
	}
	return err
}

// settle decides about what a lane still holds when it has no more work.
func (r *run) settle(ctx context.Context, l *lane) error {
	l.signIn.mu.Lock()
	defer l.signIn.mu.Unlock()
	return r.decide(ctx, &l.signIn)
}

// decide leaves nothing held: the records are written, or stay pending.
func (r *run) decide(ctx context.Context, s *signIn) error {
	defer func() { s.held, s.run = nil, 0 }()
	if s.rebuff.plain || s.run > 1 {
		expired, err := r.signedOut(ctx, s)
		if err != nil {
			return err
		} else if expired {
			s.expired = fmt.Errorf("%w at %s: its pages %v; give fresh credentials and run the same command again",
				ErrSignedOut, weburl.Host(s.held[0].request.URL), s.rebuff)
			return s.expired
		}
	}
	return r.release(ctx, s, time.Now())
}

// signedOut asks again for a page that was served. If it still is, that proves
// the sign-in only if a stranger is turned away from it.
func (r *run) signedOut(ctx context.Context, s *signIn) (bool, error) {
	req := s.held[0].request
	resp, err := r.client.Recheck(ctx, req, true)
	switch {
	case err != nil:
		return false, err
	case resp != nil && rebuffOf(resp.Status, resp.URL, resp.Location) != rebuff{}:
		return true, nil
	case !s.rebuff.plain || s.run < longRun:
		return false, nil
	}
	resp, err = r.client.Recheck(ctx, req, false)
	return resp == nil || resp.Status/100 == 2, err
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
