package web

import (
	"sync"

	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/hoststate"
)

// A sharedHealth is an origin's health, for all requests and processes.
type sharedHealth struct {
	store    *hoststate.Store
	key      string
	checking chan struct{} // held during a check, so that no attempt starts

	mu sync.Mutex
	health.Origin
	withdraw chan struct{} // closed when a check begins
}

func (h *sharedHealth) load(store *hoststate.Store, key string) error {
	h.store, h.key, h.checking, h.withdraw = store, key, make(chan struct{}, 1), make(chan struct{})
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

func (h *sharedHealth) worked(page health.Answer, named bool) error {
	return h.update(h.Steady, func() { h.Worked(page, named) })
}

// beginCheck ends the waits of other requests, which then wait for the check. Call it within view.
func (h *sharedHealth) beginCheck() {
	close(h.withdraw)
	h.withdraw = make(chan struct{})
}

// Health shows the health of a canonical URL's origin to use. With store, what use changes is saved.
func (c *Client) Health(url string, store bool, use func(*health.Origin)) error {
	s, o, err := c.visit(url)
	if err != nil {
		return err
	}
	defer c.leave(s)
	return o.health.update(func() bool { return !store }, func() { use(&o.health.Origin) })
}

// Worked notes a page for checks to ask for, of a caller who sets Request.Judges. Named says that the user gave its URL.
func (c *Client) Worked(page health.Answer, named bool) error {
	s, o, err := c.visit(page.URL)
	if err != nil {
		return err
	}
	defer c.leave(s)
	return o.health.worked(page, named)
}
