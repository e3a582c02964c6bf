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

	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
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
	for _, c := range []struct {
		code  int
		quick bool
	}{{502, false}, {503, false}, {503, true}} {
		var took []time.Duration
		simulate(t, 5, func(t *testing.T, random *rand.Rand) {
			var mu sync.Mutex
			began := time.Now()
			crawlAll(t, pages("", func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				takes, fails := 50+random.IntN(100), random.IntN(50) == 0
				mu.Unlock()
				n, _ := strconv.Atoi(r.URL.Path[1:])
				if fails && n > 12 {
					w.WriteHeader(c.code)
					if c.quick {
						return
					}
				}
				time.Sleep(time.Duration(takes) * time.Millisecond)
			}), 800)
			took = append(took, time.Since(began))
		})
		slices.Sort(took)
		if took[2] > 14*time.Second { // chance can still slow a run or two
			t.Errorf("%+v: took %v, where eight at once need 10 s", c, took)
		}
	}
}

func TestALimiterWithoutRetryAfterSoonSlowsTheHost(t *testing.T) {
	for _, c := range []struct {
		rate  float64
		burst int
		page  time.Duration
	}{{10, 20, time.Millisecond}, {10, 0, time.Millisecond}, {10, 0, 50 * time.Millisecond}, {70, 20, 100 * time.Millisecond}} {
		simulate(t, 3, func(t *testing.T, _ *rand.Rand) {
			limiter := testsite.TokenBucket(taking(c.page), c.rate, c.burst)
			crawlAll(t, limiter, 500)
			got := conductAt(limiter, time.Second)
			t.Logf("%+v: %+v", c, got)
			if got.early == 0 || got.early > 4 || got.during > trialRefusals || got.rate >= c.rate {
				t.Error("want 1 to 4 pauses, none broken, and a rate below the limit")
			}
		})
	}
}

func Test503sThatSlowingDoesNotStopEndTheSlowing(t *testing.T) {
	simulate(t, 1, func(t *testing.T, _ *rand.Rand) {
		var requests atomic.Int64
		began := time.Now()
		crawlAll(t, pages("", func(w http.ResponseWriter, _ *http.Request) {
			n := requests.Add(1)
			if n%50 == 0 || n > 100 && n < 104 { // dense once, by chance
				w.WriteHeader(http.StatusServiceUnavailable)
			} else {
				time.Sleep(100 * time.Millisecond)
			}
		}), 2000)
		took := time.Since(began)
		if took > 45*time.Second {
			t.Errorf("took %v, where eight at once need 25 s", took)
		}
	})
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
