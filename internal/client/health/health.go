// Package health owns the question of whose fault a bad answer is: the URL's
// or its host's. It does no I/O, reads no clock and has no lock.
//
// One table classes every answer. A Host takes the answers and the time, and
// says what to do next: go on, make a control, wait or give up. A control is a
// request for a page that has worked. If the controls fail, the host is down.
package health

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"pipecrawl/internal/base/record"
)

const (
	// LongRun is how many suspect answers in a row call for a control.
	LongRun = 10
	// But after a good one the next needs this many, so that a section of dead links costs few.
	longerRun = 100
	// Fewer call for it if they are failures to connect or answer in time, or pauses.
	silentRun, pauseRun = 4, 3

	// A host that is down is asked again after a second, and then at doubling intervals.
	firstInterval, mostInterval = time.Second, 15 * time.Second
	// downLasts is how long a host that was given up is not asked again.
	downLasts = 30 * time.Second
	// MostKept bounds each list of URLs in the state.
	MostKept = 64
)

// A Failure is one attempt that went wrong.
type Failure struct {
	Word        string // of its record; empty for a status, which is a record by itself
	Detail      string
	Status      int
	NamedPause  bool // a refusal had a Retry-After
	Streak      int  // pauses in a row that the host has asked for
	Unconnected bool // so it cannot be the fault of one URL
	Unreachable bool // the fault may be this machine's network
	Final       bool // another attempt would end the same way
}

func (f *Failure) Error() string { return f.Detail }

// Refusal reports whether the host asked us to slow down.
func (f *Failure) Refusal() bool { return f.Word == record.ErrorThrottled }

// Paused reports whether the failure is a refusal for which the whole host waits.
func (f *Failure) Paused() bool { return f.Refusal() && f.Streak > 0 }

// Answer describes the failure of a request for url.
func (f *Failure) Answer(url string) Answer { return Classify(url, f.Status, "", f.Word, nil) }

// A Host is what an origin's answers have shown. The zero value has seen none.
type Host struct {
	saved
	// Proved is when the last request began that showed the host to work. Earlier answers may be believed.
	Proved time.Time
	// Disproved is when a control last failed. Earlier suspect answers count for nothing.
	Disproved time.Time

	unsaved     bool     // its pages are newer than the stored ones
	run, silent int      // suspect answers in a row, and failures without an answer
	grace       int      // answers that must come before a run calls for another control
	failure     *Failure // the last one
	manyFail    bool     // more than one URL has failed since the host worked
	due         bool     // a control is

	lastServed Answer // other than the start page

	turn            turn
	waitFrom, retry time.Time // of the wait for a host that is down
	down            *Failure  // why it is
	lapses          time.Time // until then it stays given up
}

// saved is the part that processes share.
type saved struct {
	pages
	Answered     bool      `json:"answered,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"` // the first failure since the last answer
	DownSince    time.Time `json:"down_since,omitzero"`
	Cause        Answer    `json:"cause,omitzero"` // a suspect answer after which the host has not been shown to work

	// These let runs that have time for a single request get on.
	Refusals map[string]int    `json:"refusals,omitempty"` // how often a URL has been refused in a row
	Left     map[string]string `json:"left,omitempty"`     // the keys of answers that had no time for their control
}

// Limits are what a Host needs to know of the options.
type Limits struct {
	Wait     time.Duration // for a host that is down, in one run
	Patience time.Duration // how long its URLs may stay pending
	Deadline time.Time
	Robots   string // the URL of its robots.txt, if that could be read
	Excluded func(url string) bool
}

// An Action is what the client does next.
type Action int

// The actions.
const (
	GoOn    Action = iota
	Control        // request Step.Page, and tell Controlled
	Wait           // until Step.Until
	Pend           // the host is down, and its URLs get no records
	GiveUp         // the same, but they get their errors
)

// A Step is an Action with what it needs.
type Step struct {
	Action
	Page  Answer
	Until time.Time
	Down  *Failure
}

// Next says what to do before any further request.
func (h *Host) Next(l Limits, now time.Time) Step {
	wasDown := h.HasPage() && !h.DownSince.IsZero()
	switch {
	case now.Before(h.lapses) && h.MayPend(l, now):
		return Step{Action: Pend, Down: h.down}
	case now.Before(h.lapses):
		h.Proved = now
		return Step{Action: GiveUp, Down: h.down}
	case !h.due && !wasDown:
		return Step{Action: GoOn}
	case now.Before(h.retry):
		return Step{Action: Wait, Until: h.retry, Down: h.down}
	}
	if h.turn.pages == nil {
		h.turn = turn{pages: h.controls(l)}
	}
	switch {
	case len(h.turn.pages) > 0:
		return Step{Action: Control, Page: h.turn.pages[0]}
	case h.due && h.failure != nil && !h.HasPage():
		h.isDown(h.failure, l, now)
	default: // nothing could show that it ever answered otherwise
		h.works(now)
	}
	return h.Next(l, now)
}

