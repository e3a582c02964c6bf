package web

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

const defaultAgent = "pipecrawl/" + cli.Version

// An identity is who the client says it is, and to whom it proves that.
type identity struct {
	agents  []string
	header  http.Header
	cookies cookieFile
	signsIn bool // the headers or cookies may be a sign-in
	fixed   bool // --site was given, so input names no more sites

	mu    sync.RWMutex
	named map[string]namedSite
}

type namedSite struct {
	plain bool   // it was named with http://
	basic string // an Authorization header
}

// trust is what one request may carry.
type trust struct {
	named      bool // its site is one that the user named
	downgraded bool // but only with https://, and this is http://
	basic      string
}

func (t trust) secrets() bool { return t.named && !t.downgraded }

func newIdentity(o Options) (id *identity, err error) {
	id = &identity{named: map[string]namedSite{}}
	if id.agents, err = readAgents(o); err != nil {
		return nil, err
	}
	if err = id.readHeaders(o.Headers); err != nil {
		return nil, err
	}
	if o.Cookies != "" {
		if id.cookies, err = readCookieFile(o.Cookies); err != nil {
			return nil, fmt.Errorf("--cookies: %w", err)
		}
		id.signsIn = true
	}
	return id, id.readSites(o.Sites)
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

func (id *identity) readHeaders(values []string) error {
	lines, err := cli.Expand(values)
	if err != nil {
		return fmt.Errorf("--header: %w", err)
	}
	id.header = http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return cli.Usagef("--header: header %d is not of the form 'Name: value'", i+1) // its text is a secret
		}
		id.header.Add(name, value)
		id.signsIn = id.signsIn || !everyday(name)
	}
	return nil
}

func everyday(header string) bool {
	switch header {
	case "User-Agent", "Referer", "From", "Host", "Cache-Control", "Dnt":
		return true
	}
	return strings.HasPrefix(header, "Accept")
}

func (id *identity) readSites(values []string) error {
	lines, err := cli.Expand(values)
	if err != nil {
		return fmt.Errorf("--site: %w", err)
	}
	for _, line := range lines {
		site, user, err := weburl.Typed(line)
		if err != nil {
			return cli.Usagef("--site: %v", err)
		}
		id.name(site, user)
	}
	id.fixed = len(values) > 0
	return nil
}

// note remembers a site only if there is a secret to give it: input may name millions.
func (id *identity) note(site string, user *url.Userinfo) {
	if user != nil && (!id.fixed || id.trust(site).named) || !id.fixed && (id.signsIn || len(id.header) > 0) {
		id.name(site, user)
	}
}

func (id *identity) name(site string, user *url.Userinfo) {
	id.mu.Lock()
	defer id.mu.Unlock()
	named := id.named[weburl.Site(site)]
	named.plain = named.plain || strings.HasPrefix(site, "http:")
	if user != nil {
		password, _ := user.Password()
		named.basic = "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
	}
	id.named[strings.Clone(weburl.Site(site))] = named
}

func (id *identity) trust(url string) trust {
	id.mu.RLock()
	defer id.mu.RUnlock()
	named, ok := id.named[weburl.Site(url)]
	return trust{named: ok, downgraded: ok && !named.plain && strings.HasPrefix(url, "http:"), basic: named.basic}
}

// agent depends on the site alone, so a host sees one name in every run.
func (id *identity) agent(site string) string {
	return id.agents[crc32.ChecksumIEEE([]byte(site))%uint32(len(id.agents))]
}
