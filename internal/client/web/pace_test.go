package web_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

// simulate runs a test in simulated time, starting at a seeded point within a second.
func simulate(t *testing.T, seeds int, test func(t *testing.T, random *rand.Rand)) {
	for seed := range seeds {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			time.Sleep(time.Duration(random.Int64N(int64(time.Second))))
			test(t, random)
		})
	}
}

func crawlAll(t *testing.T, site http.Handler, n int) {
	t.Helper()
	if got := crawl(serve(t, site).client(t, nil), n); got["200"] != n {
		t.Errorf("of %d pages: %v", n, got)
	}
}

// conduct is how the crawler behaved, as a limiter saw it.
type conduct struct {
	pauses, early int     // in all, and in the first 500 pages
	during        int     // requests in a pause
	rate          float64 // a second, outside pauses and after the first
	longestGap    time.Duration
}

func conductAt(l *testsite.Limiter, pause time.Duration) (c conduct) {
	var paused, last time.Time
	var accepted, spaced int
	var spent time.Duration
	for _, v := range l.Visits() {
		switch since := v.At.Sub(paused); {
		case v.Agent == "":
			continue
		case since < 50*time.Millisecond: // it was under way
		case since < pause:
			c.during++
		case c.pauses > 0 && last.Sub(paused) >= pause:
			spaced, spent, c.longestGap = spaced+1, spent+v.At.Sub(last), max(c.longestGap, v.At.Sub(last))
		}
		if last = v.At; !v.Refused {
			accepted++
		} else if v.At.Sub(paused) >= pause {
			if paused, c.pauses = v.At, c.pauses+1; accepted < 500 {
				c.early++
			}
		}
	}
	c.rate = float64(spaced) / spent.Seconds()
	return c
}

func TestFixedWindow(t *testing.T) {
	for _, c := range []struct {
		limit, pages int
		pause        time.Duration
	}{{1, 10_000, time.Minute}, {20, 10_000, time.Minute}, {1, 500, time.Second}, {20, 500, time.Second}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			simulate(t, max(1, 2000/c.pages), func(t *testing.T, _ *rand.Rand) {
				limiter := testsite.FixedWindow(taking(5*time.Millisecond), c.limit, c.pause)
				crawlAll(t, limiter, c.pages)
				got := conductAt(limiter, c.pause)
				t.Logf("%+v", got)
				if share := got.rate / float64(c.limit); got.pauses > 5 || got.early > 4 || got.during > 0 || share < 0.4 || share > 0.7 {
					t.Error("want at most 5 pauses, 4 of them early, none broken, and 40-70% of the limit")
				}
			})
		})
	}
}

// In a trial the pause begins only once 503s without Retry-After are dense, and conductAt counts it from the first.
const trialRefusals = 20

func TestTokenBucket(t *testing.T) {
	simulate(t, 6, func(t *testing.T, random *rand.Rand) {
		limiter := testsite.TokenBucket(taking(time.Duration(random.IntN(30))*time.Millisecond), 10, 100)
		crawlAll(t, limiter, 600)
		got := conductAt(limiter, time.Second)
		if t.Logf("%+v", got); got.early > 4 || got.during > trialRefusals || got.rate < 2.5 || got.rate > 7.5 {
			t.Error("want at most 4 early pauses, none broken, and 25-75% of the limit")
		}
	})
}

// visitors sends people to a site until stop is called, which returns what each met.
func visitors(site http.Handler, random *rand.Rand, meanGap time.Duration) (stop func() (refused float64, medianWait time.Duration)) {
	var done atomic.Bool
	var visiting sync.WaitGroup
	var waits []time.Duration
	var refusals float64
	visiting.Go(func() {
		for !done.Load() {
			time.Sleep(time.Duration(random.ExpFloat64() * float64(meanGap)))
			answer, began := httptest.NewRecorder(), time.Now()
			site.ServeHTTP(answer, httptest.NewRequest("GET", "/", nil))
			if waits = append(waits, time.Since(began)); answer.Code != http.StatusOK {
				refusals++
			}
		}
	})
	return func() (float64, time.Duration) {
		done.Store(true)
		visiting.Wait()
		slices.Sort(waits)
		return refusals / float64(len(waits)), waits[len(waits)/2]
	}
}

