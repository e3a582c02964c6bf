// Package health owns the question of whose fault a bad answer is: the URL's
// or its host's. It does no I/O and reads no clock.
//
// A URL gets its error only if the fault is its own; the URLs of a host that
// fails as a whole stay pending. A good answer to a later request shows that the
// host works. Without one there is a check: the client asks for something that
// has worked before, and if that fails too, the host is down.
package health

import (
	"encoding/json"
	"time"

	"pipecrawl/internal/record"
)

const (
	maxFailing = 64
	// A check comes early after this many failures in a row to connect or answer in time.
	silentStreak = 4
)

// A Failure is one attempt that went wrong.
type Failure struct {
	Word        string // of its record; empty for a 5xx answer, which is a record by itself
	Detail      string
	Status      int
	NamedPause  bool // a refusal had a Retry-After
	Streak      int  // pauses in a row that the host has asked for
	Unconnected bool // so it cannot be the fault of one URL
	Final       bool // another attempt would end the same way
}

func (f *Failure) Error() string { return f.Detail }

// Refusal reports whether the host asked us to slow down.
func (f *Failure) Refusal() bool { return f.Word == record.ErrorThrottled }

// An Origin is what an origin's answers have shown. The zero value has seen none.
type Origin struct {
	saved
	unsaved bool     // Good is newer than the stored one
	silent  int      // failures in a row without an answer
	alarm   *Failure // calls for a check now
	down    *Failure // what the last check found, until that lapses
	lapses  time.Time
}

// saved is the part that processes share.
type saved struct {
	Answered  bool                `json:"answered,omitempty"`
	Good      string              `json:"good,omitempty"` // the last page that answered 2xx
	DownSince time.Time           `json:"down_since,omitzero"`
	Failing   map[string]*failing `json:"suspects,omitempty"`
}

// A URL's count of failures outlives the process, or a run too short for all
// its attempts would begin with it for ever.
type failing struct {
	Word     string `json:"error,omitempty"`
	Status   int    `json:"status,omitempty"`
	Failures int    `json:"failures"`
	Attempts int    `json:"attempts"` // that it is allowed

	last  *Failure
	since time.Time
	own   bool // the host has worked since
}

// Merge takes over what Encode returned in any process. Bytes that it cannot read count as none.
func (o *Origin) Merge(stored []byte) {
	var theirs saved
	if json.Unmarshal(stored, &theirs) != nil {
		return
	}
	for url, f := range theirs.Failing {
		if mine := o.Failing[url]; mine != nil {
			f.last, f.since, f.own = mine.last, mine.since, mine.own
		}
	}
	if o.unsaved {
		theirs.Good = o.Good
	}
	o.saved = theirs
}

// Encode returns what is to be stored.
func (o *Origin) Encode() []byte {
	o.unsaved = false
	stored, _ := json.Marshal(o.saved) // strings, numbers and times of the clock
	return stored
}

// Unsaved reports whether Encode has something new, which need not be stored at once.
func (o *Origin) Unsaved() bool { return o.unsaved }

// Expects reports whether a success of url would tell other processes nothing that they need now.
func (o *Origin) Expects(url string, page bool) bool {
	return o.Answered && o.DownSince.IsZero() && o.Failing[url] == nil && (o.Good != "" || !page)
}

// Succeeded notes an answer that is no failure. A page is one that a check may ask for again.
func (o *Origin) Succeeded(url string, page bool, started time.Time) {
	o.Answered, o.DownSince, o.silent, o.down = true, time.Time{}, 0, nil
	delete(o.Failing, url)
	for _, f := range o.Failing {
		f.own = f.own || started.After(f.since) && f.last != nil && !f.last.Unconnected
	}
	if page {
		o.Good, o.unsaved = url, true
	}
}

// Failed notes a failure of a URL that is allowed so many attempts.
func (o *Origin) Failed(url string, failure *Failure, attempts int, now time.Time) {
	f := o.Failing[url]
	if f == nil {
		f = o.addFailing(url)
	}
	if f.Word != failure.Word || f.Status != failure.Status || f.since.IsZero() && !f.own {
		f.Word, f.Status, f.since, f.own = failure.Word, failure.Status, now, false
	}
	f.Failures, f.Attempts, f.last = f.Failures+1, attempts, failure
	if failure.Word == record.ErrorTimeout || failure.Unconnected {
		o.silent++
	}
	if o.silent >= silentStreak || failure.Refusal() && !f.own && failure.Streak >= attempts-1 {
		o.alarm = failure
	}
}

// addFailing makes room by dropping what earlier runs left; this run's are as many as its requests.
func (o *Origin) addFailing(url string) *failing {
	if o.Failing == nil {
		o.Failing = map[string]*failing{}
	}
	for old, f := range o.Failing {
		if len(o.Failing) >= maxFailing && f.last == nil {
			delete(o.Failing, old)
		}
	}
	o.Failing[url] = &failing{}
	return o.Failing[url]
}

// Forget drops a URL that has had its attempts.
func (o *Origin) Forget(url string) { delete(o.Failing, url) }
