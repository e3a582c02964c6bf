package fetch

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/web"
)

// A record cannot be taken back, so a suspect answer is believed only the
// second time, and only if the host is shown to work after each of the two.
//
// Every answer is held until then: a later request has got a page, or a control
// has passed. Pages are held too, since the first copy of a maintenance page
// looks like any other. If a control fails, the held suspects count for nothing.
const (
	// With so many suspects held in a lane, or answers in all lanes, a control is made at once.
	mostHeld, mostHeldInAll = 100, 1000
	// A URL whose answers keep differing gets the one of this look.
	mostLooks = 5
	// Beyond this many like pages or redirects in a lane, the earlier ones are their sample, and they get no second look.
	mostAlike = 200
)

// held is a lane's answers that have no records yet. Its lock is never held during a request.
type held struct {
	sync.Mutex
	tasks   []*task
	alike   map[string]int // suspect pages and redirects so far, by kind
	signIns int            // URLs that have asked for a sign-in
	begun   bool
}

// markLike reports whether another URL has got the same page or redirect, and makes the held ones suspect.
func (h *held) markLike(t *task) bool {
	if t.answer.IsError() || t.answer.Kind == "" {
		return false
	}
	found := h.alike[t.answer.Key()] > 0
	for _, other := range h.tasks {
		if !other.known && other.answer.Like(t.answer) && other.entry.URL != t.entry.URL {
			other.suspect, found = true, true
		}
	}
	return found
}

// count notes a suspect page or redirect.
func (h *held) count(t *task) {
	if t.answer.IsError() {
		return
	}
	if h.alike == nil || len(h.alike) > mostHeld {
		h.alike = map[string]int{}
	}
	h.alike[t.answer.Key()]++
	t.sampled = h.alike[t.answer.Key()] > mostAlike
}

// inMemory is for a change of a host's health that need not be stored at once.
func inMemory(*health.Host) bool { return true }

// begin has a lane start with a control, if it repeats answers after which the host has not been shown to work.
// It reports whether a failure of the task's is sure of a further look.
func (r *run) begin(l *lane, t *task) (later bool, err error) {
	if _, invalid := weburl.Parse(t.entry.URL); invalid != nil {
		return false, nil
	}
	l.held.Lock()
	defer l.held.Unlock()
	err = r.client.Health(t.entry.URL, inMemory, func(h *health.Host) {
		h.SignsIn(r.client.SignsIn(t.entry.URL))
		repeats := t.looks > 0 || len(h.Left) > 0
		if !l.held.begun && repeats && h.Cause.Class != health.Neutral {
			h.Doubt(h.Cause)
		}
		later = r.Defer != "" || t.looks == 0 && h.HasPage() && r.limits.Patience > 0
	})
	l.held.begun = true
	return later, err
}

// judge holds a task's answer, and deals with those that it decides.
func (r *run) judge(ctx context.Context, l *lane, t *task) error {
	p := t.last()
	if weburl.Origin(p.URL) != l.origin {
		p = t.chain[0]
	}
	t.answer = p.answer
	t.answer.URL, t.answer.Started = t.entry.URL, t.chain[0].answer.Started
	if t.answer.Class == health.Neutral || r.limits.Patience == 0 {
		return r.finishUnjudged(ctx, t)
	}
	var old *record.Record
	var err error
	if r.last != nil && !p.Unchanged {
		if old, err = r.last.Answer(p.URL); err != nil {
			return err
		}
	}
	full, err := r.hold(ctx, l, t, p, old)
	if err == nil && full {
		err = r.settle(ctx, l, true)
	}
	return err
}

func (r *run) hold(ctx context.Context, l *lane, t *task, p *page, old *record.Record) (full bool, err error) {
	l.held.Lock()
	defer l.held.Unlock()
	var hasPage bool
	steady := func(h *health.Host) bool {
		return h.Steady() && t.answer.Class == health.Page && h.Left[t.answer.URL] == ""
	}
	err = r.client.Health(t.answer.URL, steady, func(h *health.Host) { hasPage = h.HasPage(); r.weigh(l, t, p, old, h) })
	incomparable := !t.suspect && (t.known || t.answer.Kind == "")
	switch {
	case err != nil:
		return false, err
	case r.ownPipeline(t), incomparable, !hasPage && !r.defers(t) && !r.questionsSession(t):
		err = r.write(ctx, t)
	default:
		l.held.tasks = append(l.held.tasks, t)
		r.holding.Add(1)
	}
	if t.suspect && t.answer.SignIn && t.looks == 0 {
		l.held.signIns++
	}
	err = cmp.Or(err, r.release(ctx, l, nil))
	full = len(l.held.tasks) == mostHeld || r.holding.Load() > mostHeldInAll
	return full, err
}

