package testsite

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"testing"
)

// Pipes serves a site without a socket, so that it runs on the fake clock of testing/synctest.
type Pipes struct {
	conns  chan net.Conn
	closed chan struct{}
}

// ServePipes starts a server that lasts as long as the test.
func ServePipes(t testing.TB, site http.Handler) *Pipes {
	p := &Pipes{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{ErrorLog: log.New(io.Discard, "", 0), Handler: site}
	go func() { _ = server.Serve(listener{p}) }()
	t.Cleanup(func() { _ = server.Close() })
	return p
}

// Dial connects to the site, whatever the address.
func (p *Pipes) Dial(context.Context, string, func(netip.Addr) error) (net.Conn, error) {
	ours, theirs := net.Pipe()
	select {
	case p.conns <- theirs:
		return ours, nil
	case <-p.closed:
		return nil, syscall.ECONNREFUSED
	}
}

type listener struct{ *Pipes }

func (l listener) Addr() net.Addr { return &net.TCPAddr{} }
func (l listener) Close() error   { close(l.closed); return nil }

func (l listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}
