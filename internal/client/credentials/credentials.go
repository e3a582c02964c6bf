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
	"strings"
	"sync"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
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
}

// Register defines the flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.StringVar(&o.UserAgent, "user-agent", "", "send `TEXT` as the User-Agent (default "+defaultAgent+")")
	flags.StringVar(&o.UserAgentFile, "user-agent-file", "", "give each host one User-Agent from the lines of `FILE`")
	flags.StringArrayVar(&o.Sites, "site", nil, "a site that is yours to crawl, which alone gets secrets: a `URL` or @FILE (repeatable; default: those of URLs without \"from\")")
	flags.StringArrayVar(&o.Headers, "header", nil, "send a `HEADER`, as 'Name: value' or @FILE, to the named sites (repeatable)")
}

// Credentials are safe for concurrent use.
type Credentials struct {
	agents  []string
	header  http.Header
	signsIn bool // the headers or cookies may be a sign-in
	fixed   bool // --site was given, so input names no more sites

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
}

// Secrets reports whether the request carries the user's headers, password and cookies.
func (t Trust) Secrets() bool { return t.Named && !t.Downgraded }

// SignsIn reports whether the request carries credentials that the user gave.
func (t Trust) SignsIn() bool { return t.SignedIn && t.Secrets() }

// New checks the options and reads the files that they name.
func New(o Options, hasCookieFile bool) (c *Credentials, err error) {
	c = &Credentials{named: map[string]namedSite{}, signsIn: hasCookieFile}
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
	c.header = http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return cli.Usagef("--header: header %d is not of the form 'Name: value'", i+1) // its text is a secret
		}
		c.header.Add(name, value)
		c.signsIn = c.signsIn || !neverSignsIn(name)
	}
	return nil
}

func neverSignsIn(header string) bool {
	switch header {
	case "User-Agent", "Referer", "From", "Host", "Cache-Control", "Dnt":
		return true
	}
	return strings.HasPrefix(header, "Accept")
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
	if user != nil && (!c.fixed || c.Trust(site).Named) || !c.fixed && (c.signsIn || len(c.header) > 0) {
		c.name(site, user)
	}
}

func (c *Credentials) name(site string, user *url.Userinfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	named := c.named[weburl.Site(site)]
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
	return Trust{Named: ok, Downgraded: downgraded, SignedIn: ok && (c.signsIn || named.basic != ""), basic: named.basic}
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
		maps.Copy(h, c.header)
	}
	return h
}

// agent depends on the site alone, so a host sees one name in every run.
func (c *Credentials) agent(url string) string {
	return c.agents[crc32.ChecksumIEEE([]byte(weburl.Site(url)))%uint32(len(c.agents))]
}
