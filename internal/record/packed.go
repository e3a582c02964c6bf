package record

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"unicode/utf8"
	"unsafe"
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
	s := scanner{rest: unsafe.String(unsafe.SliceData(line), len(line))}
	s.expect(`{"url":"`)
	l.URL = view(s.required())
	s.expect(`,"depth":`)
	l.Depth = s.number()
	l.From = view(s.optional(`,"from":"`))
	fields := s.rest
	s.optional(`,"kind":"`)
	s.optional(`,"anchor":"`)
	s.optional(`,"rel":"`)
	external := s.take(`,"external":true`)
	l.Followed = s.optional(`,"skip":"`) == "" && !external
	s.optional(`,"lastmod":"`)
	s.take(`,"orphan":true`)
	if s.rest != "}" || s.wide && !utf8.Valid(line) {
		return false
	}
	l.fields = view(fields[:len(fields)-1])
	return true
}
