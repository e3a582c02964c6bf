// Package transport owns one round trip: the connection, the proxy, TLS, the
// body's codings, and the name of whatever went wrong. It knows nothing of
// robots.txt, pace or retries.
package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

const (
	maxHeaderBytes = 256 << 10 // as in Chromium

	// Descriptors: what a process needs anyway, and for each request its socket,
	// two for the resolver or one for a large body, and an idle connection.
	filesReserved   = 24
	filesPerRequest = 5
)

// Options are the transport's flags.
type Options struct {
	Proxies      []string // as typed; each may be @FILE
	CACert       string
	Insecure     bool
	AllowPrivate bool

	// Resolver and Dial, if set, stand in for the network's. Dial resolves
	// the name itself, and asks admit before it connects to an IP address.
	Resolver interface {
		LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	}
	Dial func(ctx context.Context, address string, admit func(netip.Addr) error) (net.Conn, error)
}

// Register defines the flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.Proxies, "proxy", nil, "go through the http, https or socks5 proxy at `URL`, or those in @FILE (repeatable)")
	flags.StringVar(&o.CACert, "cacert", "", "also trust the certificates in the PEM `FILE`")
	flags.BoolVar(&o.Insecure, "insecure", false, "accept any certificate")
	flags.BoolVar(&o.AllowPrivate, "allow-private", false, "let links on public sites lead to private addresses")
}

// Limits bound a request's time, and size the pools of connections.
type Limits struct {
	Timeout              time.Duration
	PerHost, Concurrency int
}

// A Transport is safe for concurrent use. It has two pools of connections, so that
// one opened to a private address is never lent to a request that may not go there.
type Transport struct {
	opts          Options
	limits        Limits
	open, guarded *http.Transport
	proxies       *proxies
	private       privateHosts
}

// New checks the options and reads the files that they name.
func New(o Options, limits Limits) (t *Transport, err error) {
	if o.Resolver == nil {
		o.Resolver = net.DefaultResolver
	}
	if o.Dial == nil {
		o.Dial = dial
	}
	t = &Transport{opts: o, limits: limits}
	if t.proxies, err = newProxies(o.Proxies); err != nil {
		return nil, err
	}
	config := &tls.Config{InsecureSkipVerify: o.Insecure, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if o.CACert != "" {
		if config.RootCAs, err = readRoots(o.CACert); err != nil {
			return nil, fmt.Errorf("--cacert: %w", err)
		}
	}
	t.open, t.guarded = t.pool(config.Clone(), false), t.pool(config, true)
	return t, nil
}

func (t *Transport) pool(config *tls.Config, guarded bool) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return t.connect(ctx, address, guarded)
		},
		Proxy:                  chosenProxy,
		OnProxyConnectResponse: checkTunnel,
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    t.limits.Timeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true, // body.go knows more codings
		MaxIdleConns:           min(ConnectionsAllowed(), max(512, 2*t.limits.Concurrency)),
		MaxIdleConnsPerHost:    t.limits.PerHost,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
		ReadBufferSize:         16 << 10,
		HTTP2: &http.HTTP2Config{
			MaxReceiveBufferPerStream: 512 << 10,
			SendPingTimeout:           t.limits.Timeout / 2, // or a dead connection would fail every retry
			PingTimeout:               t.limits.Timeout / 2,
		},
	}
}

// Close closes the idle connections.
func (t *Transport) Close() error {
	t.closeIdle()
	return nil
}

func (t *Transport) closeIdle() {
	t.open.CloseIdleConnections()
	t.guarded.CloseIdleConnections()
}

func readRoots(path string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no certificate in PEM format", path)
	}
	return roots, nil
}

// ConnectionsAllowed is how many requests at once fit `ulimit -n`.
func ConnectionsAllowed() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		limit.Cur = 256
	}
	return max(1, (int(min(limit.Cur, 1<<20))-filesReserved)/filesPerRequest)
}
