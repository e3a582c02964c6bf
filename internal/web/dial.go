package web

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"pipecrawl/internal/weburl"
)

// fallbackDelay is how long one address may stay silent before the next is tried too (RFC 8305).
const fallbackDelay = 250 * time.Millisecond

var errPrivate = errors.New("private address")

// A dialError is a failure to reach the first machine on the way, host or proxy.
type dialError struct{ cause error }

func (e dialError) Error() string { return e.cause.Error() }
func (e dialError) Unwrap() error { return e.cause }

// connect dials the very addresses that it has judged, so a name cannot change in between.
func (n *network) connect(ctx context.Context, address string, guarded bool) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, n.timeout)
	defer cancel()
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, dialError{err}
	}
	addrs, err := n.lookup(ctx, host)
	if err != nil {
		return nil, dialError{err}
	}
	if guarded {
		if addrs = slices.DeleteFunc(slices.Clone(addrs), isPrivate); len(addrs) == 0 {
			return nil, errPrivate
		}
	}
	conn, err := n.race(ctx, addrs, port)
	if err != nil {
		return nil, dialError{err}
	}
	return conn, nil
}

func (n *network) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if addrs := literal(host); addrs != nil {
		return addrs, nil
	}
	addrs, err := n.resolver.LookupNetIP(ctx, "ip", host)
	if err == nil && len(addrs) == 0 {
		err = &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	if err == nil {
		n.private.learn(host, allPrivate(addrs))
	}
	return addrs, err
}

// literal returns the addresses of a host that needs no resolver, else nil.
func literal(host string) []netip.Addr {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}
	}
	if strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost") { // RFC 6761
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	return nil
}

// race returns the first connection that opens, or the first address's error.
func (n *network) race(ctx context.Context, addrs []netip.Addr, port string) (net.Conn, error) {
	first := net.JoinHostPort(addrs[0].Unmap().String(), port)
	if len(addrs) == 1 {
		return n.dial(ctx, "tcp", first)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var fallback net.Conn
	failed, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		select {
		case <-ctx.Done():
			return
		case <-failed:
		case <-time.After(fallbackDelay):
		}
		if conn, err := n.race(ctx, addrs[1:], port); err == nil {
			fallback = conn
			cancel()
		}
	}()
	conn, err := n.dial(ctx, "tcp", first)
	if close(failed); err == nil {
		cancel()
	}
	switch <-done; {
	case fallback == nil:
		return conn, err
	case err == nil:
		_ = conn.Close() // never used
	}
	return fallback, nil
}

var (
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	carrierNAT  = netip.MustParsePrefix("100.64.0.0/10")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
)

func isPrivate(addr netip.Addr) bool {
	if addr = addr.Unmap(); nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() || thisNetwork.Contains(addr) || carrierNAT.Contains(addr)
}

func allPrivate(addrs []netip.Addr) bool {
	return len(addrs) > 0 && !slices.ContainsFunc(addrs, func(a netip.Addr) bool { return !isPrivate(a) })
}

// onPrivateSite reports whether the page at from may lead to private addresses.
// What is not a web page, such as a sitemap file, is the user's own.
func (n *network) onPrivateSite(ctx context.Context, from string) bool {
	page, err := weburl.Parse(from)
	if err != nil {
		return !strings.HasPrefix(strings.ToLower(from), "http")
	}
	host := weburl.Hostname(page)
	if private, known := n.private.get(host); known {
		return private
	}
	ctx, cancel := context.WithTimeout(ctx, n.timeout)
	defer cancel()
	addrs, err := n.lookup(ctx, host)
	if dns := (*net.DNSError)(nil); errors.As(err, &dns) && dns.IsNotFound {
		n.private.learn(host, false)
	}
	return allPrivate(addrs)
}

// privateHosts remembers which names are private. One that was ever public
// stays so: else its owner could point it inward and be trusted for that.
type privateHosts struct {
	mu    sync.Mutex
	known map[string]bool
}

const maxKnownHosts = 50_000

func (p *privateHosts) get(host string) (private, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	private, known = p.known[host]
	return private, known
}

func (p *privateHosts) learn(host string, private bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.known == nil || len(p.known) >= maxKnownHosts {
		p.known = map[string]bool{}
	}
	was, known := p.known[host]
	p.known[strings.Clone(host)] = private && (was || !known)
}
