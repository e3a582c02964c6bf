package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

const simulatedSite = "http://site.test"

// A simulation is a crawl on the fake clock: the real stage and client, under a
// loop that makes levels as the driver does. Call its methods within synctest.Test.
type simulation struct {
	t        *testing.T
	dir      string
	pipes    *testsite.Pipes
	requests atomic.Int64
	change   func(*web.Options)

	level      int
	frontier   []byte
	deferred   []byte
	lastChance bool
	seen       map[string]bool
	result     map[string]string // what each path has answered
}

func newSimulation(t *testing.T, site http.Handler) *simulation {
	s := &simulation{t: t, dir: t.TempDir(), seen: map[string]bool{simulatedSite + "/": true}, result: map[string]string{}}
	s.frontier = []byte(simulatedSite + "/\n")
	s.pipes = testsite.ServePipes(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			s.requests.Add(1)
			site.ServeHTTP(w, r)
		}
	}))
	return s
}

func (s *simulation) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *simulation) file(name string) string { return filepath.Join(s.dir, fmt.Sprint(name, s.level)) }

func (s *simulation) done() bool { return len(s.frontier) == 0 }

// finish runs levels until the crawl is done or one fails.
func (s *simulation) finish() (err error) {
	for err == nil && !s.done() {
		err = s.step(0)
	}
	return err
}

// step runs fetch once. If it is killed after that long, its files are put back as they were then.
func (s *simulation) step(killAfter time.Duration) error {
	polite, opts := web.Defaults(), Options{SkipRecorded: s.file("pages"), Defer: s.file("deferred")}
	polite.State, polite.Dial, polite.Sites = filepath.Join(s.dir, "state"), s.pipes.Dial, []string{simulatedSite}
	if s.change != nil {
		s.change(&polite)
	}
	if s.lastChance {
		opts.Defer = ""
	}
	client, err := web.New(polite)
	s.must(err)
	out, err := os.OpenFile(opts.SkipRecorded, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	s.must(err)

	ctx, kill := context.WithCancel(s.t.Context())
	defer kill()
	atKill := make(chan map[string][]byte, 1)
	if killAfter > 0 {
		defer time.AfterFunc(killAfter, func() {
			files := map[string][]byte{}
			for _, path := range []string{s.file("pages"), s.file("deferred"), filepath.Join(polite.State, "health", url.PathEscape(simulatedSite))} {
				files[path], _ = os.ReadFile(path) // or it is empty
			}
			atKill <- files
			kill()
		}).Stop()
	}
	err = Run(ctx, record.Open(nil, bytes.NewReader(s.frontier), nil), out, client, opts)
	s.must(errors.Join(client.Close(), out.Close()))
	if ctx.Err() != nil {
		for path, text := range <-atKill {
			_ = os.WriteFile(path, text, 0o666) // its directory may not be there yet
		}
		return web.ErrPending
	}
	if err == nil {
		s.commit()
	}
	return err
}

var href = regexp.MustCompile(`href="(/[^"]*)"`)

func (s *simulation) commit() {
	s.frontier = nil
	s.must(record.OpenFiles(s.file("pages")).Each(func(p *record.Record) error {
		path, links := strings.TrimPrefix(p.URL, simulatedSite), []string{p.Location}
		if s.result[path] != "" {
			s.t.Errorf("%s has two records", path)
		}
		if !p.OK() {
			p.Body = nil
		}
		s.result[path] = fmt.Sprintf("%d %s %s %q", p.Status, p.Error, p.Location, p.Body)
		for _, found := range href.FindAllSubmatch(p.Body, -1) {
			links = append(links, simulatedSite+string(found[1]))
		}
		for _, link := range links {
			if link != "" && !s.seen[link] {
				s.seen[link], s.frontier = true, (&record.Record{URL: link, From: p.URL}).Append(s.frontier)
			}
		}
		return nil
	}))
	deferred, _ := os.ReadFile(s.file("deferred")) // or there are none
	s.level, s.deferred, s.lastChance = s.level+1, append(s.deferred, deferred...), s.done()
	if s.lastChance {
		s.frontier, s.deferred = s.deferred, nil
	}
}

// differences lists the records that a calm crawl lacks, and once it is done, those that it lacks itself.
func (s *simulation) differences(calm map[string]string) (wrong []string) {
	for path, got := range s.result {
		if got != calm[path] {
			wrong = append(wrong, fmt.Sprintf("%s: %.90s", path, got))
		}
	}
	if s.done() && len(s.result) != len(calm) {
		wrong = append(wrong, fmt.Sprintf("%d records of %d", len(s.result), len(calm)))
	}
	return wrong
}

// calmResult crawls a site that has no outage.
func calmResult(t *testing.T, site http.Handler) (result map[string]string, requests int) {
	synctest.Test(t, func(t *testing.T) {
		s := newSimulation(t, taking(10*time.Millisecond, site))
		s.must(s.finish())
		result, requests = s.result, int(s.requests.Load())
	})
	return result, requests
}

func taking(d time.Duration, site http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(d)
		site.ServeHTTP(w, r)
	}
}

// tree is a site of so many pages below a prefix, six to a parent, with a menu. Every so many of them link to a dead URL.
func tree(prefix string, pages, deadEvery int) testsite.Pages {
	path := func(n int) string {
		if n == 0 {
			return "/"
		}
		return fmt.Sprint(prefix, n)
	}
	site := testsite.Pages{}
	for n := range pages {
		links := []string{"/", path(1), path(2), path(3)}
		for child := 6*n + 1; child <= 6*n+6 && child < pages; child++ {
			links = append(links, path(child))
		}
		if deadEvery > 0 && n%deadEvery == deadEvery-1 {
			links = append(links, fmt.Sprint("/gone/", n))
		}
		site[path(n)] = testsite.Page("Page "+path(n), links...)
	}
	return site
}
