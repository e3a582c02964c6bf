package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the longest line that a tool reads. It holds a body of the
// default --max-body even if every byte of it needs the longest escape.
const MaxLine = 100 << 20

// A source's buffer grows with its lines, up to a size past which they are pieced together.
const (
	leastBuffer = 128 << 10
	mostBuffer  = 8 << 20
)

var errLongLine = lineError{fmt.Errorf("the line is longer than %d MiB", MaxLine>>20)}

// A lineError concerns one line, after which reading can go on.
type lineError struct{ error }

// A Line is one line of input that is neither blank nor a comment, trimmed.
type Line struct {
	Text   []byte
	File   string
	Number int
}

// A source is one input, read as lines of text.
type source struct {
	name    string
	text    *bufio.Reader
	unread  io.Reader // what text reads from
	number  int
	pending []byte // what followed a lone carriage return
	closers []io.Closer

	held    []rawLine // read ahead
	heldErr error     // what came after those
	typed   bool      // it does not start as records do
	table   *layout
}

// A rawLine is any line, less its end.
type rawLine struct {
	text   []byte
	number int
}

func openSource(name string, raw io.Reader) (*source, error) {
	plain, err := Decompress(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s := &source{name: name, closers: []io.Closer{plain}}
	s.buffer(plain, leastBuffer)
	if first, _ := s.text.Peek(2); string(first) != `{"` { // records, which come by the gigabyte, are spared the copying
		s.typed = true
		s.buffer(transform.NewReader(s.text, unicode.BOMOverride(transform.Nop)), leastBuffer)
	}
	return s, nil
}

// startsRecord tells a JSON object from a row whose first cell is such as "{draft}".
func startsRecord(line []byte) bool {
	rest, ok := bytes.CutPrefix(line, []byte("{"))
	rest = bytes.TrimLeft(rest, " ")
	return ok && (len(rest) == 0 || rest[0] == '"')
}

func (s *source) buffer(r io.Reader, size int) { s.text, s.unread = bufio.NewReaderSize(r, size), r }

// Decompress returns the content of a gzip or zstd stream, and any other stream as it is.
func Decompress(raw io.Reader) (io.ReadCloser, error) {
	r := bufio.NewReaderSize(raw, 16<<10) // small, so that the large reads of plain text go past it
	magic, err := r.Peek(2)
	switch {
	case err != nil && err != io.EOF:
		return nil, err
	case string(magic) == "\x1f\x8b":
		return gzip.NewReader(r)
	case string(magic) == "\x28\xb5", string(magic) == "\x50\x2a" && startsSkippable(r):
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

// startsSkippable recognises zstd that opens with a frame of other data, as from pzstd and extract --bodies.
func startsSkippable(r *bufio.Reader) bool {
	magic, _ := r.Peek(4)
	return string(magic) == "\x50\x2a\x4d\x18"
}

func (s *source) close() {
	for _, c := range s.closers {
		_ = c.Close() // only read from
	}
}

// next returns the next line that says something.
func (s *source) next() (Line, error) {
	if s.table != nil {
		return s.nextCell()
	}
	for {
		raw, err := s.take()
		line := Line{Text: bytes.TrimSpace(raw.text), File: s.name, Number: raw.number}
		if err != nil || len(line.Text) > 0 && line.Text[0] != '#' {
			return line, err
		}
	}
}

// hold reads ahead until the i-th of the lines to come is held, and reports whether there is one.
func (s *source) hold(i int) bool {
	for i >= len(s.held) && s.heldErr == nil {
		var raw rawLine
		raw, s.heldErr = s.read()
		if s.heldErr == nil {
			s.held = append(s.held, rawLine{bytes.Clone(raw.text), raw.number})
		}
	}
	return i < len(s.held)
}

func (s *source) take() (raw rawLine, err error) {
	switch {
	case len(s.held) > 0:
		raw, s.held = s.held[0], s.held[1:]
	case s.heldErr != nil:
		raw.number, err, s.heldErr = s.number, s.heldErr, nil
	default:
		return s.read()
	}
	return raw, err
}

func (s *source) read() (rawLine, error) {
	text, err := s.pending, error(nil)
	s.pending = nil
	if len(text) == 0 {
		text, err = s.readLine()
	}
	if !startsRecord(text) {
		text, s.pending, _ = bytes.Cut(bytes.TrimRight(text, "\r\n"), []byte("\r"))
		text = bytes.TrimPrefix(text, []byte("\uFEFF")) // lists joined with cat
	}
	s.number++
	return rawLine{text, s.number}, err
}

// readLine gathers a long line in pieces, so that refusing one costs no more than MaxLine.
func (s *source) readLine() ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := s.text.ReadSlice('\n')
		size += len(piece)
		switch {
		case err == bufio.ErrBufferFull && len(piece) < mostBuffer:
			s.buffer(io.MultiReader(bytes.NewReader(piece), s.unread), 4*len(piece))
			size = 0
		case err == bufio.ErrBufferFull && size > MaxLine:
			pieces = nil
		case err == bufio.ErrBufferFull:
			pieces = append(pieces, bytes.Clone(piece))
		case err != nil && (err != io.EOF || size == 0):
			return nil, err
		case size > MaxLine:
			return nil, errLongLine
		case pieces == nil:
			return piece, nil
		default:
			return bytes.Join(append(pieces, piece), nil), nil
		}
	}
}

// ReadLines returns the lines of a small list, such as headers or user agents.
func ReadLines(file string) ([]string, error) {
	r := OpenFiles(file)
	defer r.Close()
	var lines []string
	for {
		line, err := r.Line()
		if errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return nil, err
		}
		lines = append(lines, string(line.Text))
	}
}
