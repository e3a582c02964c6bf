package health

import (
	"net/http"
	"time"
)

// downLasts is how long a host that was found down is not checked again.
const downLasts = 30 * time.Second

// A Request is what health needs to know of one.
type Request struct {
	URL      string
	Robots   string        // the URL of the origin's robots.txt, if that could be read
	Refused  bool          // in this process
	Patience time.Duration // how long URLs may stay pending
}

// A State is where a request stands before an attempt.
type State struct {
	Down     *Failure // the origin fails as a whole
	MayPend  bool     // and its URLs may stay pending
	Failures int
	Own      bool // the failures are the URL's own
	Spent    bool // the URL has had its attempts
}

// State returns where a request stands.
func (o *Origin) State(req Request, now time.Time) State {
	s := State{Down: o.down}
	s.MayPend = (o.Answered || req.Robots != "") && req.Patience > 0 && (o.DownSince.IsZero() || now.Sub(o.DownSince) < req.Patience)
	if f := o.Failing[req.URL]; f != nil {
		s.Failures, s.Own, s.Spent = f.Failures, f.own, f.Failures >= f.Attempts
	}
	return s
}

// DueCheck returns the failure that calls for a check before req, if any does,
// and the URL to ask for. That is "" if nothing could show that the host works.
func (o *Origin) DueCheck(req Request, now time.Time) (cause *Failure, ask string) {
	if now.After(o.lapses) {
		o.down = nil
	}
	cause, o.alarm = o.alarm, nil
	if f := o.Failing[req.URL]; cause == nil && f != nil && !f.own && f.Failures >= f.Attempts-1 && o.State(req, now).MayPend {
		if cause = f.last; cause == nil {
			cause = &Failure{Word: f.Word, Status: f.Status, Detail: req.URL + " keeps failing"}
		}
	}
	if cause == nil || o.down != nil {
		return nil, ""
	}
	return cause, o.checkURL(req, cause)
}

// checkURL prefers robots.txt, so that no page is requested twice. But that is
// often a plain file in front of the application that is down or refusing.
func (o *Origin) checkURL(req Request, cause *Failure) string {
	alike := 0
	for _, f := range o.Failing {
		if f.Word == cause.Word && f.Status == cause.Status && !f.own {
			alike++
		}
	}
	many := alike >= 4 || alike >= 2 && cause.Status > http.StatusInternalServerError
	doubt := cause.Status == http.StatusTooManyRequests || many && !cause.Unconnected || req.Robots == ""
	// Runs that each end at a pause try one URL only, so there are never many.
	alone := cause.Refusal() && !req.Refused && o.Failing[req.URL] != nil
	switch {
	case (doubt || alone) && o.Good != "":
		return o.Good
	case doubt && cause.Refusal():
		return ""
	}
	return req.Robots
}

// Checked notes how a check found the origin to fail as a whole, or with nil that it works.
func (o *Origin) Checked(down *Failure, now time.Time) {
	o.down, o.lapses, o.silent, o.alarm = down, now.Add(downLasts), 0, nil
	for _, f := range o.Failing {
		f.own = true
	}
	if down == nil {
		o.DownSince = time.Time{}
		return
	}
	o.Failing = nil
	if o.DownSince.IsZero() || o.DownSince.After(now) {
		o.DownSince = now
	}
}
