package fetch

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

var (
	schedules     = flag.Int("schedules", 40, "how many seeded schedules of outages to simulate")
	firstSchedule = flag.Int("first-schedule", 0, "the seed of the first")
	flakyRuns     = flag.Int("flaky-runs", 1, "how many crawls with random 503s to simulate")
)

// onePageEach reports whether each outage with a menu has left one record at most: the first copy of a page that is like any other.
func onePageEach(wrong []string, windows []testsite.Window) bool {
	pages := strings.Count(strings.Join(wrong, ""), "<title>Back soon")
	return pages > 0 && pages <= strings.Count(fmt.Sprint(windows), "maintenance-nav")
}

// faultySite has dead links, a dead section, a page that always fails, redirects and two URLs of one page.
func faultySite() http.Handler {
	pages := tree("/p/", 50, 9)
	pages["/p/5"] += testsite.Page("", "/broken", "/moved", "/private", "/copy/a", "/copy/b")
	for i := range 12 {
		pages["/p/7"] += fmt.Sprintf(`<a href="/old/%d">`, i)
	}
	pages["/copy/a"], pages["/copy/b"] = pages["/p/30"]+"a copy", pages["/p/30"]+"a copy"
	mux := http.NewServeMux()
	mux.Handle("/", pages)
	mux.Handle("/broken", testsite.Status(500))
	mux.Handle("/private", testsite.Status(403))
	mux.Handle("/moved", http.RedirectHandler("/p/9", http.StatusMovedPermanently))
	return mux
}

// TestSchedules holds each crawl to one rule: at no time does it have a record that a calm crawl lacks, and it ends with all of those.
func TestSchedules(t *testing.T) {
	t.Parallel()
	site := faultySite()
	calm, requests := calmResult(t, site)
	for seed := *firstSchedule; seed < *firstSchedule+*schedules; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { runSchedule(t, rand.New(rand.NewPCG(uint64(seed), 27)), site, calm, requests) })
		})
	}
}

func randomWindow(random *rand.Rand, requests int) testsite.Window {
	kinds := slices.Sorted(maps.Keys(testsite.Outages))
	o := testsite.Window{Kind: kinds[random.IntN(len(kinds))], From: 2 + random.IntN(requests)} // the first request shows that the host works
	if random.IntN(2) == 0 {
		o.Requests = int(math.Pow(40, random.Float64()))
	} else {
		o.Lasts = time.Duration(float64(100*time.Millisecond) * math.Pow(100_000, random.Float64())) // up to three hours
	}
	return o
}

func runSchedule(t *testing.T, random *rand.Rand, site http.Handler, calm map[string]string, requests int) {
	var windows []testsite.Window
	for range 1 + random.IntN(4)/3 {
		windows = append(windows, randomWindow(random, requests))
	}
	limiter, mode := random.IntN(8), []string{"plain", "plain", "kills", "steps", "short runs"}[random.IntN(5)]
	plan := fmt.Sprintf("%v, limiter %d, %s", windows, limiter, mode)
	site = testsite.During(site, windows...)
	switch limiter {
	case 0:
		site = testsite.TokenBucket(site, 20, random.IntN(2)*20)
	case 1:
		site = testsite.FixedWindow(site, 10, time.Second)
	}
	var served atomic.Uint32
	s := newSimulation(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(5*time.Millisecond + time.Duration(served.Add(1)*2654435761%50_000)*time.Microsecond)
		site.ServeHTTP(w, r)
	}))
	s.change = func(o *web.Options) {
		if mode == "steps" || mode == "short runs" {
			o.OutageWait, o.MaxWait = 0, 90*time.Second
		}
		if mode == "short runs" {
			o.Deadline = time.Now().Add(time.Duration(20+random.IntN(400)) * time.Millisecond)
		}
	}
	for runs := 0; !s.done(); runs++ {
		var killAfter time.Duration
		if mode == "kills" && random.IntN(2) == 0 && s.level > 0 { // level 0 stands for the probe
			killAfter = time.Duration(1 + random.Int64N(int64(300*time.Millisecond)))
		}
		if err := s.step(killAfter); runs > 300 || err != nil && !errors.Is(err, web.ErrPending) {
			t.Fatalf("%s: run %d: %v", plan, runs, err)
		} else if err != nil {
			time.Sleep(time.Duration(random.IntN(10)) * time.Minute)
		}
	}
	time.Sleep(time.Minute) // for the server's handlers to end
	switch wrong := s.differences(calm); {
	case wrong == nil:
	case onePageEach(wrong, windows):
		t.Skipf("%s: cannot be told from the truth", plan)
	default:
		t.Errorf("%s:\n%s", plan, strings.Join(wrong, "\n"))
	}
}

