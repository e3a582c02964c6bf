package record

import (
	"io"
	"unicode/utf8"
	"unsafe"
)

// A LinkLine is a link record whose strings lie in its line.
type LinkLine struct {
	Record
	fields string // those after From, as they are written
}

// Scan is the fast path for a link record exactly as Append writes it, without
// escapes. On any other line it returns false, and Decode decides.
func (l *LinkLine) Scan(line []byte) bool {
	l.Record = Record{Depth: -1}
	s := scanner{rest: unsafe.String(unsafe.SliceData(line), len(line))}
	s.expect("{")
	s.ordered(&l.Record, linkFields[:head+1])
	rest := s.rest
	s.following(&l.Record, linkFields[head+1:])
	if s.rest != "}" || l.URL == "" || l.Depth < 0 || s.loose || s.wide && !utf8.Valid(line) {
		return false
	}
	l.fields = rest[:len(rest)-len("}")]
	return true
}

// Pack adds the packed form of a scanned link to b.
func (l *LinkLine) Pack(b []byte) Packed {
	return pack(b, l.CheckedOnly(), l.Depth, view(l.From), view(l.fields))
}

// EachLink calls visit for every link record, with its URL as written. It
// copies next to nothing, so the record and its strings are valid during that call only.
func (r *Reader) EachLink(visit func(*Record) error) error {
	defer r.Close()
	var link LinkLine
	for {
		line, err := r.Line()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if !link.Scan(line.Text) {
			err = link.Decode(line.Text)
		}
		if err != nil {
			err = r.Malformed(line, err)
		} else {
			err = visit(&link.Record)
		}
		if err != nil {
			return err
		}
	}
}

// AnchorsJSON returns a link's further texts as they are written, or "" if it has none.
func (r *Record) AnchorsJSON() string {
	if len(r.Anchors) == 0 {
		return ""
	}
	return string(appendList(nil, r.Anchors))
}
