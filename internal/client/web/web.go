// Package web owns the one polite client, which makes every request of every
// tool: it obeys robots.txt and each host's pace, retries, and checks a host's
// health. Packages transport, credentials and cookies do the rest.
//
// A request that gets no answer ends in one of three ways. An *Error is final
// and belongs in the URL's record. An error that is ErrPending means "not now":
// the URL must get no record. Any other error is the machine's, and ends the tool.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/cookies"
	"pipecrawl/internal/client/credentials"
	"pipecrawl/internal/client/hoststate"
	"pipecrawl/internal/client/pace"
	"pipecrawl/internal/client/transport"
	"pipecrawl/internal/page/verdict"
)

// MaxRedirects is the longest chain that is followed, as in browsers.
const MaxRedirects = verdict.MostHops

// A Client is safe for concurrent use.
type Client struct {
	opts        Options
	store       *hoststate.Store // nil without --state
	pacer       *pace.Pacer
	credentials *credentials.Credentials
	jars        *cookies.Jars
	transport   *transport.Transport
	sites       siteTable
	network     network
	forbidden   []*regexp.Regexp
}

// A Request is what to ask for.
type Request struct {
	Method string // GET if empty
	URL    string
	From   string // the page that named URL, for the rule on private addresses; empty if the user did

	// Header goes to any host. The client sets User-Agent and Accept-Encoding
	// itself, and adds the jar's cookies to those of other names in Cookie.
	Header http.Header
	Body   []byte
	// Cookies, if set, holds those that the answer sets, which then last only if the caller keeps them.
	Cookies *cookies.Visit

	// Once takes a failure as final, without retries. A refusal is still retried.
	Once bool
	// Later is for a caller who asks again later: it gets a failure after one attempt, unless the whole host pauses.
	Later bool
	// Tried is how many attempts such a caller has had.
	Tried int
	// Optional makes one attempt whatever happens, waits only briefly for the pace, and is never pending because of its host.
	Optional bool
	// Judges is for a caller who tells the host's Health itself which answers are suspect, and asks for controls.
	Judges bool
	// OnStart, if set, is called when the pace lets an attempt start.
	OnStart func()
	// OnWait, if set, is called with true before each wait for robots.txt, the
	// pace or a retry, and with false after it.
	OnWait func(waiting bool)
}

// A Response is a host's answer.
type Response struct {
	URL      string // in canonical form
	Status   int
	Header   http.Header // without Content-Encoding
	Location string      // of a redirect: canonical, or empty if it names no web URL
	Length   int64       // of the body as sent, -1 if unknown
	Body     io.ReadCloser

	Started   time.Time // when the last attempt began
	NewCookie bool      // the answer changed what the jar will send
}

// ReadStart returns as much of the body's start as comes within a time. However that ends, the request has not failed.
func (r *Response) ReadStart(size int64, wait time.Duration) []byte {
	return r.Body.(*transport.Body).ReadStart(size, wait)
}

// New checks the options, reads the files that they name, and opens the state.
func New(o Options) (*Client, error) {
	if o.Timeout == 0 {
		return nil, cli.Usagef("--timeout must be more than 0")
	}
	o.Concurrency = min(o.Concurrency, transport.ConnectionsAllowed())
	c := &Client{opts: o}
	c.pacer = &pace.Pacer{
		PerHost: o.PerHost, Delay: o.Delay, MaxWait: o.MaxWait, Deadline: o.Deadline,
		Slots: make(chan struct{}, o.Concurrency), Now: time.Now,
	}
	if o.Announce != nil {
		c.pacer.OnPause = func(w pace.Wait) { o.Announce("%v; waiting", w) }
	}
	var err error
	if c.forbidden, err = compileForbidden(o.Forbid); err != nil {
		return nil, err
	}
	if c.credentials, err = credentials.New(o.Credentials, o.Cookies.File != ""); err != nil {
		return nil, err
	}
	if c.transport, err = transport.New(o.Transport, transport.Limits{Timeout: o.Timeout, PerHost: o.PerHost, Concurrency: o.Concurrency, State: o.State}); err != nil {
		return nil, err
	}
	if o.State != "" {
		if c.store, err = hoststate.Open(o.State); err != nil {
			return nil, fmt.Errorf("--state: %w", err)
		}
		c.pacer.Store = c.store
	}
	c.jars, err = cookies.New(o.Cookies, c.store)
	return c, err
}

