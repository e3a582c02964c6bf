package main

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"pipecrawl/internal/dev/testsite"
)

const outagePages, outageLatency = 1200, 40 * time.Millisecond

// outageSite is a tree of pages with twelve branches each.
func outageSite(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.Atoi("0" + r.URL.Path[1:])
	if err != nil || n >= outagePages {
		http.NotFound(w, r)
		return
	}
	time.Sleep(outageLatency)
	hrefs := []string{"/", "/1", "/2", "/3"}
	for child := 12*n + 1; child <= 12*n+12 && child < outagePages; child++ {
		hrefs = append(hrefs, fmt.Sprint("/", child))
	}
	testsite.WritePage(w, fmt.Sprint("Page ", n), hrefs...)
}

// outages crawls a site of quick pages through a short outage, and behind a limiter.
func (b *bench) outages() error {
	const limit = 20
	site, ideal := http.HandlerFunc(outageSite), outagePages*outageLatency/8
	for _, kind := range []string{"502", "503"} {
		for _, from := range []int{30, 900} {
			wall, err := b.crawlAnew(fmt.Sprintf("2 s of %s from request %d", kind, from), func() http.Handler {
				return testsite.During(site, testsite.Window{Kind: kind, From: from, Lasts: 2 * time.Second})
			})
			if err != nil {
				return err
			}
			b.printf("%.2f times the ideal of %v\n", ratio(wall, ideal), ideal)
		}
	}
	var limiter *testsite.Limiter
	wall, err := b.crawlAnew("20 a second, no burst", func() http.Handler {
		limiter = testsite.TokenBucket(site, limit, 0)
		return limiter
	})
	if err == nil {
		refused := slices.DeleteFunc(slices.Clone(limiter.Visits()), func(v testsite.Visit) bool { return !v.Refused })
		b.printf("%.0f%% of the limit; %d refusals in the last run\n", 100*outagePages/wall.Seconds()/limit, len(refused))
	}
	return err
}

// crawlAnew gives each run a new site, and returns their median time.
func (b *bench) crawlAnew(name string, newSite func() http.Handler) (time.Duration, error) {
	var site atomic.Pointer[http.Handler]
	url, server, err := serve("127.0.0.1", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" && site.Load() == nil { // the first request of a run
			site.Store(new(newSite()))
		}
		(*site.Load()).ServeHTTP(w, r)
	}))
	if err != nil {
		return 0, err
	}
	defer func() { _ = server.Close() }()
	m, err := b.race(contestant{name: name, command: b.crawl("--no-report", url), check: func(dir string) error {
		site.Store(nil)
		return hasLines("crawl/urls.txt", outagePages)(dir)
	}})
	if err != nil {
		return 0, err
	}
	return m[0].wall, nil
}
