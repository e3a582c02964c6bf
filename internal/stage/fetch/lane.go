package fetch

import (
	"context"
	"errors"

	"pipecrawl/internal/client/web"
)

// A lane is one origin's share of the frontier. It gains a worker whenever its
// last waiting one starts a request, so a host that is slow or paused ties up next to nothing.
type lane struct {
	origin  string
	queue   queue
	workers int
	waiting int // workers whose request has not started

	held     held
	detours  detours
	share    hostShare
	endShare func()
}

func (r *run) add(ctx context.Context, origin string, line []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for !r.ended && r.lanes[origin] == nil && len(r.lanes) >= max(leastLanes, lanesPerRequest*r.limits.Concurrency) {
		r.changed.Wait()
	}
	if r.ended {
		return errLate
	} else if r.halted[origin] {
		return nil
	}
	l := r.lanes[origin]
	if l == nil {
		l = &lane{origin: origin, detours: detours{turn: make(chan struct{}, 1)}}
		r.lanes[origin] = l
		if r.HostTime > 0 {
			l.endShare = r.startShare(ctx, l)
		}
	}
	err := l.queue.push(&r.spool, line)
	r.addWorker(ctx, l)
	return err
}

// requeue puts a task back at the end of its lane.
func (r *run) requeue(ctx context.Context, l *lane, t *task) error {
	r.drop(t.chain)
	r.mu.Lock()
	defer r.mu.Unlock()
	err := l.queue.push(&r.spool, t.encode())
	r.addWorker(ctx, l)
	return err
}

// addWorker sees to it that one worker waits for the lane's next slot. The caller holds the lock.
func (r *run) addWorker(ctx context.Context, l *lane) {
	if l.waiting == 0 && !l.queue.empty() && l.workers < r.limits.PerHost+spareWorkers {
		l.workers, l.waiting, r.workers = l.workers+1, l.waiting+1, r.workers+1
		go r.work(ctx, l)
	}
}

func (r *run) work(ctx context.Context, l *lane) {
	waiting := true
	started := func() {
		if waiting {
			r.mu.Lock()
			defer r.mu.Unlock()
			waiting, l.waiting = false, l.waiting-1
			r.addWorker(ctx, l)
		}
	}
	for {
		t := new(task)
		job, err := r.next(ctx, l, t, waiting)
		waiting = true
		switch {
		case err != nil:
		case job == jobNone:
			return
		case job == jobSettle:
			err = r.settle(ctx, l, false)
		case job == jobAbandon:
			err = r.abandon(ctx, l)
		default:
			err = r.visit(ctx, l, t, started)
		}
		if err != nil {
			r.noRecord(l, err)
		}
	}
}

type job int

const (
	jobNone    job = iota // the worker ends
	jobVisit              // fetch a URL
	jobSettle             // decide about the answers that are held
	jobAbandon            // the same in a lane that must stop
)

// next gives a worker its job. It counts as waiting from here, if it did not already.
func (r *run) next(ctx context.Context, l *lane, t *task, waiting bool) (job, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !waiting {
		l.waiting++
	}
	surplus := l.waiting > 1 && r.workers > 2*r.limits.Concurrency
	halted := ctx.Err() != nil || r.halted[l.origin]
	undecided := l.workers == 1 && len(l.held.tasks) > 0 // no other worker can be changing them
	switch {
	case halted && undecided:
		return jobAbandon, nil
	case halted || surplus:
	case !l.queue.empty():
		line, err := l.queue.pop(&r.spool)
		if err != nil {
			return jobNone, err
		}
		return jobVisit, t.decode(line)
	case undecided:
		return jobSettle, nil
	}
	l.workers, l.waiting, r.workers = l.workers-1, l.waiting-1, r.workers-1
	if l.workers == 0 {
		delete(r.lanes, l.origin)
		if l.endShare != nil {
			l.endShare()
		}
		r.changed.Broadcast()
	}
	return jobNone, nil
}

// noRecord handles a job that gave no record.
func (r *run) noRecord(l *lane, err error) {
	var pending *web.Pending
	signedOut := errors.Is(err, web.ErrSignedOut)
	if !signedOut && !errors.As(err, &pending) {
		r.stop(err)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if signedOut || pending.Origin == l.origin {
		r.halted[l.origin] = true
	}
	if r.pending == nil || signedOut || Routine(r.pending) && !Routine(err) {
		r.pending = err
	}
}
