package fetch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"pipecrawl/internal/health"
	"pipecrawl/internal/record"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

// A record is for ever, so that of an answer which may be the host's and not
// the URL's waits until the host is shown to work. Package health has the rules;
// this file makes the requests that they call for.

const (
	// A run that cannot be resumed makes no check at its end for fewer answers than this.
	shortRun = 3
	// With this many answers waiting in all lanes together, checks come early.
	mostWaiting = 1000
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
	d := &doubt{Answer: r.answerOf(l, t), Item: t, Sampled: t.again || r.defers(t)}
	if t.chain[0].attempts == 0 || t.chain[0].local {
		return r.finish(ctx, t)
	}
	var normal, repeats bool
	if err := r.client.Health(d.URL, false, func(o *health.Origin) { normal, repeats = o.Weigh(&d.Answer), o.Repeats(d.Answer) }); err != nil {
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
	cleared, works := l.doubts.Add(d)
	err := r.release(ctx, l, cleared)
	switch {
	case err != nil:
	case l.doubts.stopped != nil:
		err = l.doubts.stopped
	case works:
		err = r.hostWorked(ctx, l, d.Started)
	case l.doubts.CheckDue(), d.InDoubt() && r.waiting.Load() > mostWaiting:
		err = r.check(ctx, l, true)
	}
	return err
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

// check asks whether the host works, and clears what waits if it does. The caller holds the lock.
func (r *run) check(ctx context.Context, l *lane, midRun bool) error {
	cause, n := l.doubts.Cause()
	entry := cause.Item.entry
	if err := r.client.CheckRun(ctx, web.Request{URL: entry.URL, From: entry.From}, cause.Answer, n); err != nil {
		l.doubts.stopped = err
		return err
	}
	var hasPage bool
	if err := r.client.Health(entry.URL, false, func(o *health.Origin) { hasPage = o.HasPage() }); err != nil {
		return err
	}
	if midRun {
		l.doubts.Passed()
	}
	if !hasPage { // nothing has shown that the host ever answered otherwise
		return r.release(ctx, l, l.doubts.Take((*doubt).Suspect))
	}
	return r.hostWorked(ctx, l, time.Now())
}

// hostWorked clears the answers that came before that time, unless a sample shows that they were an outage's.
func (r *run) hostWorked(ctx context.Context, l *lane, at time.Time) error {
	for _, d := range l.doubts.Samples(at) {
		sample := &task{entry: d.Item.entry}
		var err error
		if sample.chain, err = r.follow(ctx, l, sample.entry, nil); err != nil {
			l.doubts.stopped = err
			return err
		}
		if r.drop(sample.chain); r.answerOf(l, sample).Kind != d.Kind {
			l.doubts.OutageEnded(time.Now())
			break
		}
	}
	return r.release(ctx, l, l.doubts.Take(func(d *doubt) bool { return d.Suspect() && !d.Arrived.After(at) }))
}

// release writes the records of answers that are cleared. It asks once more
// for an answer of an outage, and for a failure that may pass and took no time.
func (r *run) release(ctx context.Context, l *lane, cleared []*doubt) (err error) {
	r.waiting.Add(-int64(len(cleared)))
	for _, d := range cleared {
		switch t := d.Item; {
		case l.doubts.Stale(d) && !t.again || r.retries(t):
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
	return r.defers(t) && !t.again && r.limits.Retries > 0 && p.Error != record.ErrorTimeout && p.attempts == 1
}

// decideRest leaves nothing waiting in a lane that has no more work, or must stop.
func (r *run) decideRest(ctx context.Context, l *lane, halted bool) error {
	l.doubts.Lock()
	defer l.doubts.Unlock()
	err := r.release(ctx, l, l.doubts.Take(func(d *doubt) bool { return !d.Suspect() }))
	cause, n := l.doubts.Cause()
	switch {
	case err != nil || n == 0 || halted:
	case !slices.ContainsFunc(l.doubts.Waiting(), func(d *doubt) bool { return !r.retries(d.Item) }):
		err = r.release(ctx, l, l.doubts.Take(everyDoubt))
	case r.SkipRecorded == "" && n < shortRun && !(r.client.SignsIn(cause.URL) && (cause.SignIn || n > 1)):
		err = r.release(ctx, l, l.doubts.Take(everyDoubt))
	default:
		err = r.check(ctx, l, false)
	}
	return errors.Join(err, r.leavePending(l))
}

func everyDoubt(*doubt) bool { return true }

// leavePending drops what still waits. Unless a check has failed, the next run begins with one.
func (r *run) leavePending(l *lane) error {
	var answers []health.Answer
	var err error
	late := l.doubts.stopped == nil || Routine(l.doubts.stopped)
	for _, d := range l.doubts.Take(everyDoubt) {
		r.waiting.Add(-1)
		r.drop(d.Item.chain)
		answers = append(answers, d.Answer)
	}
	if late && len(answers) > 0 {
		err = r.client.Health(answers[0].URL, true, func(o *health.Origin) { o.Postpone(answers) })
	}
	return err
}

// resumeCheck makes the check that an earlier run had no time for.
func (r *run) resumeCheck(ctx context.Context, t *task) error {
	if _, err := weburl.Parse(t.entry.URL); err != nil || r.limits.State == "" {
		return nil
	}
	var cause health.Answer
	var due bool
	if err := r.client.Health(t.entry.URL, false, func(o *health.Origin) { cause, due = o.Postponed() }); err != nil || !due {
		return err
	}
	return r.client.CheckRun(ctx, web.Request{URL: t.entry.URL, From: t.entry.From}, cause, 1)
}
