package record

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"unicode/utf8"

	"pipecrawl/internal/simd"
)

// Packed is a record without its URL, in a form whose byte order is that of
// depth, then from, then all the rest: the depth in 8 bytes, from, a zero byte,
// and the other fields as they are written. A record with nothing but a URL is empty.
type Packed []byte

const (
	depthSize = 8
	emptyHead = `{"url":"","depth":0`
)

// Pack adds the record's packed form to b.
func (r *Record) Pack(b []byte) Packed {
	rest := *r
	rest.URL, rest.Depth, rest.From = "", 0, ""
	line := rest.Append(nil)
	from := view(r.From)
	if !utf8.Valid(from) {
		from = bytes.ToValidUTF8(from, []byte("\uFFFD"))
	}
	return pack(b, r.Depth, from, line[len(emptyHead):len(line)-len("}\n")])
}

func pack(b []byte, depth int, from, fields []byte) Packed {
	if depth == 0 && len(from)+len(fields) == 0 {
		return b
	}
	b = append(binary.BigEndian.AppendUint64(b, uint64(depth)), from...)
	return append(append(b, 0), fields...)
}

// Unpack returns the depth, from, and the other fields, each with its leading comma.
func (p Packed) Unpack() (depth int, from, fields []byte) {
	if len(p) == 0 {
		return 0, nil, nil
	}
	end := bytes.LastIndexByte(p, 0) // JSON has no raw zero
	return int(binary.BigEndian.Uint64(p)), p[depthSize:end], p[end+1:]
}

// Append adds the record's line, newline included, to b.
func (p Packed) Append(b, url []byte) []byte {
	depth, from, fields := p.Unpack()
	b = append(appendQuoted(append(b, `{"url":`...), url), `,"depth":`...)
	b = strconv.AppendInt(b, int64(depth), 10)
	if len(from) > 0 {
		b = appendQuoted(append(b, `,"from":`...), from)
	}
	return append(append(b, fields...), "}\n"...)
}

// WritePacked adds a record that is in packed form.
func (w *Writer) WritePacked(url []byte, p Packed) error {
	if w.buf = p.Append(w.buf, url); len(w.buf) >= 64<<10 {
		return w.Flush()
	}
	return w.err
}

// A LinkLine is a link record that was checked but not decoded. Its slices lie in the line.
type LinkLine struct {
	URL, From []byte
	Depth     int
	Followed  bool
	fields    []byte
}

// Pack adds the link's packed form to b.
func (l *LinkLine) Pack(b []byte) Packed { return pack(b, l.Depth, l.From, l.fields) }

// Scan is the fast path for a link record exactly as Append writes it, without
// escapes. On any other line it returns false, and Decode has the last word.
func (l *LinkLine) Scan(line []byte) bool {
	s := linkScanner{rest: line}
	if l.URL = s.text(`{"url":"`); l.URL == nil || !s.take(`,"depth":`) {
		return false
	}
	l.Depth = s.number()
	l.From = s.text(`,"from":"`)
	fields := s.rest
	s.text(`,"kind":"`)
	s.text(`,"anchor":"`)
	s.text(`,"rel":"`)
	external := s.take(`,"external":true`)
	l.Followed = s.text(`,"skip":"`) == nil && !external
	s.text(`,"lastmod":"`)
	s.take(`,"orphan":true`)
	if string(s.rest) != "}" || s.seen&highs != 0 && !utf8.Valid(line) {
		return false
	}
	l.fields = fields[:len(fields)-1]
	return true
}

// A linkScanner drops the rest of the line when it meets something unexpected.
type linkScanner struct {
	rest []byte
	seen uint64 // the bits of all text so far, which tell whether it is ASCII
}

func (s *linkScanner) take(token string) bool {
	if len(s.rest) < len(token) || string(s.rest[:len(token)]) != token {
		return false
	}
	s.rest = s.rest[len(token):]
	return true
}

// text returns the string that follows key, or nil if key is not next.
func (s *linkScanner) text(key string) []byte {
	if !s.take(key) {
		return nil
	}
	rest, seen, i := s.rest, s.seen, 0
	for ; i+8 <= len(rest); i += 8 {
		word := binary.LittleEndian.Uint64(rest[i:])
		seen |= word
		if n := ordinary(word); n < 8 {
			i += n
			break
		}
	}
	for ; i < len(rest) && !simd.Special(rest[i]); i++ {
		seen |= uint64(rest[i])
	}
	if i == 0 || i == len(rest) || rest[i] != '"' {
		s.rest = nil
		return nil
	}
	s.rest, s.seen = rest[i+1:], seen
	return rest[:i]
}

func (s *linkScanner) number() int {
	n, i := 0, 0
	for ; i < len(s.rest) && s.rest[i]-'0' <= 9; i++ {
		n = n*10 + int(s.rest[i]-'0')
	}
	if i == 0 || i > 9 || i > 1 && s.rest[0] == '0' {
		i = len(s.rest)
	}
	s.rest = s.rest[i:]
	return n
}
