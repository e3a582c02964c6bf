package health

import (
	"net/http"
	"time"

	"pipecrawl/internal/base/record"
)

// downLasts is how long a host that was found down is not checked again.
const downLasts = 30 * time.Second

// A Request is what health needs to know of one.
type Request struct {
	URL      string
	Robots   string        // the URL of the origin's robots.txt, if that could be read
	Later    bool          // its failure is not yet its last, unless it is final or a pause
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
	var s State
	if !o.DownAnswered {
		s.Down = o.down
	}
	s.MayPend = (o.Answered || req.Robots != "") && req.Patience > 0 && (o.DownSince.IsZero() || now.Sub(o.DownSince) < req.Patience)
	if f := o.Failing[req.URL]; f != nil {
		s.Failures, s.Own, s.Spent = f.Failures, f.own, f.Failures >= f.Attempts
	}
	return s
}

// DueCheck returns the failure that calls for a check before req, if any does,
// and the pages to ask for. There are none if nothing could show that the host works.
func (o *Origin) DueCheck(req Request, now time.Time) (cause *Failure, pages []Answer) {
	if now.After(o.lapses) {
		o.down = nil
	}
	cause, o.alarm = o.alarm, nil
	if f := o.Failing[req.URL]; cause == nil && f != nil && !f.own && f.Failures >= f.Attempts-1 && o.State(req, now).MayPend {
		cause = f.last
		if cause == nil {
			cause = &Failure{Word: f.Word, Status: f.Status, Detail: req.URL + " keeps failing"}
		}
		if req.Later && !cause.Final && !cause.Refusal() {
			cause = nil
		}
	}
	if cause == nil || o.down != nil && !o.DownAnswered {
		return nil, nil
	}
	return cause, o.checkPages(req, cause)
}

// checkPages prefers a page to robots.txt, which is often a plain file in front of an application that is down or refusing.
func (o *Origin) checkPages(req Request, cause *Failure) []Answer {
	alike := 0
	for _, f := range o.Failing {
		if f.Word == cause.Word && f.Status == cause.Status && !f.own {
			alike++
		}
	}
	switch {
	case o.HasPage() && (!cause.Unconnected || req.Robots == ""):
		return o.Pages(cause.Answer(req.URL))
	case req.Robots == "", cause.Refusal() && (cause.Status == http.StatusTooManyRequests || alike >= 2):
		return nil
	}
	return []Answer{{URL: req.Robots}}
}

// Checked notes how a check found the origin to fail as a whole, or with nil that it works.
func (o *Origin) Checked(down *Failure, now time.Time) {
	o.down, o.lapses, o.silent, o.alarm = down, now.Add(downLasts), 0, nil
	for _, f := range o.Failing {
		f.own = true
	}
	if down == nil {
		o.recovered()
		if o.Unchecked != nil {
			o.Unchecked.Worked = true
		}
		return
	}
	o.Failing, o.DownAnswered = nil, down.Answered || down.Word == record.ErrorChallenge
	if o.DownSince.IsZero() || o.DownSince.After(now) {
		o.DownSince = now
	}
}
