package diff

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/table"
	"pipecrawl/internal/verdict"
)

// A Format writes one difference after another.
type Format func(io.Writer) func(*Difference) error

// Formats are the values of --format.
var Formats = map[string]Format{"jsonl": jsonLines, "text": textLines, "csv": csvRows}

func jsonLines(w io.Writer) func(*Difference) error {
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	return func(d *Difference) error { return lines.Encode(d) }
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
		_, err := fmt.Fprintln(w, cli.Printable(line))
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

// Explain puts into words what a difference holds beside its URLs.
func (d *Difference) Explain() string {
	var parts []string
	if d.Status != 0 || d.Error != "" {
		parts = append(parts, verdict.Answer(d.Status, d.Error))
	}
	if d.Detail != "" {
		parts = append(parts, d.Detail)
	}
	for _, f := range facts {
		switch is, changed := d.New[f.name]; {
		case !changed:
		case f.name == "main_hash":
			parts = append(parts, "main text")
		default:
			parts = append(parts, fmt.Sprintf("%s: %#v -> %#v", f.name, d.Old[f.name], is))
		}
	}
	return strings.Join(parts, "; ")
}
