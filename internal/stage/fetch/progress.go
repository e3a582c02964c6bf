package fetch

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"pipecrawl/internal/base/cli"
)

// A tally counts a run's URLs.
type tally struct{ read, done, failed atomic.Int64 }

// showProgress keeps one line of a terminal up to date, until what it returns is called.
func (r *run) showProgress(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for shown := ""; ; shown = cli.ClearLine {
			select {
			case <-time.After(500 * time.Millisecond):
			case <-ctx.Done():
				_, _ = fmt.Fprint(r.Progress, shown)
				return
			}
			done := r.tally.done.Load()
			_, _ = fmt.Fprintf(r.Progress, "%s%d of %d URLs, %.1f a second, %d errors",
				cli.ClearLine, done, r.tally.read.Load(), float64(done)/time.Since(r.began).Seconds(), r.tally.failed.Load())
		}
	}()
	return func() { cancel(); <-ended }
}
