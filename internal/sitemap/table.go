package sitemap

import (
	"encoding/csv"
	"io"
	"strings"

	"pipecrawl/internal/durable"
)

// A table is a CSV file that a spreadsheet opens as text and numbers only.
type table struct{ csv *csv.Writer }

func writeTable(path, header string, fill func(*table) error) error {
	return durable.Write(path, 0o666, func(w io.Writer) error {
		t := &table{csv.NewWriter(w)}
		if err := t.row(strings.Split(header, ",")...); err != nil {
			return err
		}
		if err := fill(t); err != nil {
			return err
		}
		t.csv.Flush()
		return t.csv.Error()
	})
}

// row puts an apostrophe before what would start a formula: "=1+1" is a lawful host name.
func (t *table) row(cells ...string) error {
	for i, cell := range cells {
		if cell != "" && strings.IndexByte("=+-@\t\r", cell[0]) >= 0 {
			cells[i] = "'" + cell
		}
	}
	return t.csv.Write(cells)
}
