package web

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"pipecrawl/internal/hoststate"
	"pipecrawl/internal/record"
)

// A URL that keeps failing gets its error, but only if the fault is its own:
// the URLs of a host that is down stay pending. Any other answer from the origin
// since the URL began to fail vouches for the host. Failing that, before the
// last attempt, there is a hearing: the client asks for something that has
// worked before, and if that fails too, the host is down.

const (
	maxSuspects  = 64
	verdictLasts = 30 * time.Second
	// A hearing comes early after this many failures in a row to connect or answer in time.
	silentStreak = 8
)

// A health is what an origin's answers have shown.
type health struct {
	store *hoststate.Store
	key   string

	hearing chan struct{} // held during one, so that no attempt starts
	mu      sync.Mutex
	savedHealth
	dirty    bool
	silent   int      // failures in a row without an answer
	alarm    *failure // calls for a hearing now
	down     *failure // the verdict, until that lapses
	lapses   time.Time
	withdraw chan struct{} // closed when a hearing begins
}

type savedHealth struct {
	Answered  bool                `json:"answered,omitempty"`
	Good      string              `json:"good,omitempty"` // the last page that answered 2xx
	DownSince time.Time           `json:"down_since,omitzero"`
	Suspects  map[string]*suspect `json:"suspects,omitempty"`
}

// A suspect is a URL that is failing. Its count outlives the process, or a run
// too short for all its attempts would begin with it for ever.
type suspect struct {
	Word     string `json:"error,omitempty"`
	Status   int    `json:"status,omitempty"`
	Failures int    `json:"failures"`
	Attempts int    `json:"attempts"` // that it is allowed

	last    *failure
	since   time.Time
	vouched bool
}

// A standing is what a request needs to know before each attempt.
type standing struct {
	down     *failure // the origin fails as a whole
	patient  bool     // and its URLs may stay pending
	failures int
	vouched  bool
	spent    bool // the URL has had its attempts
	withdraw <-chan struct{}
}

func (h *health) load(store *hoststate.Store, key string) error {
	h.store, h.key = store, key
	h.hearing, h.withdraw = make(chan struct{}, 1), make(chan struct{})
	if store == nil {
		return nil
	}
	return store.Read("health", key, func(stored []byte) {
		if json.Unmarshal(stored, &h.savedHealth) != nil {
			h.savedHealth = savedHealth{}
		}
	})
}

func (h *health) save() error {
	if h.dirty = false; h.store == nil {
		return nil
	}
	stored, err := json.Marshal(h.savedHealth)
	if err != nil {
		return err
	}
	return h.store.Update("health", h.key, func([]byte) []byte { return stored })
}

func (h *health) flush() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.dirty {
		return nil
	}
	return h.save()
}

func (h *health) goodPage() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.Good
}

func (h *health) succeeded(x *exchange, resp *Response) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	news := !h.Answered || !h.DownSince.IsZero() || h.Suspects[x.URL] != nil
	h.Answered, h.DownSince, h.silent, h.down = true, time.Time{}, 0, nil
	delete(h.Suspects, x.URL)
	for _, s := range h.Suspects {
		s.vouched = s.vouched || resp.Started.After(s.since) && s.last != nil && !s.last.unconnected
	}
	if resp.Status/100 == 2 && x.read != nil && x.Method == "" {
		news = news || h.Good == ""
		h.Good, h.dirty = x.URL, true
	}
	if news {
		return h.save()
	}
	return nil
}

func (h *health) failed(url string, f *failure, attempts int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.Suspects[url]
	if s == nil {
		s = h.newSuspect(url)
	}
	if s.Word != f.word || s.Status != f.status || s.since.IsZero() && !s.vouched {
		s.Word, s.Status, s.since, s.vouched = f.word, f.status, time.Now(), false
	}
	s.Failures, s.Attempts, s.last = s.Failures+1, attempts, f
	if f.word == record.ErrorTimeout || f.unconnected {
		h.silent++
	}
	if h.silent >= silentStreak || f.refusal() && f.streak >= attempts-1 {
		h.alarm = f
	}
	return h.save()
}

// newSuspect makes room by dropping what earlier runs left; this run's are as many as its requests.
func (h *health) newSuspect(url string) *suspect {
	if h.Suspects == nil {
		h.Suspects = map[string]*suspect{}
	}
	for old, s := range h.Suspects {
		if len(h.Suspects) >= maxSuspects && s.last == nil {
			delete(h.Suspects, old)
		}
	}
	h.Suspects[url] = &suspect{}
	return h.Suspects[url]
}

func (h *health) forget(url string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.Suspects, url)
	return h.save()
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
	switch {
	case doubt && h.Good != "":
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
