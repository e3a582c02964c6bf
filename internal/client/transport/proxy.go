package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"pipecrawl/internal/base/cli"
)

// proxyRest is how long a dead proxy is set aside.
const proxyRest = time.Minute

// proxies are those of --proxy, taken in turn, or else the environment's.
type proxies struct {
	list        []*url.URL
	environment func(*url.URL) (*url.URL, error)

	mu   sync.Mutex
	next int
	dead map[*url.URL]time.Time
}

func newProxies(values []string) (*proxies, error) {
	lines, err := cli.Expand(values)
	if err != nil {
		return nil, fmt.Errorf("--proxy: %w", err)
	} else if len(lines) == 0 && len(values) > 0 {
		return nil, fmt.Errorf("--proxy: %s holds no proxy; write one URL a line", values[0][1:])
	}
	p := &proxies{dead: map[*url.URL]time.Time{}}
	for i, line := range lines {
		proxy, ok := parseProxy(line)
		if !ok { // its text may hold a password
			return nil, cli.Usagef("--proxy: proxy %d is not of the form http://, https:// or socks5://[user:password@]host:port", i+1)
		}
		p.list = append(p.list, proxy)
	}
	env, all := httpproxy.FromEnvironment(), cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	env.HTTPProxy, env.HTTPSProxy = cmp.Or(env.HTTPProxy, all), cmp.Or(env.HTTPSProxy, all)
	p.environment = env.ProxyFunc()
	return p, nil
}

func parseProxy(text string) (*url.URL, bool) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	return u, err == nil && u.Hostname() != "" && slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme)
}

// choose returns the proxy for a request, or nil for none. When all are dead they are all tried again.
func (p *proxies) choose(target *url.URL) (*url.URL, error) {
	if len(p.list) == 0 {
		return p.environment(target)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for range len(p.list) + 1 {
		p.next = (p.next + 1) % len(p.list)
		if p.alive(p.list[p.next]) {
			break
		}
	}
	return p.list[p.next], nil
}

func (p *proxies) alive(proxy *url.URL) bool { return time.Since(p.dead[proxy]) > proxyRest }

// setAside reports whether another proxy is left to try.
func (p *proxies) setAside(proxy *url.URL) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dead[proxy] = time.Now()
	return slices.ContainsFunc(p.list, p.alive)
}

type proxyKey struct{}

func chosenProxy(req *http.Request) (*url.URL, error) {
	proxy, _ := req.Context().Value(proxyKey{}).(*url.URL)
	return proxy, nil
}

// A proxyStatus is a proxy's own answer, in place of the host's.
type proxyStatus int

func (s proxyStatus) Error() string {
	return fmt.Sprintf("the proxy answered %d %s", int(s), http.StatusText(int(s)))
}

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
	if resp.StatusCode != http.StatusOK {
		return proxyStatus(resp.StatusCode)
	}
	return nil
}

// proxyRejects spots a proxy's answer to bad credentials. Tinyproxy's is a 401.
func proxyRejects(resp *http.Response) bool {
	return resp.StatusCode == http.StatusProxyAuthRequired ||
		resp.StatusCode == http.StatusUnauthorized && strings.Contains(resp.Header.Get("Www-Authenticate"), `realm="Tinyproxy"`)
}

// proxyAtFault tells a proxy that is dead or turns us away from one that cannot reach the host.
func proxyAtFault(err error) bool {
	var status proxyStatus
	var op *net.OpError
	switch {
	case errors.As(err, &status):
		return status/100 == 4
	case errors.As(err, &op) && strings.HasPrefix(op.Op, "socks"):
		return !strings.HasPrefix(op.Err.Error(), "unknown error") // so net/http words each of a proxy's replies
	}
	return errors.As(err, new(dialError)) || op != nil && op.Op == "proxyconnect"
}
