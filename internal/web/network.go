package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"
)

const (
	maxHeaderBytes = 256 << 10 // as in Chromium

	// Descriptors: what a process needs anyway, and for each request its socket,
	// two for the resolver or one for a large body, and an idle connection.
	filesReserved   = 24
	filesPerRequest = 5
)

// A network is the way to hosts. It has two pools of connections, so that one
// opened to a private address is never lent to a request that may not go there.
type network struct {
	resolver Resolver
	dial     func(ctx context.Context, network, address string) (net.Conn, error)
	timeout  time.Duration

	open, guarded *http.Transport
	proxies       *proxies
	private       privateHosts
}

func newNetwork(o Options) (n *network, err error) {
	n = &network{resolver: o.Resolver, dial: o.Dial, timeout: o.Timeout}
	if n.resolver == nil {
		n.resolver = net.DefaultResolver
	}
	if n.dial == nil {
		n.dial = new(net.Dialer).DialContext
	}
	if n.proxies, err = newProxies(o.Proxies); err != nil {
		return nil, err
	}
	config := &tls.Config{InsecureSkipVerify: o.Insecure, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if o.CACert != "" {
		if config.RootCAs, err = readRoots(o.CACert); err != nil {
			return nil, fmt.Errorf("--cacert: %w", err)
		}
	}
	n.open, n.guarded = n.transport(o, config.Clone(), false), n.transport(o, config, true)
	return n, nil
}

func (n *network) transport(o Options, config *tls.Config, guarded bool) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return n.connect(ctx, address, guarded)
		},
		Proxy:                  chosenProxy,
		OnProxyConnectResponse: checkTunnel,
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    o.Timeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true, // body.go knows more codings
		MaxIdleConns:           min(connectionsAllowed(), max(512, 2*o.Concurrency)),
		MaxIdleConnsPerHost:    o.PerHost,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
		ReadBufferSize:         16 << 10,
		HTTP2: &http.HTTP2Config{
			MaxReceiveBufferPerStream: 512 << 10,
			SendPingTimeout:           o.Timeout / 2, // or a dead connection would fail every retry
			PingTimeout:               o.Timeout / 2,
		},
	}
}

func (n *network) closeIdle() {
	n.open.CloseIdleConnections()
	n.guarded.CloseIdleConnections()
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

// connectionsAllowed is how many requests at once fit `ulimit -n`.
func connectionsAllowed() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		limit.Cur = 256
	}
	return max(1, (int(min(limit.Cur, 1<<20))-filesReserved)/filesPerRequest)
}
