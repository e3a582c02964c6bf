package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/store/durable"
)

func (b *bench) dedupe() error {
	many, few, set := filepath.Join(b.scratch, "many"), filepath.Join(b.scratch, "few"), filepath.Join(b.scratch, "set")
	if err := errors.Join(writeURLs(many, b.urls, 0), writeURLs(few, 10, b.urls)); err != nil {
		return err
	}
	m, err := b.race(
		contestant{name: "sort -u -S 64M", command: []string{"sort", "-u", "-S", "64M", many}, check: hasLines("stdout", b.urls)},
		contestant{name: "dedupe", command: []string{b.tool("dedupe"), "--set", "set", many}, check: hasLines("stdout", b.urls)},
	)
	if err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(b.work(), "set"), set); err != nil {
		return err
	}
	b.printf("%d URLs of %.0f bytes: dedupe takes %.2f times as long as sort, and its set %.1f bytes a URL\n", b.urls,
		ratio(diskUse(many), int64(b.urls)), ratio(m[1].wall, m[0].wall), ratio(diskUse(set+"/*"), int64(b.urls)))
	// Each run replays the batch, so that the ten are new each time.
	_, err = b.race(contestant{name: "dedupe, 10 more", command: []string{b.tool("dedupe"), "--set", set, "--batch", "few", few}, check: hasLines("stdout", 10)})
	return err
}

// writeURLs writes n distinct URLs of a thousand hosts, in no order.
func writeURLs(path string, n, first int) error {
	sections := strings.Fields("news sport culture travel business opinion science health")
	random := rand.New(rand.NewPCG(1, uint64(first)))
	return durable.Write(path, 0o666, func(w io.Writer) (err error) {
		for id := first; id < first+n && err == nil; id++ {
			_, err = fmt.Fprintf(w, "https://www.site%d.test/%s/%d/%02d/article-%d.html\n",
				random.IntN(1000), sections[random.IntN(len(sections))], 2000+random.IntN(25), 1+random.IntN(12), id)
		}
		return err
	})
}

func (b *bench) hosts() error {
	const hosts, pages = 200, 100
	var refusing atomic.Bool
	var urls []string
	for host := range hosts {
		url, server, err := serve(fmt.Sprintf("127.0.1.%d", host+1), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(100 * time.Millisecond)
			if host == 0 && r.URL.Path != "/robots.txt" && refusing.CompareAndSwap(true, false) {
				w.Header().Set("Retry-After", "3600")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			testsite.WritePage(w, r.URL.Path)
		}))
		if err != nil {
			return err
		}
		defer func() { _ = server.Close() }()
		for page := range pages {
			urls = append(urls, fmt.Sprintln(url+fmt.Sprint(page)))
		}
	}
	slices.Sort(urls)
	frontier := filepath.Join(b.scratch, "frontier")
	if err := os.WriteFile(frontier, []byte(strings.Join(urls, "")), 0o666); err != nil {
		return err
	}
	const all, allButOne = hosts * pages, (hosts - 1) * pages
	m, err := b.race(
		contestant{name: "fetch", command: []string{b.tool("fetch"), frontier}, check: func(dir string) error {
			refusing.Store(true) // for the contestant after this one
			return hasLines("stdout", all)(dir)
		}},
		contestant{name: "fetch, one host paused", command: []string{b.tool("fetch"), "--max-wait", "1m", frontier}, code: 75, check: hasLines("stdout", allButOne)},
	)
	if err == nil {
		b.printf("%.0f pages/s, and %.0f with one host paused; 100 connections allow 1000\n", all/m[0].wall.Seconds(), allButOne/m[1].wall.Seconds())
	}
	return err
}
