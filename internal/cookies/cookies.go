// Package cookies owns the cookies: those of the user's file and those that
// sites set, in memory and in the state that processes share.
package cookies

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"pipecrawl/internal/credentials"
	"pipecrawl/internal/hoststate"
	"pipecrawl/internal/weburl"
)

// A jar is forgotten after between one and two times this many others were used. With a state it is only read again.
const maxJars = 4096

// Options are the flags.
type Options struct{ File string }

// Register defines the flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.StringVar(&o.File, "cookies", "", "send the cookies of a Netscape cookies `FILE` to the named sites")
}

// Jars are the cookies of all sites, safe for concurrent use.
type Jars struct {
	store *hoststate.Store
	file  cookieFile

	mu            sync.Mutex
	recent, older map[jarKey]*jar
}

type jarKey struct {
	name    string
	secrets bool
}

// New reads the user's file. The store may be nil.
func New(o Options, store *hoststate.Store) (js *Jars, err error) {
	js = &Jars{store: store, recent: map[jarKey]*jar{}}
	if o.File != "" {
		if js.file, err = readCookieFile(o.File); err != nil {
			return nil, fmt.Errorf("--cookies: %w", err)
		}
	}
	return js, nil
}

// A Jar is the cookies as one request sees them.
type Jar struct {
	jar    *jar
	target *url.URL
	sent   []*http.Cookie
}

// For returns the cookies of a request for a canonical URL. Plain http to a
// site that was named with https has a jar apart, which a sign-in never enters.
func (js *Jars) For(canonical string, trust credentials.Trust) *Jar {
	key := jarKey{weburl.Site(canonical), trust.Secrets()}
	if trust.Downgraded {
		key.name = "http://" + key.name
	}
	js.mu.Lock()
	defer js.mu.Unlock()
	j := js.recent[key]
	if j == nil {
		if j = js.older[key]; j == nil {
			j = &jar{store: js.store, key: key.name}
			if key.secrets {
				j.file = js.file
			}
		}
		if len(js.recent) >= maxJars {
			js.recent, js.older = map[jarKey]*jar{}, js.recent
		}
		js.recent[key] = j
	}
	scheme, _, _ := strings.Cut(canonical, ":")
	path, _, _ := strings.Cut(weburl.Target(canonical), "?")
	return &Jar{jar: j, target: &url.URL{Scheme: scheme, Host: weburl.Host(canonical), Path: path}}
}

// Send adds the cookies to those of other names in a request's header.
func (j *Jar) Send(header http.Header) (err error) {
	j.sent, err = j.jar.cookies(j.target)
	if line := cookieHeader(header["Cookie"], j.sent); line != "" {
		header["Cookie"] = []string{line}
	}
	return err
}

// Take stores an answer's cookies, and reports whether they change what Send sent.
func (j *Jar) Take(header http.Header) (changed bool, _ error) {
	if len(header["Set-Cookie"]) == 0 {
		return false, nil
	}
	if err := j.jar.set(j.target, (&http.Response{Header: header}).Cookies()); err != nil {
		return false, err
	}
	now, err := j.jar.cookies(j.target)
	return cookieHeader(nil, now) != cookieHeader(nil, j.sent), err
}

// List returns the names and values that would be sent; for scripts, without those that are HttpOnly.
func (j *Jar) List(forScripts bool) ([]*http.Cookie, error) {
	all, err := j.jar.cookies(j.target)
	hidden := j.jar.httpOnly()
	return slices.DeleteFunc(all, func(c *http.Cookie) bool { return forScripts && hidden[c.Name] }), err
}
