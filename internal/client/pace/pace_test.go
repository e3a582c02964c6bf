package pace

import (
	"encoding/binary"
	"testing"
	"testing/synctest"
	"time"

	"pipecrawl/internal/client/hoststate"
)

// How the pace behaves towards whole sites is tested through the client, in package web.

func host(t *testing.T, dir string, now func() time.Time) *Host {
	store, err := hoststate.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return (&Pacer{PerHost: 8, Slots: make(chan struct{}, 100), Store: store, Now: now}).Host("site.test")
}

func acquire(t *testing.T, h *Host) *Slot {
	slot, err := h.Acquire(t.Context(), Request{})
	if err != nil {
		t.Fatal(err)
	}
	return slot
}

func release(t *testing.T, slot *Slot, a Answer) {
	if _, err := slot.Release(a); err != nil {
		t.Fatal(err)
	}
}

func TestAClockSetBackDoesNotLengthenAPause(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		release(t, acquire(t, host(t, dir, time.Now)), Answer{Outcome: Refused, Status: 429, RetryAfter: time.Minute})
		began := time.Now()
		acquire(t, host(t, dir, func() time.Time { return time.Now().AddDate(-1, 0, 0) }))
		if waited := time.Since(began); waited != time.Minute {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestTheNextProcessResumesAtTheLearnedWidth(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		first, requests := host(t, dir, time.Now), 0
		for first.state.Width.N < 8 {
			var slots []*Slot
			for range max(1, first.state.Width.N) {
				slots, requests = append(slots, acquire(t, first)), requests+1
			}
			for _, slot := range slots {
				release(t, slot, Answer{Outcome: Accepted, Latency: time.Millisecond})
			}
		}
		if err := first.Flush(); err != nil || requests > 48 {
			t.Errorf("full width after %d requests, %v", requests, err)
		}
		next, began := host(t, dir, time.Now), time.Now()
		for range 8 {
			acquire(t, next)
		}
		if waited := time.Since(began); waited > 0 {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestTheStoredFormatIsUnchanged(t *testing.T) {
	if size := binary.Size(state{}); size != 658 {
		t.Errorf("a pace takes %d bytes; a change to it needs a new version in hoststate", size)
	}
}

func TestAnAnswerDuringThePauseDoesNotLowerTheLearnedRate(t *testing.T) {
	var r rate
	for range 10 {
		r.accept(0, 100, 0)
	}
	r.refuse(0, 101, 0, Answer{Status: 429})
	r.accept(0, 102, 0)
	if r.Gap != 200*time.Millisecond {
		t.Errorf("after ten accepted in a second, the gap is %v", r.Gap)
	}
}
