package fetch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/client/web"
)

// A record cannot be taken back, so that of an answer which may be the host's
// fault waits until the host is shown to work. Package health has the rules;
// this file makes the requests that they call for.

const (
	// A run that cannot be resumed makes no check at its end for fewer answers than this.
	shortRun = 3
	// With this many answers waiting in all lanes together, none waits longer than it must.
	mostWaiting = 1000
	// A request that has been under way this long is not waited for.
	mostUnderWay = 2 * time.Second
	// A URL is asked for again this often because its answer was an outage's.
	mostRepeats = 3
)

type doubt = health.Doubt[*task]

// doubts are a lane's. Their lock is held during a check, which keeps the lane's workers from running ahead.
type doubts struct {
	sync.Mutex
	health.Doubts[*task]
	stopped error // why no more can be cleared
}

// judge writes a task's records, now or later.
func (r *run) judge(ctx context.Context, l *lane, t *task) error {
	d := &doubt{Answer: r.answerOf(l, t), Item: t, Sampled: t.repeats >= mostRepeats || r.defers(t)}
	if t.chain[0].attempts == 0 || t.chain[0].local {
		return r.finish(ctx, t)
	}
	var normal, awaited, repeats bool
	err := r.client.Health(d.URL, false, func(o *health.Origin) { normal, awaited = o.Weigh(&d.Answer), o.Awaits(d.URL) })
	if err == nil && awaited {
		err = r.client.Health(d.URL, true, func(o *health.Origin) { repeats = o.Repeats(d.Answer) })
	}
	if err != nil {
		return err
	}
	if d.Class == health.Neutral || repeats || r.limits.Patience == 0 {
		if !d.Odd {
			return errors.Join(r.noteWorking(t), r.finish(ctx, t))
		}
		return r.finish(ctx, t)
	}
	if normal || d.Class == health.Served && r.SkipRecorded == "" { // a pipeline of the user's own gets each page at once
		d.Kind, d.Odd = "", false
	}
	l.doubts.Lock()
	defer l.doubts.Unlock()
	r.waiting.Add(1)
	r.underWay(l, t, false)
	err = cmp.Or(r.release(ctx, l, l.doubts.Add(d)), l.doubts.stopped)
	crowded := r.waiting.Load() > mostWaiting
	if err == nil && (l.doubts.CheckDue() || crowded && d.InDoubt()) {
		err = r.check(ctx, l, true)
	}
	switch {
	case err != nil:
		return err
	case crowded:
		return r.clear(ctx, l, time.Now())
	}
	return r.clear(ctx, l, r.endedBefore(l))
}

// answerOf returns what a task says of its lane's origin.
func (r *run) answerOf(l *lane, t *task) health.Answer {
	p := t.last()
	if weburl.Origin(p.URL) != l.origin {
		p = t.chain[0]
	}
	a := p.answer
	a.URL, a.Started = t.entry.URL, t.chain[0].answer.Started
	return a
}

// check asks whether the host works. The caller holds the lock.
func (r *run) check(ctx context.Context, l *lane, midRun bool) error {
	cause, n := l.doubts.Cause()
	entry, began := cause.Item.entry, time.Now()
	if err := r.client.CheckRun(ctx, web.Request{URL: entry.URL, From: entry.From}, cause.Answer, n); err != nil {
		l.doubts.stopped = err
		return err
	}
	var hasPage, wasBad bool
	if err := r.client.Health(entry.URL, false, func(o *health.Origin) { hasPage, wasBad = o.HasPage(), o.BadCheck.After(began) }); err != nil {
		return err
	}
	l.doubts.Passed(time.Now(), midRun)
	if wasBad {
		l.doubts.OutageEnded(time.Now())
	}
	if !hasPage { // nothing has shown that the host ever answered otherwise
		return r.release(ctx, l, l.doubts.Take((*doubt).Suspect))
	}
	return nil
}

