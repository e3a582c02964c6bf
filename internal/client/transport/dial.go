package transport

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"

	"pipecrawl/internal/base/weburl"
)

var errPrivate = errors.New("private address")

// A dialError is a failure to reach the first machine on the way, host or proxy.
type dialError struct{ error }

func (e dialError) Unwrap() error { return e.error }

// connect judges the very address that is dialled, so a name cannot change in between.
func (t *Transport) connect(ctx context.Context, address string, guarded bool) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, t.limits.Timeout)
	defer cancel()
	host, port, _ := net.SplitHostPort(address) // net/http has joined them
	if isLocalhost(host) {
		address = "localhost:" + port
	}
	conn, err := t.opts.Dial(ctx, address, func(addr netip.Addr) error {
		if !isPrivate(addr) {
			t.private.learn(host, false)
		} else if guarded {
			return errPrivate
		}
		return nil
	})
	if err != nil {
		return nil, dialError{err}
	}
	return conn, nil
}

func dial(ctx context.Context, address string, admit func(netip.Addr) error) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, _ := netip.ParseAddrPort(address) // the zero address counts as private
		return admit(to.Addr())
	}}
	return dialer.DialContext(ctx, "tcp", address)
}

// isLocalhost is true of the names that RFC 6761 keeps for loopback, which resolvers may not know.
func isLocalhost(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost")
}

// PlainlyPrivate reports whether a host is private without a look-up.
func PlainlyPrivate(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && isPrivate(addr) || isLocalhost(host)
}

var (
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	carrierNAT  = netip.MustParsePrefix("100.64.0.0/10")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
)

func isPrivate(addr netip.Addr) bool {
	addr = addr.Unmap()
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() || thisNetwork.Contains(addr) || carrierNAT.Contains(addr)
}

// onPrivateSite reports whether the page at from may lead to private addresses.
// What is not a web page, such as a sitemap file, is the user's own.
func (t *Transport) onPrivateSite(ctx context.Context, from string) bool {
	page, err := weburl.Parse(from)
	if err != nil {
		return !strings.HasPrefix(strings.ToLower(from), "http")
	}
	host := weburl.Hostname(page)
	if private, known := t.private.get(host); known || PlainlyPrivate(host) {
		return private || !known
	}
	ctx, cancel := context.WithTimeout(ctx, t.limits.Timeout)
	defer cancel()
	addrs, err := t.opts.Resolver.LookupNetIP(ctx, "ip", host)
	private := len(addrs) > 0 && !slices.ContainsFunc(addrs, func(a netip.Addr) bool { return !isPrivate(a) })
	if dns, _ := errors.AsType[*net.DNSError](err); err == nil || dns != nil && dns.IsNotFound {
		t.private.learn(host, private)
	}
	return private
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