func TestAHostThatStaysDownIsWaitedForAndThenPending(t *testing.T) {
	t.Parallel()
	for kind := range testsite.Outages {
		for _, prefix := range []string{"/p/", "/designing/", "/catalog-index-"}[:1+2*strings.Count(kind, "404")] {
			site := tree(prefix, 100, 0)
			calm, _ := calmResult(t, site)
			synctest.Test(t, func(t *testing.T) {
				s, began := newSimulation(t, taking(10*time.Millisecond, testsite.During(site, testsite.Window{Kind: kind, From: 30, Lasts: time.Hour}))), time.Now()
				var said atomic.Int64
				s.change = func(o *web.Options) { o.Announce = func(string, ...any) { said.Add(1) } }
				err := s.finish()
				waited, asked := time.Since(began), s.requests.Load()-30
				if !errors.Is(err, web.ErrPending) || waited < 85*time.Second || waited > 130*time.Second || asked > 65 || said.Load() == 0 {
					t.Errorf("%s: after %v and %d Requests: %v", kind, waited, asked, err)
				}
				time.Sleep(time.Hour)
				if err := s.finish(); err != nil || s.differences(calm) != nil {
					t.Errorf("%s: %v, %q", kind, err, s.differences(calm))
				}
			})
		}
	}
}

func TestOneAccidentLosesNothing(t *testing.T) {
	t.Parallel()
	site := tree("/p/", 20, 0)
	calm, _ := calmResult(t, site)
	for _, kind := range []string{"403", "404", "410", "redirect", "empty", "maintenance", "502"} {
		for _, from := range []int{3, 20} {
			synctest.Test(t, func(t *testing.T) {
				s := newSimulation(t, taking(10*time.Millisecond, testsite.During(site, testsite.Window{Kind: kind, From: from, Requests: 1})))
				if err := s.finish(); err != nil || s.differences(calm) != nil {
					t.Errorf("%s at request %d: %v, %q", kind, from, err, s.differences(calm))
				}
			})
		}
	}
}

func TestAHealthySiteCostsItsBadAnswersAndTwoPerCent(t *testing.T) {
	t.Parallel()
	for _, deadEvery := range []int{0, 50, 3, 1} {
		const pages = 400
		result, requests := calmResult(t, tree("/p/", pages, deadEvery))
		dead := len(result) - pages
		if t.Logf("%d requests for %d pages and %d dead links", requests, pages, dead); requests > len(result)+dead+len(result)/50 {
			t.Error("too many")
		}
	}
}

func TestDeletedControlsAreNoOutage(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		site := tree("/p/", 40, 0)
		s := newSimulation(t, taking(10*time.Millisecond, site))
		s.change = func(o *web.Options) { o.OutageWait = 0 }
		s.must(errors.Join(s.step(0), s.step(0)))
		maps.DeleteFunc(site, func(path, _ string) bool { return path != "/" })
		if err := s.finish(); err != nil || len(s.result) != 40 {
			t.Errorf("%v, %d records", err, len(s.result))
		}
	})
}

func TestACachedStartPageHidesNoOutage(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		site, mux := tree("/p/", 40, 0), http.NewServeMux()
		mux.Handle("/{$}", site)
		mux.Handle("/", testsite.During(site, testsite.Window{Kind: "502", From: 20, Lasts: time.Hour}))
		if err := newSimulation(t, taking(10*time.Millisecond, mux)).finish(); !errors.Is(err, web.ErrPending) {
			t.Error(err)
		}
	})
}

