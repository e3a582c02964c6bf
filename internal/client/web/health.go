package web

import (
	"sync"

	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/hoststate"
)

// A sharedHealth is an origin's health, for all requests and processes.
type sharedHealth struct {
	store       *hoststate.Store
	key         string
	controlling chan struct{} // held during controls, so that no attempt starts

	mu sync.Mutex
	health.Host
	withdraw chan struct{} // closed when a control begins
}

func (h *sharedHealth) load(store *hoststate.Store, key string) error {
	h.store, h.key, h.controlling, h.withdraw = store, key, make(chan struct{}, 1), make(chan struct{})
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

// view is for reading, and for what is not stored.
func (h *sharedHealth) view(use func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	use()
}

func (h *sharedHealth) flush() error {
	return h.update(func() bool { return !h.Unsaved() }, func() {})
}

// withdrawAll ends the waits of other requests, which then wait for the control. Call it within view.
func (h *sharedHealth) withdrawAll() {
	close(h.withdraw)
	h.withdraw = make(chan struct{})
}

// Health shows the health of a canonical URL's origin to use. What that changes
// is stored at once, unless local, which may be nil, says that it can wait.
func (c *Client) Health(url string, local func(*health.Host) bool, use func(*health.Host)) error {
	s, o, err := c.visit(url)
	if err != nil {
		return err
	}
	defer c.leave(s)
	h := &o.health
	return h.update(func() bool { return local != nil && local(&h.Host) }, func() { use(&h.Host) })
}
