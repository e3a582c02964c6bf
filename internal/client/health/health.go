// Package health owns the question of whose fault a bad answer is: the URL's
// or its host's. It does no I/O and reads no clock.
//
// A URL gets its error only if the fault is its own; the URLs of a host that
// fails as a whole stay pending. A good answer to a later request shows that the
// host works. Without one there is a check: the client asks for something that
// has worked before, and if that fails too, the host is down.
//
// An Origin applies this to failures, between their attempts. Doubts apply it to
// answers that are not repeated: a 404, a redirect, a page that may be a maintenance page.
package health

import (
	"encoding/json"
	"time"

	"pipecrawl/internal/base/record"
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
	Unreachable bool // the fault may be this machine's network
	Final       bool // another attempt would end the same way

	Answered bool // a check got an answer that is no failure in itself
	SignIn   bool // and that may mean "sign in first"
}

func (f *Failure) Error() string { return f.Detail }

// Refusal reports whether the host asked us to slow down.
func (f *Failure) Refusal() bool { return f.Word == record.ErrorThrottled }

// Paused reports whether the failure is a refusal for which the whole host waits.
func (f *Failure) Paused() bool { return f.Refusal() && f.Streak > 0 }

// Answer describes the failure of a request for url.
func (f *Failure) Answer(url string) Answer { return Classify(url, f.Status, "", f.Word, nil) }

// An Origin is what an origin's answers have shown. The zero value has seen none.
type Origin struct {
	saved
	// BadCheck is when a page that had worked last failed a check, which another may then have passed.
	BadCheck time.Time

	unsaved bool     // its pages are newer than the stored ones
	silent  int      // failures in a row without an answer
	alarm   *Failure // calls for a check now
	down    *Failure // what the last check found, until that lapses
	lapses  time.Time
}

// saved is the part that processes share.
type saved struct {
	pages
	Answered     bool      `json:"answered,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"` // the first failure since the last answer
	DownSince    time.Time `json:"down_since,omitzero"`
	DownAnswered bool      `json:"down_answered,omitempty"` // it is down although it answers, so only a page shows that it is back

	Failing   map[string]*failing `json:"suspects,omitempty"`
	Unchecked *unchecked          `json:"unchecked,omitempty"`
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
	aside bool // no request is waiting to repeat it
}

// Merge takes over what Encode returned in any process. Bytes that it cannot read count as none.
func (o *Origin) Merge(stored []byte) {
	var theirs saved
	if json.Unmarshal(stored, &theirs) != nil {
		return
	}
	for url, f := range theirs.Failing {
		if mine := o.Failing[url]; mine != nil {
			f.last, f.since, f.own, f.aside = mine.last, mine.since, mine.own, mine.aside
		}
	}
	if o.unsaved {
		theirs.pages = o.pages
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

// Steady reports whether a page that works would tell other processes nothing that they need now.
func (o *Origin) Steady() bool { return o.HasPage() && o.DownSince.IsZero() }

// Expects is Steady for any answer of url that is no failure.
func (o *Origin) Expects(url string) bool {
	return o.Answered && o.FailingSince.IsZero() && (o.DownSince.IsZero() || o.DownAnswered) && o.Failing[url] == nil
}

// Succeeded notes an answer that is no failure.
func (o *Origin) Succeeded(url string, started time.Time) {
	o.Answered, o.FailingSince, o.silent = true, time.Time{}, 0
	if !o.DownAnswered {
		o.recovered()
	}
	delete(o.Failing, url)
	for _, f := range o.Failing {
		f.own = f.own || started.After(f.since) && f.last != nil && !f.last.Unconnected
	}
}

func (o *Origin) recovered() { o.DownSince, o.DownAnswered, o.down = time.Time{}, false, nil }

// Unanswered notes that a request got no answer, or one that is a failure.
func (o *Origin) Unanswered(now time.Time) {
	if o.FailingSince.IsZero() || o.FailingSince.After(now) {
		o.FailingSince = now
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
	f.Failures, f.Attempts, f.last, f.aside = f.Failures+1, attempts, failure, false
	o.Unanswered(now)
	if failure.Word == record.ErrorTimeout || failure.Unconnected {
		o.silent++
	}
	if o.silent >= silentStreak || failure.Paused() && !f.own && failure.Streak >= attempts-1 {
		o.alarm = failure
	}
}

// addFailing makes room by dropping URLs that no request is waiting to repeat.
func (o *Origin) addFailing(url string) *failing {
	if o.Failing == nil {
		o.Failing = map[string]*failing{}
	}
	for old, f := range o.Failing {
		if len(o.Failing) >= maxFailing && (f.last == nil || f.aside) {
			delete(o.Failing, old)
		}
	}
	o.Failing[url] = &failing{}
	return o.Failing[url]
}

// Forget drops a URL that has had its attempts.
func (o *Origin) Forget(url string) {
	delete(o.Failing, url)
}

// SetAside notes that a URL will get the rest of its attempts later.
func (o *Origin) SetAside(url string) {
	if f := o.Failing[url]; f != nil {
		f.aside = true
	}
}
