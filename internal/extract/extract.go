// Package extract owns the stage that turns pages into links: which links a
// page gives, and the order in which they and the page are written.
package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

// Options say which links are followed and where the records go.
type Options struct {
	Scope          *weburl.Scope
	Assets         bool
	FollowNofollow bool
	Fragments      bool
	Audit          bool // implies Assets and Fragments
	OnlyRedirects  bool

	Last LastRound // may be nil

	// Files to append to. Without Links, the links go to Run's writer. Bodies needs Pages.
	Pages, Links, Bodies string

	Warn func(format string, args ...any)
}

// A LastRound has the links and bodies of the pages that are marked unchanged.
type LastRound interface {
	AppendLinks(out []byte, page *record.Record) ([]byte, error)
	Body(url string) ([]byte, error)
}

// Register defines the flags that decide what is extracted.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.BoolVar(&o.Assets, "assets", false, "also take images, scripts, styles and media as links")
	flags.BoolVar(&o.FollowNofollow, "follow-nofollow", false, "follow links that are marked nofollow")
	flags.BoolVar(&o.Fragments, "fragments", false, "record each page's ids and #fragment links, so that they can be checked")
	flags.BoolVar(&o.Audit, "audit", false, "record all that an audit needs: assets, what style sheets load, fragments, nofollow links to check, JSON-LD errors and near duplicates")
	flags.BoolVar(&o.OnlyRedirects, "only-redirects", false, "write no link but the target of a redirect, on any host")
}

// ErrUnlinked means that all input was read, but pages that the journal had
// recorded were dropped from it, and whoever feeds it may have skipped them.
var ErrUnlinked = errors.New("pages whose links were lost, as after a power cut, were dropped from the journal; run the same command again to fetch them")

const (
	// A page in a worker's hands is fetched again after a kill, so there are few.
	maxWorkers = 8
	// A page with a longer line, or more anchors, is read alone, and its memory is then given back.
	largePage   = 8 << 20
	manyAnchors = 40_000
	// drainTime is how long pages that were already fetched are still recorded after a signal.
	drainTime = 700 * time.Millisecond
)

// Run writes the links of each page, in the order of the input.
func Run(ctx context.Context, in *record.Reader, stdout io.Writer, options Options) error {
	out, err := openOutput(stdout, &options)
	if err != nil {
		return err
	}
	s := &stage{options: &options, in: in, out: out, last: make(chan struct{})}
	close(s.last)
	if err = errors.Join(s.run(ctx), out.close()); err == nil && out.unlinked {
		return ErrUnlinked
	}
	return err
}

// A stage is what the workers share. Each takes a line and a turn together,
// works on the page, and writes it when the one before it has.
type stage struct {
	options *Options
	out     *output

	reading sync.Mutex
	in      *record.Reader
	last    chan struct{} // closed once the page last taken is written
	ended   bool
}

// run does not wait for workers after a failure, since one may be blocked on the input.
func (s *stage) run(ctx context.Context) error {
	workers := min(runtime.GOMAXPROCS(0)+1, maxWorkers)
	results := make(chan error, workers)
	for range workers {
		go func() { results <- s.work() }()
	}
	stopped := make(chan struct{})
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, func() { close(stopped) }) })()
	for range workers {
		select {
		case err := <-results:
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
		if err := s.step(w); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// step takes one line. After a failure it does not pass the turn on, so nothing is written beyond a gap.
func (s *stage) step(w *worker) error {
	s.reading.Lock()
	line, err := s.next()
	turn, done := s.last, make(chan struct{})
	s.last = done
	alone := isLarge(line.Text)
	if alone {
		defer s.reading.Unlock()
		defer debug.FreeOSMemory()
		debug.FreeOSMemory() // of the pieces in which the line came
		w = newWorker(s.options)
	}
	if !alone {
		w.line = append(w.line[:0], line.Text...) // so that others can read on while this is decoded
		line.Text = w.line
		s.reading.Unlock()
	}

	if err == nil {
		err = s.pass(w, &line, turn)
	} else {
		<-turn
	}
	if err == nil || err == io.EOF {
		close(done)
	}
	return err
}

func isLarge(line []byte) bool {
	count := func(text string) int { return bytes.Count(line, []byte(text)) }
	return len(line) > largePage ||
		len(line) > manyAnchors*len("<a href=x>") && count("=") > manyAnchors && count("<a")+count("<A") > manyAnchors // the quickest first
}

func (s *stage) next() (record.Line, error) {
	if s.ended {
		return record.Line{}, io.EOF
	}
	line, err := s.in.Line()
	s.ended = err != nil
	return line, err
}

func (s *stage) pass(w *worker, line *record.Line, turn <-chan struct{}) (err error) {
	malformed := w.take(line)
	if malformed == nil {
		err = w.read()
	}
	switch <-turn; {
	case malformed != nil:
		return s.in.Malformed(*line, malformed)
	case err != nil:
		return err
	}
	return s.out.write(&w.result)
}

// A result is what one page adds to each output.
type result struct{ page, links, body []byte }

type worker struct {
	linker
	result
	line   []byte
	record record.Record
	valid  bool // its URL is
	frames framer
}

func newWorker(options *Options) *worker { return &worker{linker: linker{options: options}} }

// take leaves nothing that points into the line.
func (w *worker) take(line *record.Line) error {
	if err := line.Parse(&w.record); err != nil {
		return err
	}
	if line.Text[0] != '{' {
		return errors.New("a URL is not yet a page; put fetch before extract")
	}
	line.Text = nil // a large one can go before its links are made
	url, err := weburl.Parse(w.record.URL)
	if w.valid = err == nil; w.valid {
		w.record.URL = url
	} else if w.record.Error == "" { // else it is fetch's answer to a URL that is none
		_, _, named := weburl.Typed(w.record.URL)
		return cmp.Or(named, err)
	}
	return nil
}

func (w *worker) read() error {
	page := &w.record
	delete(page.Headers, "set-cookie") // fetch hands it to render; no file may keep it
	switch w.links = w.links[:0]; {
	case !w.valid:
		page.SetFacts(new(record.Record))
	case page.Unchanged && w.options.Last != nil:
		if err := w.copyLast(page); err != nil {
			return err
		}
	case page.Unchanged && len(page.Body) == 0 && page.Bytes > 0 && page.OK() && page.HTML() && !page.CheckedOnly():
		return fmt.Errorf("%.200s is marked unchanged and has no body; give extract the same --last as fetch", page.URL)
	default:
		w.links = w.linker.read(page, w.links)
	}
	if w.options.Bodies != "" {
		w.body = w.frames.frame(page, w.body[:0])
	}
	if w.options.Pages != "" {
		page.Body = page.Body[:0]
		w.result.page = page.Append(w.result.page[:0])
	}
	return nil
}

// copyLast takes a page's links and body from the last round. The record has its facts already.
func (w *worker) copyLast(page *record.Record) (err error) {
	last := w.options.Last
	if w.links, err = last.AppendLinks(w.links, page); err == nil && w.options.Bodies != "" {
		page.Body, err = last.Body(page.URL)
	}
	return err
}
