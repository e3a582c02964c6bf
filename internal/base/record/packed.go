package record

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
	"unsafe"
)

// Packed is a record without its URL, in a form whose byte order is that of
// preference: pages before what is only checked, then by depth, from, and all the rest.
// It is the depth in 8 bytes, whose top bit is checkedBit, then from, a zero byte,
// and the other fields as they are written. A record with nothing but a URL is empty.
type Packed []byte

const (
	depthSize  = 8
	checkedBit = 1 << 63
)

// Pack adds the record's packed form to b.
func (r *Record) Pack(b []byte) Packed {
	rest := *r
	rest.URL, rest.Depth, rest.From = "", 0, ""
	line := rest.Append(nil)
	return pack(b, r.CheckedOnly(), r.Depth, view(strings.ToValidUTF8(r.From, "\uFFFD")), line[len(`{"url":"","depth":0`):len(line)-len("}\n")])
}

func pack(b []byte, checkedOnly bool, depth int, from, fields []byte) Packed {
	if depth == 0 && len(from)+len(fields) == 0 {
		return b
	}
	rank := uint64(depth)
	if checkedOnly {
		rank |= checkedBit
	}
	b = append(binary.BigEndian.AppendUint64(b, rank), from...)
	return append(append(b, 0), fields...)
}

// Unpack returns the depth, from, and the other fields, each with its leading comma.
func (p Packed) Unpack() (depth int, from, fields []byte) {
	if len(p) == 0 {
		return 0, nil, nil
	}
	end := bytes.LastIndexByte(p, 0) // JSON has no raw zero
	return int(binary.BigEndian.Uint64(p) &^ checkedBit), p[depthSize:end], p[end+1:]
}

// CheckedOnly is that of the record.
func (p Packed) CheckedOnly() bool { return len(p) > 0 && binary.BigEndian.Uint64(p)&checkedBit != 0 }

// Kind returns the link's kind, which lies in p.
func (p Packed) Kind() string {
	_, _, fields := p.Unpack()
	if s := (scanner{rest: unsafe.String(unsafe.SliceData(fields), len(fields))}); s.take(`,"kind":`) {
		return s.text()
	}
	return ""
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
	w.buf = p.Append(w.buf, url)
	if len(w.buf) >= 64<<10 {
		return w.Flush()
	}
	return w.err
}
