// Package scrape owns getting the content out of pages: fields by CSS selector,
// and the main text, plain or as Markdown.
package scrape

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/stage/scrape/fields"
)

// Options are what Run works with.
type Options struct {
	fields.Options
	CSV  bool
	Sort bool // by URL, rather than in the order of the input
	Warn func(format string, args ...any)
	// LeftOut, if set, says why a crawl's sitemap lacks a URL. It is called on every core.
	LeftOut func(url string) (string, error)
}

// A job is one line of input, and what became of it once done is closed.
type job struct {
	line record.Line
	done chan struct{}

	url       string
	output    []byte // nil if the line is no page to scrape
	lacksBody bool
	malformed error
	failed    error
}

// Run writes a record for each HTML page that answered 2xx. It uses every core.
func Run(ctx context.Context, in *record.Reader, out io.Writer, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workers := runtime.GOMAXPROCS(0)
	work, ordered := make(chan *job), make(chan *job, 16*workers)
	for range workers {
		go func() {
			s := newScraper(options.Options)
			for j := range work {
				j.do(s, options)
			}
		}()
	}
	var readErr error
	go func() {
		defer close(ordered)
		defer close(work)
		readErr = distribute(ctx, in, work, ordered)
	}()

	w := &writer{Options: options, in: in, out: bufio.NewWriterSize(out, 64<<10)}
	err := w.writeAll(ordered)
	if err := cmp.Or(err, w.out.Flush()); err != nil {
		return err
	}
	if readErr != nil {
		return readErr
	}
	return w.explain()
}

// distribute hands each line to a worker, and to the writer in the order of the input.
func distribute(ctx context.Context, in *record.Reader, work, ordered chan<- *job) error {
	defer in.Close()
	for {
		line, err := in.Line()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line.Text = bytes.Clone(line.Text)
		j := &job{line: line, done: make(chan struct{})}
		select {
		case ordered <- j:
			work <- j
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (j *job) do(s *scraper, options Options) {
	defer close(j.done)
	var page record.Record
	j.malformed = j.line.Parse(&page)
	j.line.Text = nil
	switch unfetched := page.Status == 0 && page.Error == ""; {
	case j.malformed != nil, page.CheckedOnly(), page.Redirect():
	case !unfetched && !page.OK(), page.Type != "" && !page.HTML(), page.Error == record.ErrorChallenge:
	case len(page.Body) == 0 && (unfetched || page.Bytes > 0 || page.Unchanged):
		j.lacksBody = true
	case options.CSV:
		j.url, j.output = page.URL, s.scrape(&page).row(options.Options)
	default:
		c := s.scrape(&page)
		if options.LeftOut != nil {
			c.leftOut, j.failed = options.LeftOut(page.URL)
		}
		j.url, j.output = page.URL, c.line(options.Options)
	}
}
