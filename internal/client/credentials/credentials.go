// Package credentials owns the User-Agent and the user's secrets, which go
// only to the sites that the user named.
package credentials

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/action"
)

const (
	defaultAgent   = "pipecrawl/" + cli.Version
	accept         = "text/html,application/xhtml+xml,*/*;q=0.8"
	acceptLanguage = "en-US,en;q=0.9" // some servers fail without one
)

// Options are the flags.
type Options struct {
	UserAgent, UserAgentFile string
	Sites, Headers           []string // as typed; each may be @FILE
	HeaderSites              []string
	FollowActions            bool
}

// Register defines the flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.StringVar(&o.UserAgent, "user-agent", "", "send `TEXT` as the User-Agent (default "+defaultAgent+")")
	flags.StringVar(&o.UserAgentFile, "user-agent-file", "", "give each host one User-Agent from the lines of `FILE`")
	flags.StringArrayVar(&o.Sites, "site", nil, "a site that is yours to crawl, which alone gets secrets: a `URL` or @FILE (repeatable; default: those of URLs without \"from\")")
	flags.StringArrayVar(&o.Headers, "header", nil, "send a `HEADER`, as 'Name: value' or @FILE, to the named sites (repeatable)")
	flags.StringArrayVar(&o.HeaderSites, "header-site", nil, "of the named sites, send secret headers only to that of `URL` (repeatable)")
	flags.BoolVar(&o.FollowActions, action.Flag, false, action.FlagHelp)
}

// Credentials are safe for concurrent use.
type Credentials struct {
	agents         []string
	public, secret http.Header
	headerSites    []string // the sites that get the secret ones; nil is all that are named
	hasCookies     bool
	fixed          bool // --site was given, so input names no more sites
	followActions  bool
	inURL          atomic.Bool // a URL that the user gave has a password or a token

	mu    sync.RWMutex
	named map[string]namedSite
}

type namedSite struct {
	plain bool   // it was named with http://
	basic string // an Authorization header
}

// Trust is what one request may carry.
type Trust struct {
	Named      bool // its site is one that the user named
	Downgraded bool // but only with https://, and this is http://
	SignedIn   bool // the user gave credentials for the site
	basic      string
	headers    bool // the secret ones are for its site
}

// Secrets reports whether the request carries the user's headers, password and cookies.
func (t Trust) Secrets() bool { return t.Named && !t.Downgraded }

// SignsIn reports whether the request carries credentials that the user gave.
func (t Trust) SignsIn() bool { return t.SignedIn && t.Secrets() }

// New checks the options and reads the files that they name.
func New(o Options, hasCookieFile bool) (c *Credentials, err error) {
	c = &Credentials{named: map[string]namedSite{}, hasCookies: hasCookieFile, followActions: o.FollowActions}
	for _, typed := range o.HeaderSites {
		site, _, err := weburl.Typed(typed)
		if err != nil {
			return nil, cli.Usagef("--header-site: %v", err)
		}
		c.headerSites = append(c.headerSites, weburl.Site(site))
	}
	if c.agents, err = readAgents(o); err != nil {
		return nil, err
	}
	if err = c.readHeaders(o.Headers); err != nil {
		return nil, err
	}
	return c, c.readSites(o.Sites)
}

func readAgents(o Options) (agents []string, err error) {
	switch {
	case o.UserAgent != "" && o.UserAgentFile != "":
		return nil, cli.Usagef("give --user-agent or --user-agent-file, not both")
	case o.UserAgent != "":
		agents = []string{o.UserAgent}
	case o.UserAgentFile == "":
		agents = []string{defaultAgent}
	default:
		if agents, err = record.ReadLines(o.UserAgentFile); err != nil {
			return nil, fmt.Errorf("--user-agent-file: %w", err)
		} else if len(agents) == 0 {
			return nil, fmt.Errorf("--user-agent-file: %s holds no user agent; write one a line", o.UserAgentFile)
		}
	}
	for _, agent := range agents {
		if !httpguts.ValidHeaderFieldValue(agent) {
			return nil, cli.Usagef("the user agent %q holds a control character", agent)
		}
	}
	return agents, nil
}

