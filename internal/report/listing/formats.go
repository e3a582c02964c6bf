// Package listing owns the reports that have a row for each page or link: the result as people ask for it.
package listing

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/table"
)

// Formats are the values of --format.
var Formats = []string{"jsonl", "csv", "text"}

// A column is one value of a row: a string, an int or a bool.
type column[Row any] struct {
	name  string
	value func(Row) any
	added bool // the row's record lacks it
	text  bool // the text form shows it
}

// A Writer writes rows in one of the Formats.
type Writer[Row any] struct {
	out     *bufio.Writer
	format  string
	columns []column[Row]
	record  func(Row) *record.Record // nil if a row has only its columns
	line    []byte
}

func newWriter[Row any](out io.Writer, format string, columns []column[Row], rec func(Row) *record.Record) *Writer[Row] {
	w := &Writer[Row]{out: bufio.NewWriterSize(out, 64<<10), format: format, columns: columns, record: rec}
	if format == "csv" {
		var names []string
		for _, c := range columns {
			names = append(names, c.name)
		}
		_, _ = w.out.WriteString(table.ByteOrderMark + strings.Join(names, ",") + "\n") // Flush returns its error
	}
	return w
}

// Write writes a row. As jsonl that is its record, followed by the columns that it lacks.
func (w *Writer[Row]) Write(row Row) (err error) {
	var cells []string
	switch w.format {
	case "csv":
		for _, c := range w.columns {
			cells = append(cells, cell(c.value(row)))
		}
		return table.NewWriter(w.out).Row(cells...)
	case "text":
		for i, c := range w.columns {
			if text := cell(c.value(row)); w.record == nil && i > 0 {
				cells = append(cells, text+" "+c.name)
			} else if c.text && text != "" {
				cells = append(cells, text)
			}
		}
		_, err = fmt.Fprintln(w.out, cli.Printable(strings.Join(cells, "  ")))
		return err
	}
	if w.record == nil {
		for _, c := range w.columns {
			cells = append(cells, `"`+c.name+`":`+report.JSON(c.value(row)))
		}
		_, err = fmt.Fprintf(w.out, "{%s}\n", strings.Join(cells, ","))
		return err
	}
	rec := *w.record(row)
	for _, c := range w.columns {
		if !c.added {
			continue
		}
		if value := c.value(row); value != "" {
			rec.Unknown += `,"` + c.name + `":` + report.JSON(value)
		}
	}
	w.line = rec.Append(w.line[:0])
	_, err = w.out.Write(w.line)
	return err
}

// Flush comes after the last row.
func (w *Writer[Row]) Flush() error { return w.out.Flush() }

func cell(value any) string {
	if n, ok := value.(int); ok {
		return strconv.Itoa(n)
	}
	return fmt.Sprint(value)
}

// unlessZero leaves a number out where zero means that there is none.
func unlessZero(n int) any {
	if n == 0 {
		return ""
	}
	return n
}
