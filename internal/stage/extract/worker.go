package extract

import (
	"cmp"
	"errors"
	"fmt"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// A worker turns one line after another into results, in the same memory.
type worker struct {
	linker
	line   []byte
	record record.Record
	frames framer
}

func newWorker(options *Options) *worker { return &worker{linker: linker{options: options}} }

// fill makes the result of its line.
func (w *worker) fill(r *result) {
	page := &w.record
	var hasURL bool
	hasURL, r.malformed = decode(&r.line, page)
	if r.malformed != nil {
		return
	}
	delete(page.Headers, "set-cookie") // fetch hands it to render; no file may keep it
	r.links = r.links[:0]
	switch {
	case !hasURL:
		page.SetFacts(new(record.Record))
	case page.Unchanged && w.options.Last != nil:
		r.links, r.err = w.copyLast(page, r.links)
	case page.Unchanged && len(page.Body) == 0 && page.Bytes > 0 && page.OK() && page.HTML() && !page.CheckedOnly():
		r.err = fmt.Errorf("%.200s is marked unchanged and has no body; give extract the same --last as fetch", page.URL)
	default:
		r.links = w.read(page, r.links)
	}
	if weburl.IsRoute(page.URL) && page.OK() && !page.Rendered && page.Error == "" {
		page.Error, page.Detail = record.ErrorUnchecked, "only a browser shows a #/ route; --render would"
	}
	if w.options.Bodies != "" {
		r.body = w.frames.frame(page, r.body[:0])
	}
	if w.options.Pages != "" {
		page.Body = page.Body[:0]
		r.page = page.Append(r.page[:0])
	}
}

// decode leaves nothing that points into the line. A page without a URL is fetch's answer to one that is none.
func decode(line *record.Line, page *record.Record) (hasURL bool, err error) {
	text := *line
	line.Text = nil // a large one can go before its links are made
	if err := text.Parse(page); err != nil {
		return false, err
	}
	if text.Text[0] != '{' {
		return false, errors.New("a URL is not yet a page; put fetch before extract")
	}
	url, err := weburl.ParsePage(page.URL)
	if err == nil {
		page.URL = url
	} else if page.Error == "" {
		_, _, named := weburl.Typed(page.URL)
		return false, cmp.Or(named, err)
	}
	return err == nil, nil
}

// copyLast takes a page's links and body from the last round. The record has its facts already.
func (w *worker) copyLast(page *record.Record, out []byte) ([]byte, error) {
	out, err := w.options.Last.AppendLinks(out, page)
	if err == nil && w.options.Bodies != "" {
		page.Body, err = w.options.Last.Body(page.URL)
	}
	return out, err
}