// Options returns the options in force. Concurrency may be less than was asked for, to fit `ulimit -n`.
func (c *Client) Options() Options { return c.opts }

// Close saves what is not yet saved of the state.
func (c *Client) Close() error {
	err := errors.Join(c.transport.Close(), c.saveSites(), c.saveNetwork())
	if c.store != nil {
		err = errors.Join(err, c.store.Close())
	}
	return err
}

// Do makes one request and follows no redirect. The caller closes the Body,
// which is decompressed and of any length. While that is read the host is free
// for other requests, and only time spent inside Read counts against --timeout,
// to which each 64 KiB add a second. An error from Read is an *Error.
func (c *Client) Do(ctx context.Context, req Request) (*Response, error) {
	resp, err := c.Read(ctx, req, nil)
	if err != nil {
		return nil, err
	}
	return resp, nil
}

// Read is Do for a caller that takes the body at once. It calls read for each
// attempt that is answered, within --timeout, and retries a body that is cut
// short. Beside an *Error it returns the last attempt's response, if that had one.
func (c *Client) Read(ctx context.Context, req Request, read func(*Response) error) (*Response, error) {
	x, err := c.begin(req)
	if err != nil {
		return nil, err
	}
	defer x.end()
	x.read = read
	if err := x.obeyRobots(ctx); err != nil {
		return nil, x.pending(err)
	}
	resp, err := x.attemptAll(ctx)
	return resp, x.pending(err)
}

// Follow is Do for a GET that goes on through redirects. The response's URL is where they ended.
func (c *Client) Follow(ctx context.Context, req Request) (*Response, error) {
	if req.Cookies == nil && req.From != "" {
		req.Cookies = new(cookies.Visit)
	}
	for range MaxRedirects + 1 {
		resp, err := c.Do(ctx, req)
		if err != nil || resp.Location == "" {
			return resp, err
		}
		_ = resp.Body.Close() // only read from
		if resp.Location == resp.URL && !resp.NewCookie {
			break
		}
		req.URL, req.From = resp.Location, resp.URL
	}
	return nil, &Error{Word: record.ErrorRedirectLoop, Detail: "the redirects do not end"}
}

// Sitemaps returns the Sitemap lines, as written, of the robots.txt that applies to req.URL.
func (c *Client) Sitemaps(ctx context.Context, req Request) ([]string, error) {
	x, err := c.begin(req)
	if err != nil {
		return nil, err
	}
	defer x.end()
	rules, err := x.rules(ctx)
	if err != nil {
		return nil, x.pending(err)
	}
	return rules.Sitemaps, nil
}

// Jar returns the cookies of a canonical URL, with those of a visit on top.
func (c *Client) Jar(url string, visit *cookies.Visit) *cookies.Jar {
	return c.jars.For(url, c.credentials.Trust(url), visit)
}

// Queued returns how long the requests to a canonical URL's host have waited for --concurrency.
func (c *Client) Queued(url string) time.Duration {
	c.sites.Lock()
	defer c.sites.Unlock()
	if s := c.sites.all[weburl.Site(url)]; s != nil {
		return s.pace.Queued()
	}
	return 0
}

// SignsIn reports whether requests for a canonical URL carry credentials that the user gave.
func (c *Client) SignsIn(url string) bool { return c.credentials.Trust(url).SignsIn() }

// HasCredentials reports whether the user gave some for any site.
func (c *Client) HasCredentials() bool { return c.credentials.Given() }

// Avoids reports whether a canonical URL looks like an action, and is requested only if the user names it.
func (c *Client) Avoids(url string) bool { return c.credentials.Avoids(url) }

// CheckCookies refuses a --cookies file that cannot sign in anywhere, unless sites may have renewed its cookies.
func (c *Client) CheckCookies() error {
	if c.Options().State != "" {
		return nil
	}
	return c.jars.CheckFile(nil, false)
}

// Note must see each record of a tool's input before its URL is requested.
// Unless --site was given, a record without "from" names its site; credentials
// that stood in its URL then go to that site.
func (c *Client) Note(rec *record.Record) {
	if rec.From == "" {
		c.credentials.Note(rec.URL, rec.User)
	}
}
