package extract

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"pipecrawl/internal/base/record"
)

const (
	// A page that came through a pipe and is not yet written is fetched again after a kill, so there are
	// few. From a file there may be more, which keeps the other cores busy while one reads a long page.
	pipedUnwritten = 8
	filedUnwritten = 64
	// A page with a longer line, or more anchors, is read alone, and its memory is then given back.
	largePage   = 8 << 20
	manyAnchors = 40_000
	// keptResult is the most memory that a result keeps for the next page.
	keptResult = 256 << 10
	// drainTime is how long pages that were already fetched are still recorded after a signal.
	drainTime = 700 * time.Millisecond
)

// A result is what one line adds to each output, or why it adds nothing.
type result struct {
	page, links, body []byte

	line           record.Line // without its text
	malformed, err error
}

// A stage is what the workers share. Each takes a numbered line and makes its result.
// No worker waits for another's page: whoever finishes the next one in order writes all that are ready.
type stage struct {
	options *Options
	out     *output
	spare   chan *result

	reading sync.Mutex
	in      *record.Reader
	taken   int
	ended   bool

	ordering sync.Mutex
	ready    [filedUnwritten]*result // by number
	written  int
}

func newStage(in *record.Reader, out *output, options *Options) *stage {
	unwritten := pipedUnwritten
	if in.FromFiles() {
		unwritten = filedUnwritten
	}
	s := &stage{options: options, in: in, out: out, spare: make(chan *result, unwritten)}
	for range unwritten {
		s.spare <- new(result)
	}
	return s
}

// run does not wait for workers after a failure, since one may be blocked on the input.
func (s *stage) run(ctx context.Context) error {
	workers := min(runtime.GOMAXPROCS(0), pipedUnwritten)
	ends := make(chan error, workers)
	for range workers {
		go func() { ends <- s.work() }()
	}
	stopped := make(chan struct{})
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, func() { close(stopped) }) })()
	for range workers {
		select {
		case err := <-ends:
			if err != nil {
				return err
			}
		case <-stopped:
			return ctx.Err()
		}
	}
	return ctx.Err()
}

func (s *stage) work() error {
	w := newWorker(s.options)
	for {
		if err := s.step(w, <-s.spare); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *stage) step(w *worker, r *result) error {
	s.reading.Lock()
	r.line, r.err = s.next()
	if r.err == io.EOF {
		s.reading.Unlock()
		s.spare <- r
		return io.EOF
	}
	number := s.taken
	s.taken++
	if isLarge(r.line.Text) {
		defer s.reading.Unlock()
		defer debug.FreeOSMemory()
		debug.FreeOSMemory() // of the pieces in which the line came
		w = newWorker(s.options)
	} else {
		w.line = append(w.line[:0], r.line.Text...) // so that others can read on while this is decoded
		r.line.Text = w.line
		s.reading.Unlock()
	}
	if r.err == nil {
		w.fill(r)
	}
	return s.finish(number, r)
}

func (s *stage) next() (record.Line, error) {
	if s.ended {
		return record.Line{}, io.EOF
	}
	line, err := s.in.Line()
	s.ended = err != nil
	return line, err
}

func isLarge(line []byte) bool {
	count := func(text string) int { return bytes.Count(line, []byte(text)) }
	return len(line) > largePage ||
		len(line) > manyAnchors*len("<a href=x>") && count("=") > manyAnchors && count("<a")+count("<A") > manyAnchors // the quickest first
}

// finish hands in a result. After a failure the count of those written stays, so nothing is written beyond a gap.
func (s *stage) finish(number int, r *result) error {
	s.ordering.Lock()
	s.ready[number%len(s.ready)] = r
	for {
		slot := &s.ready[s.written%len(s.ready)]
		r, *slot = *slot, nil // while it is being written, others find none
		s.ordering.Unlock()
		if r == nil {
			return nil
		}
		if err := s.write(r); err != nil {
			return err
		}
		if cap(r.links)+cap(r.page)+cap(r.body) > keptResult {
			*r = result{}
		}
		s.ordering.Lock()
		s.written++
		s.spare <- r
	}
}

func (s *stage) write(r *result) error {
	switch {
	case r.err != nil:
		return r.err
	case r.malformed != nil:
		return s.in.Malformed(r.line, r.malformed)
	}
	return s.out.write(r)
}
