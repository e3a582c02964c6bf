package record

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Append adds the record's line, newline included, to b.
func (r *Record) Append(b []byte) []byte {
	l := object(b)
	l = appendQuoted(append(l, `{"url":`...), view(r.URL))
	l = l.count(`,"depth":`, r.Depth, true).text(`,"from":`, r.From)
	l = l.text(`,"kind":`, r.Kind).text(`,"anchor":`, r.Anchor).text(`,"rel":`, r.Rel)
	l = l.flag(`,"external":`, r.External).text(`,"skip":`, r.Skip)
	l = l.text(`,"lastmod":`, r.Lastmod).flag(`,"orphan":`, r.Orphan)
	l = l.text(`,"pattern":`, r.Pattern).text(`,"reason":`, r.Reason)

	l = l.count(`,"status":`, r.Status, false).text(`,"type":`, r.Type).text(`,"location":`, r.Location)
	l = l.text(`,"error":`, r.Error).text(`,"detail":`, r.Detail)
	l = l.count(`,"bytes":`, r.Bytes, false).count(`,"ms":`, r.MS, false).text(`,"at":`, r.At)
	l = l.text(`,"etag":`, r.ETag).text(`,"modified":`, r.Modified).text(`,"charset":`, r.Charset)
	l = l.table(`,"headers":`, r.Headers).flag(`,"truncated":`, r.Truncated)
	l = l.flag(`,"rendered":`, r.Rendered).count(`,"blocked":`, r.Blocked, false)

	l = l.text(`,"title":`, r.Title).text(`,"description":`, r.Description).text(`,"lang":`, r.Lang)
	l = l.text(`,"canonical":`, r.Canonical).flag(`,"noindex":`, r.NoIndex).text(`,"hash":`, r.Hash)
	l = l.count(`,"links":`, r.Links, r.Counted).count(`,"external_links":`, r.ExternalLinks, r.Counted)
	l = l.flag(`,"needs_js":`, r.NeedsJS)

	l = append(l, r.Unknown...)
	if len(r.Body) > 0 {
		l = appendQuoted(append(l, bodyKey...), r.Body)
	}
	return append(l, "}\n"...)
}

const bodyKey = `,"body":`

// An object is a line under construction. Its methods leave empty values out.
type object []byte

func (l object) text(key, v string) object {
	if v == "" {
		return l
	}
	return appendQuoted(append(l, key...), view(v))
}

func (l object) count(key string, v int, always bool) object {
	if v == 0 && !always {
		return l
	}
	return strconv.AppendInt(append(l, key...), int64(v), 10)
}

func (l object) flag(key string, v bool) object {
	if !v {
		return l
	}
	return append(append(l, key...), "true"...)
}

func (l object) table(key string, m map[string]string) object {
	if len(m) == 0 {
		return l
	}
	l = append(l, key...)
	separator := byte('{')
	for _, name := range slices.Sorted(maps.Keys(m)) {
		l = appendQuoted(append(l, separator), view(name))
		l = appendQuoted(append(l, ':'), view(m[name]))
		separator = ','
	}
	return append(l, '}')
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
	if over := len(w.buf) - start - MaxLine; over > 0 && len(r.Body) > 0 {
		cut := *r
		cut.Body, cut.Truncated = r.Body[:min(len(r.Body)/2, MaxLine/longestEscape)], true
		for len(cut.Body) > 0 && !utf8.RuneStart(r.Body[len(cut.Body)]) {
			cut.Body = cut.Body[:len(cut.Body)-1]
		}
		w.buf = w.buf[:start]
		return w.Write(&cut)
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