// release deals with the held answers that the host's health has decided, and with those that anyway, if set, picks.
// The caller holds the lane's lock.
func (r *run) release(ctx context.Context, l *lane, anyway func(*task) bool) error {
	var proved, disproved time.Time
	err := r.client.Health(l.origin+"/", inMemory, func(h *health.Host) { proved, disproved = h.Proved, h.Disproved })
	l.held.tasks = slices.DeleteFunc(l.held.tasks, func(t *task) bool {
		switch {
		case t.suspect && t.answer.Started.Before(disproved):
			err = cmp.Or(err, r.requeue(ctx, l, t))
		case !t.answer.Arrived.After(proved) && !r.questionsSession(t), anyway != nil && anyway(t):
			err = cmp.Or(err, r.decide(ctx, l, t))
		default:
			return false
		}
		r.holding.Add(-1)
		return true
	})
	return err
}

// decide gives a URL its record, or another look: at the end of its lane, or for an error when the links have run out.
func (r *run) decide(ctx context.Context, l *lane, t *task) error {
	if t.first && !t.suspect { // by now there is a later page to compare it with
		if err := r.client.Health(t.answer.URL, inMemory, func(h *health.Host) { t.suspect = h.IsUnusual(t.answer, false) }); err != nil {
			return err
		}
	}
	confirmed := t.looks > 0 && t.before == t.answer.Key() || t.looks+1 >= mostLooks || t.sampled
	if !r.defers(t) && (!t.suspect || confirmed) {
		return r.write(ctx, t)
	}
	p := t.last()
	t.looks, t.before = t.looks+1, t.answer.Key()
	if p.mayPass() {
		t.failures++
	}
	// A failure that took no time is first tried again here, so that what lies behind it keeps its depth.
	quick := t.looks == 1 && p.mayPass() && r.limits.Retries > 0 && p.Error != record.ErrorTimeout && p.attempts == 1
	if r.defers(t) && !quick {
		return r.postpone(t)
	}
	return r.requeue(ctx, l, t)
}

// defers reports whether a task's answer is an error whose further look is for another run.
func (r *run) defers(t *task) bool { return r.Defer != "" && t.suspect && t.answer.IsError() }

// questionsSession reports whether an answer may mean that the sign-in has ended, which public pages do not refute.
func (r *run) questionsSession(t *task) bool {
	turnedAway := t.answer.Class == health.Closed && t.last().Error == "" || t.answer.Elsewhere
	return turnedAway && !t.known && !t.sessionHolds && r.client.SignsIn(t.answer.URL)
}

// settle makes the control that the held answers need, at the end of a lane or when too many are held.
func (r *run) settle(ctx context.Context, l *lane, full bool) error {
	// A page that nothing follows, and a first look at an error that is deferred, need none.
	needsNone := func(t *task) bool { return !r.questionsSession(t) && (!t.suspect || r.defers(t) && !full) }
	l.held.Lock()
	err := r.release(ctx, l, needsNone)
	waiting, signIns := slices.Clone(l.held.tasks), l.held.signIns
	session := slices.IndexFunc(waiting, r.questionsSession)
	l.held.Unlock()
	if err != nil || len(waiting) == 0 {
		return err
	}

	cause := waiting[len(waiting)-1]
	req := web.Request{URL: cause.entry.URL, From: cause.entry.From}
	err = r.client.Health(req.URL, inMemory, func(h *health.Host) { h.Doubt(cause.answer) })
	if err == nil {
		err = r.client.CheckHost(ctx, req)
	}
	if err == nil && session >= 0 {
		err = r.client.CheckSession(ctx, req, waiting[session].answer, signIns)
	}
	if err != nil {
		return err
	}
	l.held.Lock()
	defer l.held.Unlock()
	for _, t := range waiting {
		t.sessionHolds = true
	}
	return r.release(ctx, l, nil)
}

// abandon empties a lane that must stop. The next run believes a suspect that it meets again after a control.
func (r *run) abandon(ctx context.Context, l *lane) error {
	l.held.Lock()
	defer l.held.Unlock()
	err := r.release(ctx, l, func(t *task) bool { return !t.suspect && !r.questionsSession(t) })
	left := map[string]string{}
	for _, t := range l.held.tasks {
		limited := t.answer.Class == health.Busy && t.later // a limiter may well refuse it again
		if len(left) < health.MostKept && !limited && !r.questionsSession(t) {
			left[t.answer.URL] = t.answer.Key()
		}
		r.drop(t.chain)
		r.holding.Add(-1)
	}
	l.held.tasks = nil
	return cmp.Or(err, r.client.Health(l.origin+"/", nil, func(h *health.Host) { h.Left = left }))
}
