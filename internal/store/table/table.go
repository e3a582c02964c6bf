// Package table owns the writing of CSV that a spreadsheet opens as text and
// numbers only.
//
// It is not encoding/csv, which would leave a semicolon unquoted: where that
// is the list separator, the rest of a URL would become a cell of its own.
package table

import (
	"io"
	"strings"

	"pipecrawl/internal/store/durable"
)

// ByteOrderMark at the start of a file has Excel read it as UTF-8.
const ByteOrderMark = "\uFEFF"

// A Writer writes rows, each with one call of Write.
type Writer struct {
	out  io.Writer
	line []byte
}

// NewWriter returns a Writer.
func NewWriter(w io.Writer) *Writer { return &Writer{out: w} }

// WriteFile replaces the file at path with the header, as in "url,status", and the rows that fill gives.
func WriteFile(path, header string, fill func(*Writer) error) error {
	return durable.Write(path, 0o666, func(w io.Writer) error {
		if _, err := io.WriteString(w, header+"\n"); err != nil {
			return err
		}
		return fill(NewWriter(w))
	})
}

// Row writes one or more cells. A cell that a spreadsheet would run as a formula gets an apostrophe first.
func (w *Writer) Row(cells ...string) error {
	w.line = w.line[:0]
	for _, cell := range cells {
		if cell != "" && strings.IndexByte("=+-@\t\r", cell[0]) >= 0 {
			cell = "'" + cell
		}
		if needsQuotes(cell) {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		w.line = append(append(w.line, cell...), ',')
	}
	w.line[len(w.line)-1] = '\n'
	_, err := w.out.Write(w.line)
	return err
}

var special = [256]bool{',': true, ';': true, '"': true, '\t': true, '\r': true, '\n': true}

func needsQuotes(cell string) bool {
	for i := range len(cell) {
		if special[cell[i]] {
			return true
		}
	}
	return false
}
