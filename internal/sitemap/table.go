package sitemap

import (
	"io"
	"strings"

	"pipecrawl/internal/durable"
)

// A table is a CSV file that a spreadsheet opens as text and numbers only.
//
// It is not encoding/csv, which would leave a semicolon unquoted: where that
// is the list separator, the rest of a URL would become a cell of its own.
type table struct {
	out  io.Writer
	line []byte
}

func writeTable(path, header string, fill func(*table) error) error {
	return durable.Write(path, 0o666, func(w io.Writer) error {
		if _, err := io.WriteString(w, header+"\n"); err != nil {
			return err
		}
		return fill(&table{out: w})
	})
}

// row takes parts of canonical URLs and numbers, so no cell holds a blank or a line end.
func (t *table) row(cells ...string) error {
	t.line = t.line[:0]
	for _, cell := range cells {
		if cell != "" && strings.IndexByte("=+-@", cell[0]) >= 0 {
			cell = "'" + cell // "=1+1" is a lawful host name
		}
		if strings.Contains(cell, ",") || strings.Contains(cell, ";") || strings.Contains(cell, `"`) {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		t.line = append(append(t.line, cell...), ',')
	}
	t.line[len(t.line)-1] = '\n'
	_, err := t.out.Write(t.line)
	return err
}
