// Package fetch owns the stage that turns a frontier into page records: it
// keeps every host as busy as the client allows, and writes what comes back.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/pace"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/result/round"
)

// Options are fetch's own flags. The client's Deadline is --max-time.
type Options struct {
	SkipRecorded string
	Defer        string
	HostTime     time.Duration
	KnownGood    string
	Follow       bool
	NoBody       bool
	Audit        bool
	Last         string
	RetryFailed  bool

	Progress io.Writer // if set, a terminal
}

// Register defines the flags.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.BoolVar(&o.Follow, "follow", false, "follow redirects at once, with a record for each hop")
	flags.BoolVar(&o.NoBody, "no-body", false, "check each URL without downloading it")
	flags.BoolVar(&o.Audit, "audit", false, "of assets, which are else only checked, read the style sheets and measure the images")
	flags.StringVar(&o.SkipRecorded, "skip-recorded", "", "pass over the URLs that have a whole record in `FILE`")
	flags.StringVar(&o.Defer, "defer", "", "append a URL that answers with an error to `FILE`, for a second look by a later run, and pass over those that are in it")
	flags.Var(cli.Duration(&o.HostTime), "host-time", "for links to other people's hosts: give each host this long, and a second for each answer; its other URLs are unchecked")
	flags.StringVar(&o.KnownGood, "known-good", "", "with --host-time: before calling a host unreachable, see that the network works by requesting `URL`")
	flags.StringVar(&o.Last, "last", "", "ask only whether a page has changed since the round in `DIR`, which crawl makes; if not, write its record as unchanged")
	flags.BoolVar(&o.RetryFailed, "retry-failed", false, "with --last: request only what did not work in that round")
}

func (o *Options) check() (err error) {
	switch {
	case o.Defer != "" && o.Defer == o.SkipRecorded:
		return cli.Usagef("--defer and --skip-recorded need a file each")
	case o.RetryFailed && o.Last == "":
		return cli.Usagef("--retry-failed needs --last")
	case o.KnownGood == "":
		return nil
	case o.HostTime == 0:
		return cli.Usagef("--known-good needs --host-time")
	}
	if o.KnownGood, _, err = weburl.Typed(o.KnownGood); err != nil {
		return cli.Usagef("--known-good: %v", err)
	}
	return nil
}

const (
	// Input is read ahead until this many origins for each of --concurrency have work.
	lanesPerRequest = 10
	leastLanes      = 1000
	// A lane has this many workers beyond --per-host: to wait for the next
	// slot, and to keep the host busy while others wait to retry.
	spareWorkers = 4
	// overtime is how long requests under way may take past the deadline.
	overtime = 2 * time.Second
)

// A run is one call of Run.
type run struct {
	Options
	client *web.Client
	limits web.Options
	out    *output
	bodies *bodies
	last   *round.Last // nil without --last
	stop   context.CancelCauseFunc
	began  time.Time

	deferred deferredFile
	tally    tally
	holding  atomic.Int64 // answers that are held, in all lanes

	mu      sync.Mutex
	changed sync.Cond // a lane has ended, or the run has
	lanes   map[string]*lane
	halted  map[string]bool // origins whose URLs all stay pending
	spool   scratch
	workers int
	ended   bool  // nothing more will be added
	unread  error // why some input has not been seen
	pending error // the most serious reason why some URL has no record
}

// Run writes a page record for each record of in. If some must stay without,
// its error is web.ErrPending, or wraps web.ErrSignedOut.
func Run(ctx context.Context, in *record.Reader, out *os.File, client *web.Client, opts Options) (err error) {
	if err := opts.check(); err != nil {
		return err
	}
	r := &run{Options: opts, client: client, limits: client.Options(), lanes: map[string]*lane{}, halted: map[string]bool{}}
	r.changed.L, r.spool.dir, r.unread = &r.mu, r.limits.State, errLate
	if opts.Last != "" {
		if r.last, err = round.OpenLast(opts.Last); err != nil {
			return fmt.Errorf("--last: %w", err)
		}
		defer r.last.Close()
	}
	r.bodies = newBodies(r.limits.MaxBody, r.limits.State)
	r.began, r.deferred.path = time.Now(), opts.Defer
	defer func() { err = cmp.Or(r.deferred.close(), err) }()
	defer r.spool.close()
	defer r.bodies.close()
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	r.out = newOutput(ctx, out, opts.SkipRecorded != "", r.stop)
	context.AfterFunc(ctx, r.end)
	if deadline := r.limits.Deadline; !deadline.IsZero() {
		defer time.AfterFunc(time.Until(deadline), r.end).Stop()
		defer time.AfterFunc(time.Until(deadline)+overtime, func() {
			if r.out.wrote.Load() { // or a page slower than --max-time would never be had
				r.stop(errLate)
			}
		}).Stop()
	}
	if opts.Progress != nil {
		defer r.showProgress(ctx)()
	}
	go r.feed(ctx, in) // not waited for: it may be blocked on its input

	r.mu.Lock()
	defer r.mu.Unlock()
	for !r.ended || len(r.lanes) > 0 {
		r.changed.Wait()
	}
	// Of several reasons to stop, the one that needs a person counts most.
	reasons := []error{context.Cause(ctx), r.unread, r.pending}
	if i := slices.IndexFunc(reasons, func(err error) bool { return err != nil && !Routine(err) }); i >= 0 {
		return reasons[i]
	}
	return cmp.Or(r.pending, r.unread, context.Cause(ctx))
}

var errLate = &web.Pending{Cause: pace.ErrDeadline}

// Routine reports whether Run stopped only because it was told not to wait any longer.
func Routine(err error) bool {
	return errors.Is(err, pace.ErrDeadline) || errors.As(err, new(pace.Wait))
}

func (r *run) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	r.changed.Broadcast()
}

func (r *run) feed(ctx context.Context, in *record.Reader) {
	defer r.end()
	var line []byte
	err := r.unrecorded(in, func(rec *record.Record) error {
		r.tally.read.Add(1)
		line = frontierLine(line[:0], rec)
		return r.add(ctx, weburl.Origin(rec.URL), line)
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unread = err
}