// Controlled takes the answer to a control, and its failure if it was one.
func (h *Host) Controlled(got Answer, f *Failure, l Limits, now time.Time) {
	page := h.turn.pages[0]
	if h.passes(page, got) {
		if !h.DownSince.IsZero() {
			h.Left, h.Refusals = nil, nil
		} else {
			h.grace = longerRun
		}
		h.forget(h.turn.failed)
		h.works(got.Started)
		return
	}
	overdue := !h.waitFrom.IsZero() && now.Sub(h.waitFrom) >= l.Wait
	if got.Class == Busy && !overdue && h.turn.refused < pauseRun && f.Streak <= pauseRun { // a limiter refuses a control as it does any request
		h.turn.refused++
		return
	}
	if h.MayPend(l, now) {
		h.Disproved = now
	}
	if f == nil {
		f = &Failure{Status: got.Status, Detail: fmt.Sprintf("its pages %s, even %s, which has worked before", got.Kind, page.URL)}
	}
	if got.Status == http.StatusForbidden && f.Word == "" {
		f.Detail += "; if a firewall is blocking the crawl, " + FirewallAdvice
	}
	h.turn.fail(got, f)
	if len(h.turn.pages) == 0 || overdue || f.Unconnected || f.Paused() {
		h.isDown(h.turn.first, l, now)
	}
}

// isDown waits for a host that has served pages, and else gives it up.
func (h *Host) isDown(why *Failure, l Limits, now time.Time) {
	if h.DownSince.IsZero() || h.DownSince.After(now) {
		h.DownSince = now
	}
	if h.waitFrom.IsZero() {
		h.waitFrom = now
	}
	waited := now.Sub(h.waitFrom)
	h.down, h.turn, h.retry = why, turn{}, now.Add(min(waited+firstInterval, mostInterval, l.Wait-waited))
	late := !l.Deadline.IsZero() && h.retry.After(l.Deadline)
	if waited >= l.Wait || late || !h.HasPage() || !h.MayPend(l, now) {
		h.lapses, h.waitFrom, h.retry, h.due, h.silent = now.Add(downLasts), time.Time{}, time.Time{}, false, 0
	}
}

// works notes that a request which began at that time has shown the host to work.
func (h *Host) works(started time.Time) {
	if started.After(h.Proved) {
		h.Proved = started
	}
	if !started.Before(h.Cause.Arrived) {
		h.Cause = Answer{}
	}
	h.DownSince, h.waitFrom, h.retry, h.lapses = time.Time{}, time.Time{}, time.Time{}, time.Time{}
	h.run, h.silent, h.due, h.manyFail, h.failure, h.turn = 0, 0, false, false, nil, turn{}
}

// MayPend reports whether the host's URLs may stay without records.
func (h *Host) MayPend(l Limits, now time.Time) bool {
	patient := l.Patience > 0 && (h.DownSince.IsZero() || now.Sub(h.DownSince) < l.Patience)
	return patient && (h.Answered || l.Robots != "")
}

// Served notes a page that is not suspect. During controls only they count.
func (h *Host) Served(page Answer) {
	h.grace--
	if page.URL != h.Start.URL {
		h.lastServed = page
	}
	if !h.due && page.Started.After(h.DownSince) {
		h.works(page.Started)
	}
}

// Suspect notes an answer that may be the fault of the whole host.
func (h *Host) Suspect(a Answer) {
	h.run, h.grace = h.run+1, h.grace-1
	if !h.due {
		h.Cause, h.due = a, h.run >= LongRun && h.grace <= 0
	}
}

// Doubt calls for a control because of an answer, which is zero if it is not known.
func (h *Host) Doubt(cause Answer) {
	if cause.Class != Neutral && !h.due {
		h.Cause = cause
	}
	h.due = true
}

// Succeeded notes an attempt that was no failure.
func (h *Host) Succeeded(url string) {
	h.Answered, h.FailingSince, h.silent = true, time.Time{}, 0
	delete(h.Refusals, url)
	if !h.HasPage() {
		h.DownSince, h.failure = time.Time{}, nil
	}
}

// Unanswered notes that a request got no answer, or one that is a failure.
func (h *Host) Unanswered(now time.Time) {
	if h.FailingSince.IsZero() || h.FailingSince.After(now) {
		h.FailingSince = now
	}
}

// Failed notes an attempt that was a failure.
func (h *Host) Failed(url string, f *Failure, now time.Time) {
	h.Unanswered(now)
	h.failure = f
	if f.Word == record.ErrorTimeout || f.Unconnected {
		h.silent++
	}
	if f.Refusal() {
		h.CountRefusal(url)
		h.manyFail = len(h.Refusals) > 1
	}
	if h.silent >= silentRun || f.Streak >= pauseRun && h.manyFail {
		h.Doubt(f.Answer(url))
	}
}

// CountRefusal adds one to a URL's Refusals.
func (h *Host) CountRefusal(url string) {
	if h.Refusals == nil || len(h.Refusals) > MostKept {
		h.Refusals = map[string]int{}
	}
	h.Refusals[url]++
}

// Merge takes over what Encode returned in any process. Bytes that it cannot read count as none.
func (h *Host) Merge(stored []byte) {
	var theirs saved
	if json.Unmarshal(stored, &theirs) != nil {
		return
	}
	if h.unsaved {
		theirs.pages = h.pages
	}
	if h.Cause.Class != Neutral {
		theirs.Cause = h.Cause
	}
	h.saved = theirs
}

// Encode returns what is to be stored.
func (h *Host) Encode() []byte {
	h.unsaved = false
	stored, _ := json.Marshal(h.saved) // strings, numbers and times of the clock
	return stored
}

// Unsaved reports whether Encode has something new, which need not be stored at once.
func (h *Host) Unsaved() bool { return h.unsaved }

// Steady reports whether a page that works would tell other processes nothing that they need now.
func (h *Host) Steady() bool { return h.HasPage() && h.DownSince.IsZero() && h.Cause.Class == Neutral }

// Expects reports the same of an attempt for url that is no failure.
func (h *Host) Expects(url string) bool {
	return h.Answered && h.FailingSince.IsZero() && h.DownSince.IsZero() && h.Refusals[url] == 0
}
