package web_test

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pipecrawl/internal/client/web"
)

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// faults are ways to fail, by the outcome of a URL that always does.
var faults = map[string]http.HandlerFunc{
	"500":       status(500),
	"502":       status(502),
	"throttled": status(503),
	"timeout":   func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	"connect":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	"body": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "short")
	},
}

func eachFault(t *testing.T, test func(t *testing.T, word string, fault http.HandlerFunc, state string)) {
	for word, fault := range faults {
		t.Run(word, func(t *testing.T) {
			state := t.TempDir()
			synctest.Test(t, func(t *testing.T) { test(t, word, fault, state) })
		})
	}
}

func TestOneBadURLGetsItsRecord(t *testing.T) {
	eachFault(t, func(t *testing.T, word string, fault http.HandlerFunc, state string) {
		n := serve(t, pages("", func(w http.ResponseWriter, r *http.Request) {
			if time.Sleep(10 * time.Millisecond); r.URL.Path == "/3" {
				fault(w, r)
			}
		}))
		began := time.Now()
		if got := crawl(n.client(t, func(o *web.Options) { o.Timeout = time.Second }), 500); !maps.Equal(got, map[string]int{"200": 499, word: 1}) {
			t.Errorf("among others: %v", got)
		}
		if took, requests := time.Since(began), len(n.requests()); took > time.Minute || requests > 510 {
			t.Errorf("among others: %d requests in %v", requests, took)
		}
		expect(t, n.client(t, func(o *web.Options) { o.State = state }), "http://site.test/3", word)
	})
}

func TestASectionOfBadURLsGetsItsRecords(t *testing.T) {
	eachFault(t, func(t *testing.T, word string, fault http.HandlerFunc, _ string) {
		c := serve(t, pages("", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/" {
				fault(w, r)
			}
		})).client(t, nil)
		expect(t, c, "http://site.test/", "200")
		if got := crawl(c, 20); got[word] != 20 {
			t.Error(got)
		}
	})
}

func TestAHostThatFailsAsAWholeIsPendingForADay(t *testing.T) {
	eachFault(t, func(t *testing.T, word string, fault http.HandlerFunc, state string) {
		var failing atomic.Bool
		n := serve(t, pages("", func(w http.ResponseWriter, r *http.Request) { // robots.txt is a plain file
			if failing.Load() {
				fault(w, r)
			}
		}))
		run := func(pages int, want string) {
			t.Helper()
			if got := crawl(n.client(t, func(o *web.Options) { o.State = state }), pages); got[want] != pages {
				t.Errorf("got %v, want %d %s", got, pages, want)
			}
		}
		expect(t, n.client(t, func(o *web.Options) { o.State = state }), "http://site.test/", "200")
		failing.Store(true)
		run(30, "pending")
		failing.Store(false)
		run(1, "200")
		failing.Store(true)
		run(30, "pending")
		time.Sleep(25 * time.Hour)
		run(30, word)
	})
}

func TestAHostThatGoesAwayIsNoticedInSeconds(t *testing.T) {
	for _, urls := range []int{1, 1000} {
		synctest.Test(t, func(t *testing.T) {
			n := serve(t, taking(0))
			c := n.client(t, func(o *web.Options) { o.OutageWait = 0 })
			crawl(c, 50)
			n.away.Store(true)
			began := time.Now()
			if got := crawl(c, urls); got["pending"] != urls || time.Since(began) > 5*time.Second {
				t.Errorf("%v after %v", got, time.Since(began))
			}
		})
	}
}

func TestAHostThatRefusesEverythingIsPending(t *testing.T) {
	for _, code := range []int{429, 503} {
		synctest.Test(t, func(t *testing.T) {
			n := serve(t, pages("", status(code)))
			if got := crawl(n.client(t, nil), 100); got["pending"] != 100 || len(n.requests()) > 6 {
				t.Errorf("%d: %v after %d requests", code, got, len(n.requests()))
			}
		})
	}
}

func TestACheckWaitsForALimiter(t *testing.T) {
	for _, limit := range []struct {
		code       int
		retryAfter string
	}{{429, "2"}, {429, ""}, {503, "2"}, {503, ""}} {
		for lasts, down := range map[time.Duration]bool{2 * time.Second: false, time.Hour: true} {
			synctest.Test(t, func(t *testing.T) {
				var refusing atomic.Bool
				n := serve(t, pages("", func(w http.ResponseWriter, _ *http.Request) {
					if refusing.Load() {
						w.Header().Set("Retry-After", limit.retryAfter)
						w.WriteHeader(limit.code)
					}
				}))
				c := n.client(t, func(o *web.Options) { o.OutageWait = 0 })
				crawl(c, 5)
				before := len(n.requests())
				refusing.Store(true)
				defer time.AfterFunc(lasts, func() { refusing.Store(false) }).Stop()
				err := c.CheckHost(t.Context(), web.Request{URL: "http://site.test/"})
				if requests := len(n.requests()) - before; errors.Is(err, web.ErrPending) != down || requests > 4 {
					t.Errorf("%v for %v: %v after %d requests", limit, lasts, err, requests)
				}
			})
		}
	}
}

func TestALongPauseOfOneURLDoesNotStallShortRuns(t *testing.T) {
	state := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		n := serve(t, pages("", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(503)
		}))
		got := "pending"
		for run := 0; run < 6 && got == "pending"; run++ {
			got = outcome(n.client(t, func(o *web.Options) { o.State, o.MaxWait = state, time.Minute }), web.Request{URL: "http://site.test/"})
			time.Sleep(time.Hour)
		}
		if got != "throttled" {
			t.Errorf("after six runs: %s", got)
		}
	})
}

func TestLongMaintenanceCostsShortRunsNoURL(t *testing.T) {
	state := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		n := serve(t, pages("", func(w http.ResponseWriter, _ *http.Request) {
			if time.Since(began) > 0 {
				w.Header().Set("Retry-After", "3600")
				w.WriteHeader(503)
			}
		}))
		brief := func(o *web.Options) { o.State, o.MaxWait = state, time.Minute }
		expect(t, n.client(t, brief), "http://site.test/", "200")
		for range 10 {
			time.Sleep(time.Hour)
			expect(t, n.client(t, brief), "http://site.test/next", "pending")
		}
	})
}

func TestAHostThatNeverAnsweredGivesErrorsSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := serve(t, status(503))
		for want, prepare := range map[string]func(){
			"dns":                func() { n.name("site.test", "") },
			"connect":            func() { n.name("site.test", "203.0.113.1"); n.away.Store(true) },
			"robots-unreachable": func() { n.name("site.test", "203.0.113.1"); n.away.Store(false) },
		} {
			prepare()
			began := time.Now()
			if got := crawl(n.client(t, nil), 100); got[want] != 100 || time.Since(began) > 4*time.Second {
				t.Errorf("want %s, got %v after %v", want, got, time.Since(began))
			}
		}
	})
}
