package diff

import (
	"fmt"
	"io"
	"strconv"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/table"
)

// A Format writes one difference after another.
type Format func(io.Writer) func(*Difference) error

// Formats are the values of --format.
var Formats = map[string]Format{"jsonl": jsonLines, "text": textLines, "csv": csvRows}

func jsonLines(w io.Writer) func(*Difference) error {
	return func(d *Difference) error {
		_, err := fmt.Fprintln(w, report.JSON(d))
		return err
	}
}

func textLines(w io.Writer) func(*Difference) error {
	return func(d *Difference) error {
		line := fmt.Sprintf("%-11s  %s", d.Change, d.URL)
		if d.To != "" {
			line += " -> " + d.To
		}
		if words := d.Explain(); words != "" {
			line += "  (" + words + ")"
		}
		if d.Suggest != "" {
			line += "  now at " + d.Suggest
		}
		line = cli.Printable(line)
		for _, p := range d.Text {
			if p.Old != "" {
				line += "\n  - " + cli.Printable(p.Old)
			}
			if p.New != "" {
				line += "\n  + " + cli.Printable(p.New)
			}
		}
		_, err := fmt.Fprintln(w, line)
		return err
	}
}

func csvRows(w io.Writer) func(*Difference) error {
	rows, begun := table.NewWriter(w), false
	return func(d *Difference) error {
		if !begun {
			if err := rows.Row("url", "change", "to", "status", "suggest", "detail"); err != nil {
				return err
			}
			begun = true
		}
		status := d.Error
		if d.Status != 0 {
			status = strconv.Itoa(d.Status)
		}
		return rows.Row(d.URL, d.Change, d.To, status, d.Suggest, d.Explain())
	}
}