// clear releases the answers that are Cleared, unless a sample shows that they were an outage's.
func (r *run) clear(ctx context.Context, l *lane, ended time.Time) error {
	for _, d := range l.doubts.Samples(ended) {
		sample := &task{entry: d.Item.entry}
		var err error
		if sample.chain, err = r.follow(ctx, l, sample.entry, nil); err != nil {
			l.doubts.stopped = err
			return err
		}
		r.drop(sample.chain)
		if !r.answerOf(l, sample).Like(d.Answer) {
			l.doubts.OutageEnded(time.Now())
			break
		}
	}
	return r.release(ctx, l, l.doubts.Take(func(d *doubt) bool { return d.Cleared(ended) }))
}

// release writes the records of answers that are cleared. It asks once more
// for an answer of an outage, and for a failure that may pass and took no time.
func (r *run) release(ctx context.Context, l *lane, cleared []*doubt) (err error) {
	r.waiting.Add(-int64(len(cleared)))
	for _, d := range cleared {
		switch t := d.Item; {
		case l.doubts.Stale(d, t.repeats == 0 && !r.defers(t)) && t.repeats < mostRepeats || r.retries(t):
			r.askAgain(ctx, l, t)
		case d.InDoubt():
			err = errors.Join(err, r.finish(ctx, t))
		default:
			err = errors.Join(err, r.noteWorking(t), r.finish(ctx, t))
		}
	}
	return err
}

func (r *run) retries(t *task) bool {
	p := t.last()
	return r.defers(t) && t.repeats == 0 && r.limits.Retries > 0 && p.Error != record.ErrorTimeout && !p.paused()
}

// decideRest leaves nothing waiting in a lane that has no more work, or must stop.
func (r *run) decideRest(ctx context.Context, l *lane, halted bool) error {
	l.doubts.Lock()
	defer l.doubts.Unlock()
	err := r.release(ctx, l, l.doubts.Take(func(d *doubt) bool { return !d.Suspect() }))
	if err == nil && !halted {
		err = r.clear(ctx, l, time.Now())
	}
	cause, n := l.doubts.Cause()
	onlyRetries := !slices.ContainsFunc(l.doubts.Waiting(), func(d *doubt) bool { return !r.retries(d.Item) })
	switch {
	case err != nil || n == 0 || halted:
	case onlyRetries, r.SkipRecorded == "" && n < shortRun && !(r.client.SignsIn(cause.URL) && (cause.SignIn || n > 1)):
		err = r.release(ctx, l, l.doubts.Take(everyDoubt))
	default:
		if err = r.check(ctx, l, false); err == nil {
			err = r.clear(ctx, l, time.Now())
		}
	}
	return errors.Join(err, r.leavePending(l))
}

func everyDoubt(*doubt) bool { return true }

// leavePending drops what still waits, and has the next run begin with a check.
func (r *run) leavePending(l *lane) error {
	var answers []health.Answer
	var err error
	for _, d := range l.doubts.Take(everyDoubt) {
		r.waiting.Add(-1)
		r.drop(d.Item.chain)
		answers = append(answers, d.Answer)
	}
	if len(answers) > 0 {
		err = r.client.Health(answers[0].URL, true, func(o *health.Origin) {
			if o.DownSince.IsZero() {
				o.Postpone(answers[0], answers)
			}
		})
	}
	return err
}

// resumeCheck makes the check with which an earlier run wants this one to begin.
func (r *run) resumeCheck(ctx context.Context, l *lane, t *task) error {
	if _, err := weburl.Parse(t.entry.URL); err != nil || r.limits.State == "" {
		return nil
	}
	var cause health.Answer
	var due, down bool
	err := r.client.Health(t.entry.URL, false, func(o *health.Origin) {
		cause, due = o.Postponed()
		down = !o.DownSince.IsZero()
	})
	if err != nil || !due {
		return err
	}
	if down { // no other worker has begun
		l.doubts.OutageEnded(time.Now())
	}
	return r.client.CheckRun(ctx, web.Request{URL: t.entry.URL, From: t.entry.From}, cause, 1)
}
