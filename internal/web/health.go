package web

import (
	"encoding/json"
	"sync"
	"time"

	"pipecrawl/internal/hoststate"
	"pipecrawl/internal/record"
)

const (
	maxSuspects = 64
	// A hearing comes early after this many failures in a row to connect or answer in time.
	silentStreak = 4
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
	if h.silent >= silentStreak || f.refusal() && !s.vouched && f.streak >= attempts-1 {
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
