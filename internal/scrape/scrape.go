// Package scrape owns getting the content out of pages: fields by CSS selector,
// and the main text, plain or as Markdown.
package scrape

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"pipecrawl/internal/record"
	"pipecrawl/internal/scrape/fields"
	"pipecrawl/internal/sortedset"
)

// Options are what Run works with.
type Options struct {
	fields.Options
	CSV  bool
	Sort bool // by URL, rather than in the order of the input
	Warn func(format string, args ...any)
}

// A job is one line of input, and what became of it once done is closed.
type job struct {
	line record.Line
	done chan struct{}

	url       string
	output    []byte // nil if the line is no page to scrape
	lacksBody bool
	malformed error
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
		readErr = deal(ctx, in, work, ordered)
	}()

	w := &writer{Options: options, in: in, out: bufio.NewWriterSize(out, 64<<10)}
	if err := w.writeAll(ordered); err != nil {
		return err
	}
	if readErr != nil {
		return readErr
	}
	return w.explain()
}

// deal hands each line to a worker, and to the writer in the order of the input.
func deal(ctx context.Context, in *record.Reader, work, ordered chan<- *job) error {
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
		j.url, j.output = page.URL, s.scrape(&page).line(options.Options)
	}
}

type writer struct {
	Options
	in  *record.Reader
	out *bufio.Writer

	lines, written, withoutBody int
}

func (w *writer) writeAll(jobs <-chan *job) error {
	if w.CSV {
		_, _ = w.out.Write(header(w.Options.Options)) // Flush returns its error
	}
	write := func(_, output []byte) error {
		_, err := w.out.Write(output)
		return err
	}
	if !w.Sort {
		return cmp.Or(w.each(jobs, write), w.out.Flush())
	}
	sorter := sortedset.NewSorter(16<<20, "")
	defer func() { _ = sorter.Close() }() // holds nothing that lasts
	if err := w.each(jobs, sorter.Add); err != nil {
		return err
	}
	return cmp.Or(sorter.Each(write), w.out.Flush())
}

func (w *writer) each(jobs <-chan *job, write func(url, output []byte) error) (err error) {
	for j := range jobs {
		<-j.done
		w.lines++
		switch {
		case j.malformed != nil:
			err = w.in.Malformed(j.line, j.malformed)
		case j.lacksBody:
			w.withoutBody++
		case j.output != nil:
			w.written++
			err = write([]byte(j.url), j.output)
		}
		if err == nil && len(jobs) == 0 { // the input may be a slow crawl
			err = w.out.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// explain says why pages are missing from the output, where the user may not expect it.
func (w *writer) explain() error {
	const advice = "give the output of fetch, or a crawl made with --keep-bodies"
	switch {
	case w.withoutBody > w.written:
		return fmt.Errorf("the input lacks the body of %d of its %d pages; %s", w.withoutBody, w.withoutBody+w.written, advice)
	case w.withoutBody > 0:
		w.Warn("pages passed over because they lack their body: %d; %s", w.withoutBody, advice)
	case w.lines > 0 && w.written == 0:
		w.Warn("nothing to scrape: no record is an HTML page that answered 2xx")
	}
	return nil
}
