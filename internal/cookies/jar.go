package cookies

import (
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"

	"pipecrawl/internal/hoststate"
)

const (
	maxCookies    = 180 // a site, as in browsers
	maxCookieSize = 4096
	// A site that has set no cookie is not looked up in the state more often than this.
	lookAgain = 5 * time.Millisecond
)

// A jar holds one site's cookies. Cookies know no ports, so a jar for all
// sites would hand a sign-in to whatever else listens on the same machine.
//
// The standard jar cannot be listed, so what the site has set is kept beside
// it, and replayed over the --cookies file in a new process.
type jar struct {
	store *hoststate.Store
	key   string
	file  cookieFile

	mu     sync.Mutex
	live   *cookiejar.Jar
	saved  savedJar
	stored string // saved, as this process last read or wrote it
	looked time.Time
}

type savedJar struct {
	File    string        `json:"file,omitempty"` // the sum of the --cookies file that these came after
	Cookies []savedCookie `json:"cookies"`
}

type savedCookie struct {
	ID   string `json:"id"` // a later cookie with the same replaces this one
	URL  string `json:"url"`
	Line string `json:"set_cookie"`
}

func (j *jar) cookies(u *url.URL) ([]*http.Cookie, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.live == nil {
		j.replay()
	}
	if j.store != nil && (j.stored != "" || time.Since(j.looked) > lookAgain) {
		j.looked = time.Now()
		if err := j.store.Read("cookies", j.key, j.load); err != nil {
			return nil, err
		}
	}
	return j.live.Cookies(u), nil
}

func (j *jar) load(stored []byte) {
	if string(stored) == j.stored {
		return
	}
	j.stored, j.saved = string(stored), savedJar{}
	if json.Unmarshal(stored, &j.saved) != nil || j.file.sum != "" && j.file.sum != j.saved.File {
		j.saved = savedJar{}
	}
	j.replay()
}

func (j *jar) replay() {
	j.live, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it never fails
	for _, c := range j.file.cookies {
		j.live.SetCookies(c.at, []*http.Cookie{c.Cookie})
	}
	for _, c := range j.saved.Cookies {
		at, err := url.Parse(c.URL)
		if cookie, bad := http.ParseSetCookie(c.Line); err == nil && bad == nil {
			j.live.SetCookies(at, []*http.Cookie{cookie})
		}
	}
}

// set takes an answer's cookies, after cookies was called for its request.
func (j *jar) set(u *url.URL, cookies []*http.Cookie) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.store == nil {
		j.add(u, cookies)
		return nil
	}
	return j.store.Update("cookies", j.key, func(stored []byte) []byte {
		j.load(stored)
		j.add(u, cookies)
		stored, _ = json.Marshal(j.saved) // strings only
		j.stored = string(stored)
		return stored
	})
}

func (j *jar) add(u *url.URL, cookies []*http.Cookie) {
	if j.file.sum != "" {
		j.saved.File = j.file.sum
	}
	for _, c := range cookies {
		if len(c.Raw) > maxCookieSize {
			continue
		}
		j.live.SetCookies(u, []*http.Cookie{c})
		saved := save(u, c)
		j.saved.Cookies = append(slices.DeleteFunc(j.saved.Cookies, func(old savedCookie) bool { return old.ID == saved.ID }), saved)
	}
	if over := len(j.saved.Cookies) - maxCookies; over > 0 {
		j.saved.Cookies = slices.Delete(j.saved.Cookies, 0, over)
		j.replay()
	}
}

func save(u *url.URL, c *http.Cookie) savedCookie {
	if c.MaxAge > 0 { // or each replay would renew it
		c.Expires, c.MaxAge = time.Now().Add(time.Duration(min(c.MaxAge, 1<<30))*time.Second), 0
	}
	scope, domain := c.Path, strings.TrimPrefix(strings.ToLower(c.Domain), ".")
	if !strings.HasPrefix(scope, "/") {
		scope = path.Dir(u.Path)
	}
	if domain == "" {
		domain = u.Hostname()
	}
	at := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	return savedCookie{ID: domain + ";" + scope + ";" + c.Name, URL: at.String(), Line: c.String()}
}

// cookieHeader adds the jar's cookies to those given, which win by name.
func cookieHeader(given []string, jar []*http.Cookie) string {
	own := "; " + strings.Join(given, "; ")
	pairs := slices.Clip(given)
	for _, c := range jar {
		value := c.Value
		if c.Quoted {
			value = `"` + value + `"`
		}
		if !strings.Contains(own, "; "+c.Name+"=") {
			pairs = append(pairs, c.Name+"="+value)
		}
	}
	return strings.Join(pairs, "; ")
}

// httpOnly goes by name, because the standard jar does not tell a cookie's attributes.
func (j *jar) httpOnly() map[string]bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	names := map[string]bool{}
	for _, c := range j.file.cookies {
		names[c.Name] = names[c.Name] || c.HttpOnly
	}
	for _, saved := range j.saved.Cookies {
		if c, err := http.ParseSetCookie(saved.Line); err == nil && c.HttpOnly {
			names[c.Name] = true
		}
	}
	return names
}
