// Package render owns the browser: it replaces the body of a page that is
// built by JavaScript with the DOM that the scripts built.
//
// The browser has no network. It is handed the document from the record, and
// whatever else it asks for is requested by the one polite client.
package render

import (
	"context"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/stage/render/renderflags"
)

// backlog is how many pages may wait for a tab while plain ones pass them.
// It is small because a kill repeats their requests.
const backlog = 12

// Options say which pages are rendered, and how.
type Options = renderflags.Options

// Run copies page records from in to out, rendering those that need it. Plain
// pages overtake rendered ones. A page with a pending request gets no record;
// the error at the end is then web.ErrPending.
func Run(ctx context.Context, in *record.Reader, w io.Writer, client *web.Client, opts Options) error {
	tabs := newPool(client, opts)
	defer tabs.close()
	out := &output{w: w, records: record.NewWriter(w)}
	workers, ctx := errgroup.WithContext(ctx)

	// The reader is not waited for after a failure: it may be blocked on its input.
	queue, read := make(chan *record.Record, backlog), make(chan error, 1)
	go func() {
		read <- dispatch(ctx, in, client, out, queue, opts)
		close(queue)
	}()

	for range opts.Tabs {
		workers.Go(func() error { return work(ctx, tabs, queue, out) })
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	if err := <-read; err != nil || out.pending == 0 {
		return err
	}
	return fmt.Errorf("%d page(s) left pending: %w", out.pending, out.firstPending)
}

// dispatch queues the pages that need a browser, and passes the others on.
func dispatch(ctx context.Context, in *record.Reader, client *web.Client, out *output, queue chan<- *record.Record, opts Options) error {
	defer in.Close()
	page := new(record.Record)
	for {
		line, err := in.Line()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if err := line.Parse(page); err != nil {
			if err = in.Malformed(line, err); err != nil {
				return err
			}
			continue
		}
		client.Note(page)
		if !wanted(page, opts) {
			if err := out.copy(line.Text, page); err != nil {
				return err
			}
			continue
		}
		select {
		case queue <- page:
			page = new(record.Record)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func wanted(page *record.Record, opts Options) bool {
	if !page.OK() || !page.HTML() || len(page.Body) == 0 || page.Rendered || page.Unchanged || page.Kind == record.KindAsset {
		return false
	}
	return opts.Always || len(opts.Click) > 0 || weburl.IsRoute(page.URL) || htmldoc.NeedsJS(page)
}

func work(ctx context.Context, tabs *pool, queue <-chan *record.Record, out *output) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case page, more := <-queue:
			if !more {
				return nil
			}
			if err := out.write(page, tabs.render(ctx, page)); err != nil {
				return err
			}
		}
	}
}
