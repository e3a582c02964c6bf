package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/warc"
)

const (
	acceptEncoding   = "gzip, br, zstd"
	archivedEncoding = "gzip, br" // not all readers of archives know zstd
	gzipMagic        = "\x1f\x8b"
	maxCodings       = 3
	maxZstdWindow    = 8 << 20  // RFC 9659
	streamRate       = 64 << 10 // bytes of a streamed body that earn it another second
	maxDrain         = 32 << 10 // an unwanted body this short costs less than a new connection
)

// A wire is a body as it is sent, read against the request's clock.
type wire struct {
	raw    io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer

	copy     io.Writer // if set, gets all that is read
	streamed bool
	left     time.Duration // of a streamed body's time
	last     time.Time     // when bytes last came
	err      error
}

func (w *wire) Read(p []byte) (n int, err error) {
	if w.streamed {
		began := time.Now()
		w.timer.Reset(w.left)
		defer func() {
			w.timer.Stop()
			w.left += time.Duration(n)*time.Second/streamRate - time.Since(began)
		}()
	}
	n, err = w.raw.Read(p)
	if n > 0 {
		w.last = time.Now()
	}
	if w.copy != nil {
		_, _ = w.copy.Write(p[:n]) // its failure is reported when the record is written
	}
	w.err = err
	return n, err
}

// A Body is an answer's body, decompressed. An error from Read is an *Error.
type Body struct {
	wire
	length    int64
	timeout   time.Duration
	codings   []string
	text      io.Reader
	release   []func()
	failure   *Error
	recording *recording
}

// newBody starts the request's clock.
func newBody(ctx context.Context, timeout time.Duration) *Body {
	b := &Body{timeout: timeout}
	b.ctx, b.cancel = context.WithCancelCause(ctx)
	b.timer = time.AfterFunc(timeout, func() { b.cancel(errTimeout) })
	return b
}

func (b *Body) attach(raw *http.Response) {
	b.raw, b.length, b.codings = raw.Body, raw.ContentLength, codings(raw.Header["Content-Encoding"])
}

// Stream restarts the clock, which then runs only inside Read, and gains a second with each 64 KiB.
func (b *Body) Stream() {
	b.timer.Stop()
	b.streamed, b.left = true, b.timeout
}

// ReadStart returns up to size bytes, as many as come within a time, and leaves no Failure.
func (b *Body) ReadStart(size int64, wait time.Duration) []byte {
	b.timer.Reset(min(wait, b.timeout))
	start, _ := io.ReadAll(io.LimitReader(b, size))
	b.failure = nil
	return start
}

// Failure returns what ended a Read, or nil.
func (b *Body) Failure() *Error { return b.failure }

func (b *Body) Read(p []byte) (n int, err error) {
	if b.text == nil {
		err = b.open()
	}
	if err == nil {
		n, err = b.text.Read(p)
	}
	if err == nil || err == io.EOF {
		return n, err
	}
	b.failure = b.explain(err)
	return n, b.failure
}

func (b *Body) explain(err error) *Error {
	switch {
	case b.err == warc.ErrCut:
		return unchecked(b.err)
	case context.Cause(b.ctx) == errTimeout:
		// One that still drips will do so again; one that stalled may be the network's fault.
		dripping := time.Since(b.last) < b.timeout/2
		return &Error{Word: record.ErrorTimeout, Detail: fmt.Sprintf("the body did not end within %v", b.timeout), Final: dripping}
	case b.err != nil && b.err != io.EOF || errors.Is(err, io.ErrUnexpectedEOF):
		return &Error{Word: record.ErrorBody, Detail: fmt.Sprintf("the body was cut short: %v", innermost(err))}
	}
	return &Error{Word: record.ErrorBody, Detail: fmt.Sprintf("the body cannot be decompressed: %v", err), Final: true}
}

func (b *Body) open() (err error) {
	if len(b.codings) > maxCodings {
		return fmt.Errorf("it has more than %d codings", maxCodings)
	}
	var text io.Reader = &b.wire
	for _, coding := range slices.Backward(b.codings) {
		if text, err = b.decoder(coding, text); err != nil {
			return err
		}
	}
	b.text = text
	return nil
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func (b *Body) decoder(coding string, r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(2)
	switch {
	case len(head) == 0:
		return nil, err
	case coding == "br":
		return brotli.NewReader(buffered), nil
	case coding == "zstd":
		d, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err == nil {
			b.release = append(b.release, d.Close)
		}
		return d, err
	case coding == "deflate" && len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0:
		return zlib.NewReader(buffered)
	case coding == "deflate": // many servers leave the zlib wrapper out
		return flate.NewReader(buffered), nil
	case string(head) == gzipMagic:
		z := gzipReaders.Get().(*gzip.Reader)
		b.release = append(b.release, func() { gzipReaders.Put(z) })
		return gzipMembers{z, buffered}, z.Reset(buffered)
	}
	return buffered, nil // called gzip, and is not
}

// gzipMembers ends where no further member follows: servers append junk, and browsers ignore it.
type gzipMembers struct {
	z   *gzip.Reader
	raw *bufio.Reader
}

func (g gzipMembers) Read(p []byte) (int, error) {
	g.z.Multistream(false)
	n, err := g.z.Read(p)
	if err == io.EOF {
		if next, _ := g.raw.Peek(len(gzipMagic)); string(next) == gzipMagic {
			err = g.z.Reset(g.raw)
		}
	}
	return n, err
}

// codings returns those of a Content-Encoding that mean something. Browsers pass over the rest, such as "none".
func codings(header []string) (known []string) {
	for coding := range strings.SplitSeq(strings.ToLower(strings.Join(header, ",")), ",") {
		coding = strings.TrimSpace(coding)
		switch coding {
		case "gzip", "x-gzip", "deflate", "br", "zstd":
			known = append(known, coding)
		}
	}
	return known
}

// Drain reads the rest of a short body, so that its connection can be used again.
func (b *Body) Drain() {
	if b.err == nil && (b.recording == nil || b.recording.headersOnly) && b.length > 0 && b.length <= maxDrain {
		b.timer.Reset(100 * time.Millisecond)
		_, _ = io.Copy(io.Discard, &b.wire) // a failure costs only the connection
	}
}

// Close fails only if the exchange cannot be archived.
func (b *Body) Close() (err error) {
	if b.recording != nil {
		err = b.recording.finish(b)
		b.recording, b.copy = nil, nil
	}
	b.timer.Stop()
	_ = b.raw.Close() // only read from
	b.cancel(nil)
	for _, release := range b.release {
		release()
	}
	b.release = nil
	return err
}