func (c *Credentials) readHeaders(values []string) error {
	lines, err := cli.Expand(values)
	if err != nil {
		return fmt.Errorf("--header: %w", err)
	}
	c.public, c.secret = http.Header{}, http.Header{}
	for i, line := range lines {
		name, value, found := splitHeader(line)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return cli.Usagef("--header: header %d is not of the form 'Name: value'", i+1) // its text is a secret
		}
		if IsSecret(line) {
			c.secret.Add(name, value)
		} else {
			c.public.Add(name, value)
		}
	}
	return nil
}

func splitHeader(line string) (name, value string, found bool) {
	name, value, found = strings.Cut(line, ":")
	return http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value), found
}

// IsSecret reports whether a line of --header may give access to something.
func IsSecret(line string) bool {
	switch name, _, _ := splitHeader(line); name {
	case "User-Agent", "Referer", "From", "Host", "Cache-Control", "Dnt":
		return false
	default:
		return !strings.HasPrefix(name, "Accept")
	}
}

// IsSignIn reports whether a line of --header surely does.
func IsSignIn(line string) bool {
	name, _, _ := splitHeader(line)
	return name == "Authorization" || name == "Cookie"
}

// Given reports whether the user gave credentials for any site.
func (c *Credentials) Given() bool { return c.hasCookies || len(c.secret) > 0 || c.inURL.Load() }

// Avoids reports whether a canonical URL that the user did not name must not be requested, since it may change something.
func (c *Credentials) Avoids(url string) bool {
	return c.Given() && !c.followActions && action.InURL(url)
}

func (c *Credentials) readSites(values []string) error {
	lines, err := cli.Expand(values)
	if err != nil {
		return fmt.Errorf("--site: %w", err)
	}
	for _, line := range lines {
		site, user, err := weburl.Typed(line)
		if err != nil {
			return cli.Usagef("--site: %v", err)
		}
		c.name(site, user)
	}
	c.fixed = len(values) > 0
	return nil
}

// Note names a site of the input, unless --site was given. It remembers
// the site only if there is a secret to give it: input may name millions.
func (c *Credentials) Note(site string, user *url.Userinfo) {
	hasSecret := user != nil || c.hasCookies || len(c.public)+len(c.secret) > 0 || weburl.HasSecret(site)
	if !c.fixed && hasSecret || user != nil && c.Trust(site).Named {
		c.name(site, user)
	}
}

func (c *Credentials) name(site string, user *url.Userinfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	named := c.named[weburl.Site(site)]
	if user != nil || weburl.HasSecret(site) {
		c.inURL.Store(true)
	}
	named.plain = named.plain || strings.HasPrefix(site, "http:")
	if user != nil {
		password, _ := user.Password()
		named.basic = "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
	}
	c.named[strings.Clone(weburl.Site(site))] = named
}

// Trust returns what a request for a canonical URL may carry.
func (c *Credentials) Trust(url string) Trust {
	c.mu.RLock()
	defer c.mu.RUnlock()
	named, ok := c.named[weburl.Site(url)]
	downgraded := ok && !named.plain && strings.HasPrefix(url, "http:")
	headers := len(c.secret) > 0 && (c.headerSites == nil || slices.Contains(c.headerSites, weburl.Site(url)))
	return Trust{Named: ok, Downgraded: downgraded, SignedIn: ok && (c.hasCookies || headers || named.basic != ""), basic: named.basic, headers: headers}
}

// Header returns a request's header: the given one, with the User-Agent and the secrets that it may carry.
func (c *Credentials) Header(url string, t Trust, given http.Header) http.Header {
	h := http.Header{"Accept": {accept}, "Accept-Language": {acceptLanguage}}
	for name, values := range given {
		h[http.CanonicalHeaderKey(name)] = values
	}
	h["User-Agent"] = []string{c.agent(url)}
	delete(h, "Accept-Encoding") // the transport knows what it can decode
	if t.Secrets() {
		if t.basic != "" {
			h["Authorization"] = []string{t.basic}
		}
		maps.Copy(h, c.public)
		if t.headers {
			maps.Copy(h, c.secret)
		}
	}
	return h
}

// agent depends on the site alone, so a host sees one name in every run.
func (c *Credentials) agent(url string) string {
	return c.agents[crc32.ChecksumIEEE([]byte(weburl.Site(url)))%uint32(len(c.agents))]
}
