package scrape

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"pipecrawl/internal/stage/scrape/fields"
	"pipecrawl/internal/store/table"
)

// A content is what was taken from one page.
type content struct {
	url, title     string
	text, markdown string
	fields         [][]string // in the order of the options
	leftOut        string
	truncated      bool
	fault          *fault
}

// A fault is why nothing was taken from a page.
type fault struct{ word, detail string }

// line returns the content as JSON. It has what was asked for even if that is empty.
func (c content) line(asked fields.Options) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	add := func(before string, value any) {
		b.WriteString(before)
		_ = encoder.Encode(value) // only strings, into memory
		b.Truncate(b.Len() - len("\n"))
	}

	add(`{"url":`, c.url)
	add(`,"title":`, c.title)
	if c.leftOut != "" {
		add(`,"left_out":`, c.leftOut)
	}
	if c.truncated {
		b.WriteString(`,"truncated":true`)
	}
	if c.fault != nil {
		add(`,"error":`, c.fault.word)
		add(`,"detail":`, c.fault.detail)
		return append(b.Bytes(), "}\n"...)
	}
	if asked.Text {
		add(`,"text":`, c.text)
	}
	if asked.Markdown {
		add(`,"markdown":`, c.markdown)
	}
	before := `,"fields":{`
	for i, values := range c.fields {
		add(before, asked.Fields[i].Name)
		add(":", values)
		before = ","
	}
	if len(c.fields) > 0 {
		b.WriteByte('}')
	}
	return append(b.Bytes(), "}\n"...)
}

// row returns the content as CSV. A field's values are the lines of its cell.
func (c content) row(asked fields.Options) []byte {
	values := make([]string, len(asked.Fields))
	for i := range c.fields {
		values[i] = strings.Join(c.fields[i], "\n")
	}
	word := ""
	if c.fault != nil {
		word = c.fault.word
	}
	return csvRow(asked, slices.Concat([]string{c.url, c.title}, values), c.text, c.markdown, word)
}

func header(asked fields.Options) []byte {
	names := []string{"url", "title"}
	for _, f := range asked.Fields {
		if slices.Contains([]string{"url", "title", "text", "markdown", "error"}, f.Name) {
			f.Name = "fields." + f.Name
		}
		names = append(names, f.Name)
	}
	return csvRow(asked, names, "text", "markdown", "error")
}

func csvRow(asked fields.Options, cells []string, text, markdown, fault string) []byte {
	if asked.Text {
		cells = append(cells, text)
	}
	if asked.Markdown {
		cells = append(cells, markdown)
	}
	var b bytes.Buffer
	_ = table.NewWriter(&b).Row(append(cells, fault)...) // into memory
	return b.Bytes()
}
