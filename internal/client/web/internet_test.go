package web_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

// An internet is one handler behind every name and address, reached through
// pipes. It opens no socket, so it runs in simulated time too.
type internet struct {
	pipes *testsite.Pipes
	away  atomic.Bool

	mu    sync.Mutex
	names map[string]string // the rest are public
	log   []testsite.Request
}

func serve(t *testing.T, site http.Handler) *internet {
	n := &internet{names: map[string]string{}}
	n.pipes = testsite.ServePipes(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n.away.Load() {
			panic(http.ErrAbortHandler)
		}
		n.mu.Lock()
		n.log = append(n.log, testsite.Request{Target: r.Host + r.RequestURI, Header: r.Header, At: time.Now()})
		n.mu.Unlock()
		site.ServeHTTP(w, r)
	}))
	return n
}

func (n *internet) dial(ctx context.Context, address string, admit func(netip.Addr) error) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	addr, err := netip.ParseAddr(host)
	if err != nil {
		found, err := n.LookupNetIP(ctx, "ip", host)
		if err != nil {
			return nil, err
		}
		addr = found[0]
	}
	if err := admit(addr); err != nil {
		return nil, err
	}
	if n.away.Load() {
		return nil, syscall.ECONNREFUSED
	}
	return n.pipes.Dial(ctx, address, admit)
}

// name gives a host an address, or with "" none.
func (n *internet) name(host, address string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.names[host] = address
}

func (n *internet) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	address, named := n.names[host]
	if !named {
		address = "203.0.113.7"
	} else if address == "" {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return []netip.Addr{netip.MustParseAddr(address)}, nil
}

func (n *internet) client(t *testing.T, change func(*web.Options)) *web.Client {
	t.Helper()
	opts := web.Defaults()
	if opts.Resolver, opts.Dial = n, n.dial; change != nil {
		change(&opts)
	}
	client, err := web.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func (n *internet) requests() []testsite.Request {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.log)
}

func (n *internet) count(target string) int {
	return len(slices.DeleteFunc(n.requests(), func(r testsite.Request) bool { return r.Target != target }))
}

// last returns a header of the last request.
func (n *internet) last(header string) string {
	all := n.requests()
	return all[len(all)-1].Header.Get(header)
}

// outcome is a request's status, its error word or "pending".
func outcome(c *web.Client, req web.Request) string {
	resp, err := c.Read(context.Background(), req, func(resp *web.Response) error {
		_, err := io.Copy(io.Discard, resp.Body)
		return err
	})
	if errors.Is(err, web.ErrPending) {
		return "pending"
	} else if final, ok := errors.AsType[*web.Error](err); ok {
		return final.Word
	} else if err != nil {
		return err.Error()
	}
	return fmt.Sprint(resp.Status)
}

func expect(t *testing.T, c *web.Client, url, want string) {
	t.Helper()
	if got := outcome(c, web.Request{URL: url}); got != want {
		t.Errorf("%s: got %s, want %s", url, got, want)
	}
}

// crawl requests so many pages of site.test as fetch would, and counts their outcomes.
func crawl(c *web.Client, pages int) map[string]int {
	var next atomic.Int64
	var mu sync.Mutex
	var workers sync.WaitGroup
	outcomes := map[string]int{}
	for range 12 {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(pages); i = next.Add(1) {
				got := outcome(c, web.Request{URL: fmt.Sprint("http://site.test/", i)})
				mu.Lock()
				outcomes[got]++
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	return outcomes
}

// pages answers robots.txt with those rules, and all else with answer, or 200 if that is nil.
func pages(rules string, answer http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			_, _ = io.WriteString(w, rules)
		} else if answer != nil {
			answer(w, r)
		}
	}
}

func taking(d time.Duration) http.HandlerFunc {
	return pages("", func(http.ResponseWriter, *http.Request) { time.Sleep(d) })
}
