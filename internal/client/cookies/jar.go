package cookies

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"pipecrawl/internal/client/hoststate"
)

const (
	stateKind  = "cookies"
	maxCookies = 180 // a jar, as in browsers
	// A jar that is not in the state is not looked for more often than this.
	lookAgain = 5 * time.Millisecond
)

// A jar holds the cookies of one site, or those for all hosts of one domain.
// One that has expired stays, since it hides the cookie with its id in the user's file.
type jar struct {
	store *hoststate.Store
	key   string

	mu      sync.Mutex
	entries []entry // never changed in place
	stored  string  // entries, as this process last read or wrote them
	looked  time.Time
}

// An entry is a Set-Cookie header, with what is needed to read it again in another process.
type entry struct {
	cookie
	jar *jar // where it belongs

	URL    string    `json:"url"`
	Header []byte    `json:"header"` // not always UTF-8
	At     time.Time `json:"at"`
	File   string    `json:"file,omitempty"`   // the sum of the --cookies file that it came after
	Shared bool      `json:"shared,omitempty"` // it answered no sign-in, so other sites of its domain may have it
}

type savedJar struct {
	Cookies []entry `json:"cookies"`
}

func (j *jar) read() (_ []entry, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.store != nil && (j.stored != "" || time.Since(j.looked) > lookAgain) {
		j.looked = time.Now()
		err = j.store.Read(stateKind, j.key, j.load)
	}
	return j.entries, err
}

func (j *jar) load(stored []byte) {
	if string(stored) == j.stored {
		return
	}
	j.stored, j.entries = string(stored), nil
	var saved savedJar
	_ = json.Unmarshal(stored, &saved) // a jar that cannot be read is empty
	for _, e := range saved.Cookies {
		var ok bool
		e.jar = j
		e.cookie, ok = parse(string(e.Header), newTarget(e.URL), e.At)
		if ok {
			j.entries = append(j.entries, e)
		}
	}
}

func (j *jar) add(e entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.store == nil {
		j.entries = replace(j.entries, e)
		return nil
	}
	return j.store.Update(stateKind, j.key, func(stored []byte) []byte {
		j.load(stored)
		j.entries = replace(j.entries, e)
		stored, _ = json.Marshal(savedJar{Cookies: j.entries}) // strings and times only
		j.stored = string(stored)
		return stored
	})
}

// replace returns a copy of entries with e in place of the one with its id, or else at the end. It drops the oldest beyond maxCookies.
func replace(entries []entry, e entry) []entry {
	entries = slices.Clone(entries)
	if i := slices.IndexFunc(entries, func(old entry) bool { return old.id == e.id && old.jar == e.jar }); i >= 0 {
		entries[i] = e
		return entries
	}
	return append(entries[max(0, len(entries)+1-maxCookies):], e)
}
