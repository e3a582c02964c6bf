package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

// results counts records by status and error.
func results(pages []record.Record) map[string]int {
	counts := map[string]int{}
	for _, p := range pages {
		counts[strings.TrimSpace(fmt.Sprint(p.Status, " ", p.Error))]++
	}
	return counts
}

func TestALinkIsDeadOnlyWhileTheNetworkWorks(t *testing.T) {
	t.Parallel()
	site := serve(t, answer(200, ""))
	servfail := &net.DNSError{Err: "server misbehaving", IsTemporary: true}
	faults := map[string]error{
		"gone.test:80": &net.DNSError{Err: "no such host", IsNotFound: true}, "closed.test:80": syscall.ECONNREFUSED, "lame.test:80": servfail,
	}
	links := []string{"http://alive.test/", "http://gone.test/", "http://closed.test/1", "http://closed.test/2", "http://lame.test/"}
	for name, c := range map[string]struct {
		away      error // what every named host fails with
		knownGood string
		want      map[string]int
	}{
		"it works":                    {nil, "http://site.test/", map[string]int{"200": 1, "0 dns": 1, "0 connect": 2, "0 unchecked": 1}},
		"no resolver":                 {servfail, "http://site.test/", nil},
		"no resolver, and local site": {servfail, site.URL, nil},
		"no route":                    {syscall.ENETUNREACH, site.URL, nil},
		"every name is unknown":       {faults["gone.test:80"], "http://site.test/", nil},
	} {
		t.Run(name, func(t *testing.T) {
			pages, err := fetchAll(t, Options{HostTime: time.Minute, KnownGood: c.knownGood, NoBody: true}, func(o *web.Options) {
				o.Patience, o.Retries = 0, 1
				o.Dial = func(ctx context.Context, address string, _ func(netip.Addr) error) (net.Conn, error) {
					for _, err := range []error{c.away, faults[address]} {
						if err != nil && strings.Contains(address, ".test") {
							return nil, err
						}
					}
					return new(net.Dialer).DialContext(ctx, "tcp", site.Listener.Addr().String())
				}
			}, links...)
			if got := results(pages); !maps.Equal(got, c.want) || errors.Is(err, web.ErrPending) != (c.want == nil) {
				t.Errorf("%v, %v", got, err)
			}
		})
	}
}

func TestAHostThatHangsOrIsSlowGetsItsShareOfTime(t *testing.T) {
	t.Parallel()
	hanging := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	slow := testsite.Serve(t, testsite.Pages{"/robots.txt": "User-agent: *\nCrawl-delay: 30"})
	opts := Options{HostTime: 500 * time.Millisecond, NoBody: true, Defer: filepath.Join(t.TempDir(), "deferred")}
	pages, err := fetchAll(t, opts, func(o *web.Options) { o.Patience = 0 }, append(numbered(hanging, 20), numbered(slow, 20)...)...)
	if got := results(pages); err != nil || got["0 unchecked"] != 40 || hanging.Requests() > 2 {
		t.Errorf("%v, %v, %d requests", got, err, hanging.Requests())
	}
}

func TestLinksThatWereNotRequestedAreNotDead(t *testing.T) {
	t.Parallel()
	var served atomic.Int64
	site := testsite.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if served.Add(1) > 10 {
			panic(http.ErrAbortHandler)
		}
	}))
	pages, err := fetchAll(t, Options{HostTime: time.Minute}, func(o *web.Options) { o.Patience, o.Retries = 0, 1 }, numbered(site, 200)...)
	counts := site.Counts()
	for _, p := range pages {
		if counts[strings.TrimPrefix(p.URL, site.URL)] == 0 && p.Error != record.ErrorUnchecked {
			t.Errorf("%s was never requested, and is %s", p.URL, p.Error)
		}
	}
	if err != nil || len(pages) != 200 {
		t.Errorf("%v, %v", results(pages), err)
	}
}