func TestLimitSharedWithPeople(t *testing.T) {
	simulate(t, 3, func(t *testing.T, random *rand.Rand) {
		limiter := testsite.FixedWindow(taking(30*time.Millisecond), 1, time.Minute)
		stop := visitors(limiter, random, 10*time.Second)
		crawlAll(t, limiter, 2000)
		refused, _ := stop()
		got := conductAt(limiter, time.Minute)
		if t.Logf("%+v, %.0f%% of people refused", got, 100*refused); refused >= 1.0/3 || got.longestGap > 10*time.Second || got.during > 0 {
			t.Error("want under a third refused, no gap over 10 s, and no pause broken")
		}
	})
}

func TestTwoWorkersStayUsable(t *testing.T) {
	for _, pages := range []int{60, 400} {
		simulate(t, 5, func(t *testing.T, random *rand.Rand) {
			site := testsite.Workers(taking(0), 2, 200*time.Millisecond)
			stop := visitors(site, random, 500*time.Millisecond)
			crawlAll(t, site, pages)
			_, wait := stop()
			if t.Logf("%d pages: median wait %v", pages, wait); wait > 400*time.Millisecond {
				t.Error("want at most twice 200 ms")
			}
		})
	}
}

func TestUnevenPagesKeepTheirWidth(t *testing.T) {
	for name, millis := range map[string]func(page int64, u float64) float64{
		"even":         func(int64, float64) float64 { return 50 },
		"uniform":      func(_ int64, u float64) float64 { return 5 + 500*u },
		"log-uniform":  func(_ int64, u float64) float64 { return 5 * math.Pow(400, u) },
		"half slow":    func(_ int64, u float64) float64 { return 10 + 400*math.Floor(2*u) },
		"a tenth slow": func(_ int64, u float64) float64 { return 10 + 1000*math.Floor(u/0.9) },
		"mostly slow":  func(_ int64, u float64) float64 { return 400 - 390*math.Floor(u/0.8) },
		"in sections":  func(page int64, _ float64) float64 { return float64(10 + 300*(page/50%2)) },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 4, func(t *testing.T, random *rand.Rand) {
				var mu sync.Mutex
				var page int64
				var busy time.Duration
				began := time.Now()
				crawlAll(t, pages("", func(http.ResponseWriter, *http.Request) {
					mu.Lock()
					d := time.Duration(millis(page, random.Float64()) * float64(time.Millisecond))
					page, busy = page+1, busy+d
					mu.Unlock()
					time.Sleep(d)
				}), 300)
				width := float64(busy) / float64(time.Since(began))
				if t.Logf("mean width %.1f", width); width < 4 || width > 8 {
					t.Error("want 4 to 8")
				}
			})
		})
	}
}

func TestRefusalsThatSlowingDoesNotCure(t *testing.T) {
	for name, refuse := range map[string]func(n int, random *rand.Rand) bool{
		"every tenth": func(n int, _ *rand.Rand) bool { return n%10 == 0 },
		"every sixth": func(n int, _ *rand.Rand) bool { return n%6 == 0 },
		"at random":   func(n int, random *rand.Rand) bool { return n > 20 && random.IntN(20) == 0 },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 3, func(t *testing.T, random *rand.Rand) {
				var mu sync.Mutex
				n, began := 0, time.Now()
				crawlAll(t, pages("", func(w http.ResponseWriter, _ *http.Request) {
					mu.Lock()
					defer mu.Unlock()
					if n++; refuse(n, random) {
						w.Header().Set("Retry-After", "1")
						w.WriteHeader(http.StatusTooManyRequests)
					}
				}), 500)
				if t.Log(time.Since(began)); time.Since(began) > 500*time.Second {
					t.Error("want a page a second or more")
				}
			})
		})
	}
}

