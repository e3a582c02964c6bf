package web

import (
	"context"
	"io"
	"net/http"
	"time"

	"pipecrawl/internal/record"
)

// A URL that keeps failing gets its error, but only if the fault is its own:
// the URLs of a host that is down stay pending. Any other answer from the origin
// since the URL began to fail vouches for the host. Failing that, before the
// last attempt, there is a hearing: the client asks for something that has
// worked before, and if that fails too, the host is down.

const verdictLasts = 30 * time.Second

// A standing is what a request needs to know before each attempt.
type standing struct {
	down     *failure // the origin fails as a whole
	patient  bool     // and its URLs may stay pending
	failures int
	vouched  bool
	spent    bool // the URL has had its attempts
	withdraw <-chan struct{}
}

// review holds a hearing if one is called for, and says where the request stands.
func (x *exchange) review(ctx context.Context) (standing, error) {
	h := &x.origin.health
	if err := x.take(ctx, h.hearing); err != nil {
		return standing{}, err
	}
	defer func() { <-h.hearing }()
	if charge, witness := x.charge(); charge != nil {
		verdict, err := x.hear(ctx, charge, witness)
		if err == nil {
			err = h.pronounce(verdict)
		}
		if err != nil {
			return standing{}, err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	c := standing{down: h.down, patient: x.patient(), withdraw: h.withdraw}
	if s := h.Suspects[x.URL]; s != nil {
		c.failures, c.vouched, c.spent = s.Failures, s.vouched, s.Failures >= s.Attempts
	}
	return c, nil
}

// patient reports whether the origin's URLs may stay pending. Call it with the health locked.
func (x *exchange) patient() bool {
	h, patience := &x.origin.health, x.client.opts.Patience
	answered := h.Answered || x.origin.robots.readable()
	return answered && patience > 0 && (h.DownSince.IsZero() || time.Since(h.DownSince) < patience)
}

// charge returns the failure that calls for a hearing, if any does, and the URL to ask for then.
func (x *exchange) charge() (charge *failure, witness string) {
	h := &x.origin.health
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.down != nil && time.Now().After(h.lapses) {
		h.down = nil
	}
	charge, h.alarm = h.alarm, nil
	if s := h.Suspects[x.URL]; charge == nil && s != nil && !s.vouched && s.Failures >= s.Attempts-1 && x.patient() {
		if charge = s.last; charge == nil {
			charge = &failure{word: s.Word, status: s.Status, detail: x.URL + " keeps failing"}
		}
	}
	if charge == nil || h.down != nil {
		return nil, ""
	}
	close(h.withdraw)
	h.withdraw = make(chan struct{})
	return charge, x.witness(charge)
}

// witness prefers robots.txt, so that no page is requested twice. But that is
// often a plain file in front of the application that is down or refusing.
// It returns "" when nothing could speak for the host.
func (x *exchange) witness(charge *failure) string {
	h := &x.origin.health
	alike := 0
	for _, s := range h.Suspects {
		if s.Word == charge.word && s.Status == charge.status && !s.vouched {
			alike++
		}
	}
	crowd := alike >= 4 || alike >= 2 && charge.status > http.StatusInternalServerError
	doubt := charge.status == http.StatusTooManyRequests || crowd && !charge.unconnected || !x.origin.robots.readable()
	// Runs that each end at a pause try one URL only, so no crowd can gather.
	alone := charge.refusal() && x.refusals == 0 && h.Suspects[x.URL] != nil
	switch {
	case (doubt || alone) && h.Good != "":
		return h.Good
	case doubt && charge.refusal(), !x.origin.robots.readable():
		return ""
	}
	return x.origin.name + robotsPath
}

// hear returns how the origin fails as a whole, or nil if it does not.
func (x *exchange) hear(ctx context.Context, charge *failure, witness string) (*failure, error) {
	if witness == "" {
		return charge, nil
	}
	w, err := x.aside(witness, x.From, skim)
	if err != nil {
		return nil, err
	}
	defer w.end()
	_, err = w.insist(ctx, func(f *failure, failures int) bool {
		return failures < min(x.client.opts.Retries, 3) && !f.refusal() && f.word != record.ErrorTimeout
	})
	if f, failed := err.(*failure); failed {
		return f, nil
	}
	return nil, err
}

// skim reads enough of a body to see that it comes.
func skim(resp *Response) error {
	_, err := io.Copy(io.Discard, io.LimitReader(resp.Body, 64<<10))
	return err
}

func (h *health) pronounce(down *failure) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.down, h.lapses, h.silent, h.alarm = down, time.Now().Add(verdictLasts), 0, nil
	for _, s := range h.Suspects {
		s.vouched = true
	}
	if down == nil {
		h.DownSince = time.Time{}
	} else if h.Suspects = nil; h.DownSince.IsZero() || h.DownSince.After(time.Now()) {
		h.DownSince = time.Now()
	}
	return h.save()
}
