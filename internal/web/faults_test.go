package web_test

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pipecrawl/internal/health"
	"pipecrawl/internal/testsite"
	"pipecrawl/internal/web"
)

func TestStatusesOfALimitOrAnOutageAreRetried(t *testing.T) {
	for _, code := range []int{508, 509, 529, 520, 522, 525, 526, 530} {
		synctest.Test(t, func(t *testing.T) {
			var asked atomic.Bool
			expect(t, serve(t, pages("", func(w http.ResponseWriter, r *http.Request) {
				if !asked.Swap(true) {
					testsite.Status(code, "Retry-After", "1")(w, r)
				}
			})).client(t, nil), "http://site.test/", "200")
		})
	}
}

// The time is simulated, so this measures the pace and not the machine.
func TestScatteredFailuresDoNotSlowTheHost(t *testing.T) {
	for _, code := range []int{502, 503} {
		var took []time.Duration
		simulate(t, 5, func(t *testing.T, random *rand.Rand) {
			var mu sync.Mutex
			began := time.Now()
			crawlAll(t, pages("", func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				takes, fails := 50+random.IntN(100), random.IntN(50) == 0
				mu.Unlock()
				time.Sleep(time.Duration(takes) * time.Millisecond)
				if n, _ := strconv.Atoi(r.URL.Path[1:]); fails && n > 12 {
					w.WriteHeader(code)
				}
			}), 800)
			took = append(took, time.Since(began))
		})
		if slices.Sort(took); took[1] > 16*time.Second { // chance can still slow a run or two
			t.Errorf("%d: took %v, where eight at once need 10 s", code, took)
		}
	}
}

func TestProcessesKeepEachOthersFailures(t *testing.T) {
	state := t.TempDir()
	n := serve(t, pages("", status(500)))
	open := func() *web.Client { return n.client(t, func(o *web.Options) { o.State = state }) }
	clients := []*web.Client{open(), open()}
	for _, path := range []string{"/a", "/b"} {
		for i, c := range clients {
			outcome(c, web.Request{URL: "http://site.test" + path + strconv.Itoa(i), Later: true})
		}
	}
	err := open().Health("http://site.test/", false, func(o *health.Origin) {
		if len(o.Failing) != 4 {
			t.Errorf("the state has %d of the 4 failing URLs", len(o.Failing))
		}
	})
	if err != nil {
		t.Error(err)
	}
}

func TestARobotsFileThatWasMissingInAnOutageIsAskedForAgain(t *testing.T) {
	state := t.TempDir()
	var deployed atomic.Bool
	n := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !deployed.Load() {
			http.NotFound(w, r)
			return
		}
		pages("User-agent: *\nDisallow: /", nil)(w, r)
	}))
	for _, want := range []string{"404", "robots"} {
		c := n.client(t, func(o *web.Options) { o.State = state })
		expect(t, c, "http://site.test/", want)
		if err := c.Close(); err != nil {
			t.Error(err)
		}
		deployed.Store(true)
	}
}
