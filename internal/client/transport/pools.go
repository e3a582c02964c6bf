package transport

import (
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"time"

	"pipecrawl/internal/base/weburl"
)

const (
	maxHeaderBytes = 256 << 10 // as in Chromium
	maxOddHosts    = 256
)

// pools are two sets of connections, so that one opened to a private address
// is never lent to a request that may not go there.
type pools struct {
	open, guarded *http.Transport
	needs
}

// needs are what a few hosts require beyond the usual. Each such host has pools of its own.
type needs struct {
	http1         bool
	intermediates []*x509.Certificate // that the host fails to send
}

func (t *Transport) newPools(hostname string, n needs) *pools {
	return &pools{t.newPool(hostname, n, false), t.newPool(hostname, n, true), n}
}

func (t *Transport) newPool(hostname string, n needs, guarded bool) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return t.connect(ctx, address, guarded)
		},
		Proxy:                  chosenProxy,
		OnProxyConnectResponse: checkTunnel,
		TLSClientConfig:        t.tlsConfig(hostname, n.intermediates),
		TLSHandshakeTimeout:    t.limits.Timeout,
		ForceAttemptHTTP2:      !n.http1,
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

func (p *pools) closeIdle() {
	p.open.CloseIdleConnections()
	p.guarded.CloseIdleConnections()
}

func (t *Transport) poolsOf(origin string) *pools {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.odd[origin]; p != nil {
		return p
	}
	return t.usual
}

// learn gives an origin pools that meet its needs, unless another request has replaced those that failed.
func (t *Transport) learn(origin string, failed *pools, n needs) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.odd[origin]; p != nil && p != failed {
		return
	}
	for other, p := range t.odd {
		if len(t.odd) >= maxOddHosts || other == origin {
			p.closeIdle()
			delete(t.odd, other)
		}
	}
	t.odd[origin] = t.newPools(weburl.Hostname(origin+"/"), n)
}

func (t *Transport) closeIdle() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.usual.closeIdle()
	for _, p := range t.odd {
		p.closeIdle()
	}
}
