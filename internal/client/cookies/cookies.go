// Package cookies owns the cookies: those of the user's file and those that
// sites set, in memory and in the state that processes share.
//
// A request sees four layers, of which a later one replaces an earlier one's
// cookies: the user's file, its site's jar, its domain's jar, and its Visit.
// Unlike a browser's, the jars are kept apart by port, or a sign-in would go to
// whatever else listens on the same machine.
package cookies

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/client/hoststate"
)

// A jar is forgotten after between one and two times this many others were used. With a state it is only read again.
const maxJars = 4096

// Options are the flags.
type Options struct {
	File string
	Off  bool
}

// Register defines the flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.StringVar(&o.File, "cookies", "", "send the cookies of a Netscape cookies `FILE` to the named sites")
	flags.BoolVar(&o.Off, "no-cookies", false, "send and keep no cookies")
}

// Jars are the cookies of all sites, safe for concurrent use.
type Jars struct {
	store *hoststate.Store
	file  cookieFile
	off   bool

	mu            sync.Mutex
	recent, older map[string]*jar
}

// New reads the user's file. The store may be nil.
func New(o Options, store *hoststate.Store) (js *Jars, err error) {
	js = &Jars{store: store, off: o.Off, recent: map[string]*jar{}}
	if o.File != "" && o.Off {
		return nil, cli.Usagef("give --cookies or --no-cookies, not both")
	}
	if o.File != "" {
		if js.file, err = readCookieFile(o.File); err != nil {
			return nil, fmt.Errorf("--cookies: %w", err)
		}
	}
	return js, nil
}

// Forget removes the cookies from a state directory.
func Forget(state string) error { return os.RemoveAll(filepath.Join(state, stateKind)) }

func (js *Jars) jar(key string) *jar {
	js.mu.Lock()
	defer js.mu.Unlock()
	j := js.recent[key]
	if j == nil {
		j = js.older[key]
		if j == nil {
			j = &jar{store: js.store, key: strings.Clone(key)}
		}
		if len(js.recent) >= maxJars {
			js.recent, js.older = map[string]*jar{}, js.recent
		}
		js.recent[j.key] = j
	}
	return j
}

// A Visit holds the cookies that one chain of requests sets, which no other request
// sees unless they are kept. The zero Visit is empty, and safe for concurrent use.
type Visit struct{ own jar }

// Keep makes the visit's cookies last.
func (v *Visit) Keep() error {
	entries, _ := v.own.read() // it has no store
	for _, e := range entries {
		if err := e.jar.add(e); err != nil {
			return err
		}
	}
	return nil
}
