package record

import (
	"io"
	"maps"
	"slices"
	"strconv"
)

// Append adds the record's line, newline included, to b.
func (r *Record) Append(b []byte) []byte {
	b = append(r.appendFields(r.appendHead(b), fields[head:]), r.Unknown...)
	if len(r.Body) > 0 {
		b = appendQuoted(append(b, `,"body":`...), r.Body)
	}
	return append(b, "}\n"...)
}

// AppendSource adds what all links of a page have in common, their depth and from, for AppendLink.
func (r *Record) AppendSource(b []byte) []byte {
	return r.appendFields(strconv.AppendInt(append(b, `,"depth":`...), int64(r.Depth), 10), linkFields[head:head+1])
}

// AppendLink is Append for a record that has only a link's fields, and is quicker.
func (r *Record) AppendLink(b, source []byte) []byte {
	b = append(appendQuoted(append(b, `{"url":`...), view(r.URL)), source...)
	return append(r.appendFields(b, linkFields[head+1:]), "}\n"...)
}

// head is how many fields every line starts with.
const head = 2

func (r *Record) appendHead(b []byte) []byte {
	b = appendQuoted(append(b, `{"url":`...), view(r.URL))
	return strconv.AppendInt(append(b, `,"depth":`...), int64(r.Depth), 10)
}

// appendFields leaves empty values out.
func (r *Record) appendFields(b []byte, fields []Field) []byte {
	for i := range fields {
		switch f := &fields[i]; {
		case f.Type == Text && *in[string](r, f) != "":
			b = appendQuoted(append(b, f.key...), view(*in[string](r, f)))
		case f.Type == Flag && *in[bool](r, f):
			b = append(append(b, f.key...), "true"...)
		case f.Type == Number && (*in[int](r, f) != 0 || f.counted && r.Counted):
			b = strconv.AppendInt(append(b, f.key...), int64(*in[int](r, f)), 10)
		case f.Type == Table && len(*in[map[string]string](r, f)) > 0:
			b = appendTable(append(b, f.key...), *in[map[string]string](r, f))
		case f.Type == List && len(*in[[]string](r, f)) > 0:
			b = appendList(append(b, f.key...), *in[[]string](r, f))
		case f.Type == Object && *in[JSON](r, f) != "":
			b = append(append(b, f.key...), *in[JSON](r, f)...)
		}
	}
	return b
}

func appendList(b []byte, list []string) []byte {
	separator := byte('[')
	for _, text := range list {
		b, separator = appendQuoted(append(b, separator), view(text)), ','
	}
	return append(b, ']')
}

func appendTable(b []byte, m map[string]string) []byte {
	separator := byte('{')
	for _, name := range slices.Sorted(maps.Keys(m)) {
		b = appendQuoted(append(b, separator), view(name))
		b = appendQuoted(append(b, ':'), view(m[name]))
		separator = ','
	}
	return append(b, '}')
}

// A Writer buffers records and hands them on in whole lines only.
type Writer struct {
	w   io.Writer
	buf []byte
	err error
}

// NewWriter returns a Writer that must be flushed before waiting and at the end.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w} }

// Write adds a record. A body too long for MaxLine is cut and marked
// truncated, so that what one tool writes the next can always read.
func (w *Writer) Write(r *Record) error {
	start := len(w.buf)
	w.buf = r.Append(w.buf)
	if len(w.buf)-start > MaxLine && len(r.Body) > 0 {
		cut := *r
		cut.Body, cut.Truncated = nil, true
		cut.Body = Fit(r.Body, MaxLine-len(cut.Append(nil))-len(`,"body":""`))
		w.buf = cut.Append(w.buf[:start])
	}
	if len(w.buf) >= 64<<10 {
		return w.Flush()
	}
	return w.err
}

// Flush writes what is buffered. After one failure, every call returns it.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.buf) > 0 {
		_, w.err = w.w.Write(w.buf)
	}
	w.buf = w.buf[:0]
	return w.err
}