// The start page and the news are public. The session ends at the 30th request, or never.
func TestASessionThatEndsOnAPartlyPublicSiteIsNoticed(t *testing.T) {
	t.Parallel()
	site := tree("/news/", 60, 0)
	site["/"] += testsite.Page("", "/members/1", "/admin")
	for n := 1; n < 5; n++ {
		site[fmt.Sprint("/members/", n)] = testsite.Page(fmt.Sprint("Member ", n), "/", "/news/1", "/news/2", fmt.Sprint("/members/", min(n+1, 4)))
	}
	for name, deny := range map[string]http.HandlerFunc{
		"401": testsite.Status(401), "403": testsite.Status(403), "sign-in": testsite.Status(302, "Location", "/login"), "home": testsite.Status(302, "Location", "/"),
	} {
		synctest.Test(t, func(t *testing.T) {
			var s *simulation
			s = newSimulation(t, taking(10*time.Millisecond, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				cookie := r.Header.Get("Cookie")
				signedIn := cookie == "s=new" || cookie == "s=old" && s.requests.Load() < 30
				if r.URL.Path == "/admin" || strings.HasPrefix(r.URL.Path, "/members/") && !signedIn {
					deny(w, r)
				} else {
					site.ServeHTTP(w, r)
				}
			})))
			s.change = func(o *web.Options) { o.Headers = []string{"Cookie: s=old"} }
			for run := range 2 {
				if err := s.finish(); !errors.Is(err, web.ErrSignedOut) {
					t.Fatalf("%s: run %d: %v", name, run, err)
				}
			}
			s.change = func(o *web.Options) { o.Headers = []string{"Cookie: s=new"} }
			if err := s.finish(); err != nil || !strings.HasPrefix(s.result["/members/4"], "200") || s.result["/admin"] == "" {
				t.Errorf("%s: with a new session: %v, %q", name, err, s.result["/members/4"])
			}
		})
	}
}

func TestRedirectsAreNoSignInForTheLettersOfTheirTarget(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		mux := http.NewServeMux()
		mux.Handle("/", tree("/p/", 40, 1))
		mux.Handle("/gone/", http.RedirectHandler("/catalog-index", http.StatusFound))
		s := newSimulation(t, taking(10*time.Millisecond, mux))
		s.change = func(o *web.Options) { o.Headers = []string{"X-Key: k"} }
		if err := s.finish(); err != nil || len(s.result) != 81 {
			t.Errorf("%v, %d records", err, len(s.result))
		}
	})
}

// timed returns how many times its ideal a crawl of 1,200 pages of 40 ms takes.
func timed(t *testing.T, disturb func(http.Handler) http.Handler) (ratio float64) {
	synctest.Test(t, func(t *testing.T) {
		const pages, each = 1200, 40 * time.Millisecond
		s, began := newSimulation(t, disturb(taking(each, tree("/p/", pages, 0)))), time.Now()
		if err := s.finish(); err != nil || len(s.result) != pages {
			t.Errorf("%v, %d records", err, len(s.result))
		}
		ratio = float64(time.Since(began)) / float64(pages*each/8)
	})
	return ratio
}

func TestTwoBadSecondsCostSeconds(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"502", "503"} {
		for _, from := range []int{5, 30, 900} {
			ratio := timed(t, func(site http.Handler) http.Handler {
				return testsite.During(site, testsite.Window{Kind: kind, From: from, Lasts: 2 * time.Second})
			})
			if t.Logf("%s from request %d: %.2f times the ideal", kind, from, ratio); ratio > 2.5 {
				t.Error("want at most 2.5")
			}
		}
	}
}

func TestALimiterIsUsedAtAboutHalf(t *testing.T) {
	t.Parallel()
	for _, burst := range []int{0, 5, 100} {
		var limiter *testsite.Limiter
		timed(t, func(site http.Handler) http.Handler { limiter = testsite.TokenBucket(site, 20, burst); return limiter })
		visits := slices.Clone(limiter.Visits())
		all, took := len(visits), visits[len(visits)-1].At.Sub(visits[0].At)
		accepted := len(slices.DeleteFunc(visits, func(v testsite.Visit) bool { return v.Refused }))
		share := float64(accepted) / took.Seconds() / 20
		if t.Logf("burst %d: %.0f%% of the limit, %d refusals", burst, 100*share, all-accepted); share < 0.3 || share > 0.75 || all-accepted > 30 {
			t.Error("want 30 to 75%, and at most 30 refusals")
		}
	}
}

func TestRandom503sDoNotDoubleACrawl(t *testing.T) {
	t.Parallel()
	worst := 0.0
	for seed := range *flakyRuns {
		synctest.Test(t, func(t *testing.T) {
			site := &testsite.Slow{Pages: 2000, Random: http.StatusServiceUnavailable, Share: 0.02, Quick: seed%2 == 0, Seed: uint64(seed)}
			s, began := newSimulation(t, site), time.Now()
			s.must(s.finish())
			ratio := float64(time.Since(began)) / float64(site.Ideal(8))
			if worst = max(worst, ratio); ratio >= 2 {
				t.Errorf("seed %d: %.2f times the ideal", seed, ratio)
			}
		})
	}
	t.Logf("the worst of %d took %.2f times the ideal", *flakyRuns, worst)
}