func TestSpeedReturnsWhenTheLimitIsLifted(t *testing.T) {
	simulate(t, 1, func(t *testing.T, _ *rand.Rand) {
		site, began := taking(10*time.Millisecond), time.Now()
		limiter := testsite.FixedWindow(site, 5, time.Second)
		crawlAll(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if time.Since(began) < 10*time.Second {
				limiter.ServeHTTP(w, r)
			} else {
				site.ServeHTTP(w, r)
			}
		}), 5000)
		if t.Log(time.Since(began)); time.Since(began) > 200*time.Second {
			t.Error("the learned rate, which needs 2,000 s, was kept too long")
		}
	})
}

func TestRetryAfter(t *testing.T) {
	for _, status := range []int{429, 503} {
		for value, want := range map[string]time.Duration{
			"7": 7 * time.Second, "Mon, 01 Jan 1990 00:00:30 GMT": 30 * time.Second, // the host's clock is ten years slow
			"": time.Second, "soon": time.Second, "-5": time.Second, "NaN": time.Second, "99999999999999999999": 24 * time.Hour,
		} {
			synctest.Test(t, func(t *testing.T) {
				var asked atomic.Bool
				n := serve(t, pages("", func(w http.ResponseWriter, _ *http.Request) {
					if !asked.Swap(true) {
						w.Header().Set("Date", "Mon, 01 Jan 1990 00:00:00 GMT")
						w.Header().Set("Retry-After", value)
						w.WriteHeader(status)
					}
				}))
				began := time.Now()
				expect(t, n.client(t, func(o *web.Options) { o.Retries = 0 }), "http://site.test/", "200")
				if got := time.Since(began); got < want || got > max(want, 2*time.Second) {
					t.Errorf("%d with Retry-After %q: paused for %v, want %v", status, value, got, want)
				}
			})
		}
	}
}

func TestPauseOutlivesTheProcess(t *testing.T) {
	state := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		limiter := testsite.FixedWindow(taking(0), 1, time.Minute)
		n := serve(t, limiter)
		brief := func(o *web.Options) { o.State, o.MaxWait = state, 10*time.Second }
		expect(t, n.client(t, brief), "http://site.test/", "pending")
		expect(t, n.client(t, func(o *web.Options) { o.State, o.Deadline = state, time.Now().Add(30*time.Second) }), "http://site.test/", "pending")
		expect(t, n.client(t, func(o *web.Options) { brief(o); o.Patience = 0 }), "http://site.test/", "throttled")
		time.Sleep(55 * time.Second)
		expect(t, n.client(t, brief), "http://site.test/", "200")
		if visits := limiter.Visits(); len(visits) != 3 || visits[2].At.Sub(visits[1].At) != time.Minute {
			t.Errorf("want robots.txt, a refusal and, a minute later, the page; got %v", visits)
		}
	})
}

func TestCrawlDelayHoldsAcrossRuns(t *testing.T) {
	state := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		n := serve(t, pages("User-agent: *\nCrawl-delay: 2.5", nil))
		for _, ignore := range []bool{false, true, false} {
			crawl(n.client(t, func(o *web.Options) { o.State, o.IgnoreRobots = state, ignore }), 5)
		}
		log := n.requests()
		for i := 1; i < len(log); i++ {
			if gap := log[i].At.Sub(log[i-1].At); gap != 2500*time.Millisecond {
				t.Errorf("request %d came after %v", i, gap)
			}
		}
		if len(log) != 16 || n.count("site.test/robots.txt") != 1 {
			t.Errorf("want 15 pages and robots.txt, got %d requests", len(log))
		}
	})
}
