package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
)

// An output takes records from several goroutines, and keeps none back.
type output struct {
	mu      sync.Mutex
	w       io.Writer
	records *record.Writer
	line    []byte

	pending      int
	firstPending error
}

// write takes a page with the error of its rendering.
func (o *output) write(page *record.Record, err error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if errors.Is(err, web.ErrPending) {
		o.pending, o.firstPending = o.pending+1, cmp.Or(o.firstPending, err)
		return nil
	} else if err != nil {
		return err
	}
	if err := o.records.Write(page); err != nil {
		return err
	}
	return o.records.Flush()
}

// copy writes a line of our own tools as it is, and any other in their form.
func (o *output) copy(line []byte, page *record.Record) error {
	o.mu.Lock()
	o.line = fmt.Appendf(o.line[:0], `{"url":"%s","depth":`, page.URL)
	if !bytes.HasPrefix(line, o.line) {
		o.mu.Unlock()
		return o.write(page, nil)
	}
	defer o.mu.Unlock()
	o.line = append(append(o.line[:0], line...), '\n')
	_, err := o.w.Write(o.line)
	return err
}
