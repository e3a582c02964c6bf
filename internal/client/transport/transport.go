// Package transport owns one round trip: the connection, the proxy, TLS, the
// body's codings, and the name of whatever went wrong. A folder, a preview or an archive
// may answer in place of a host, and here an archive is written. It knows
// nothing of robots.txt, pace or retries.
package transport

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/singleflight"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/folder"
	"pipecrawl/internal/client/warc"
)

const (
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

	Root, RootURL     string
	Fallback, Preview string
	Replay, WARC      string
	// HeadersOnly keeps the archive from downloading bodies that nobody reads.
	HeadersOnly bool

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
	flags.StringVar(&o.Root, "root", "", "take the site's files from the folder `DIR`, as a static host would serve them")
	flags.StringVar(&o.Fallback, "fallback", "", "with --root: answer a path that has no file with the folder's `FILE`, and status 200")
	flags.StringVar(&o.Preview, "preview", "", weburl.PreviewHelp)
	flags.StringVar(&o.RootURL, "root-url", "", "the `URL` at which the --root folder or the --preview is published (default: the root of the first URL's site)")
	flags.StringVar(&o.Replay, "replay", "", "use no network, but the answers at `PATH`: a WARC file, a directory of them, or a crawl directory")
	flags.StringVar(&o.WARC, "warc", "", "append each request and its answer to the WARC `FILE`, or to files in a directory")
}

// Limits bound a request's time, and size the pools of connections.
type Limits struct {
	Timeout              time.Duration
	PerHost, Concurrency int
	State                string // where a replay keeps its table, if anywhere
}

// A Transport is safe for concurrent use.
type Transport struct {
	opts    Options
	limits  Limits
	roots   *x509.CertPool // nil for the system's
	proxies *proxies
	private privateHosts
	usual   *pools

	mu             sync.Mutex
	odd            map[string]*pools // by origin
	issuers        map[string]issuerAnswer
	issuerRequests singleflight.Group

	folder    *folder.Folder
	preview   weburl.Preview
	placeOnce sync.Once
	replay    *warc.Replay
	archive   *warc.Writer
}

// New checks the options and reads the files that they name.
func New(o Options, limits Limits) (t *Transport, err error) {
	if o.Resolver == nil {
		o.Resolver = net.DefaultResolver
	}
	if o.Dial == nil {
		o.Dial = dial
	}
	t = &Transport{opts: o, limits: limits, odd: map[string]*pools{}, issuers: map[string]issuerAnswer{}}
	if t.proxies, err = newProxies(o.Proxies); err != nil {
		return nil, err
	}
	if o.CACert != "" {
		if t.roots, err = readRoots(o.CACert); err != nil {
			return nil, fmt.Errorf("--cacert: %w", err)
		}
	}
	t.usual = t.newPools("", needs{})
	return t, t.openSources()
}

// Close closes the idle connections and the archive.
func (t *Transport) Close() error {
	t.closeIdle()
	if t.replay != nil {
		t.replay.Close()
	}
	if t.archive != nil {
		return t.archive.Close()
	}
	return nil
}

// ConnectionsAllowed is how many requests at once fit `ulimit -n`.
func ConnectionsAllowed() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		limit.Cur = 256
	}
	return max(1, (int(min(limit.Cur, 1<<20))-filesReserved)/filesPerRequest)
}
