package audit

import (
	"bufio"
	"context"
	"io"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
)

// A format writes findings. It ignores errors, since its bufio.Writer keeps the first.
type format interface {
	beginSite(a *Audit, g Gate, failing int)
	beginCheck(*Result)
	finding(*Finding)
	endCheck(*Result)
	endSite(*Audit)
	end()
}

var formats = []struct {
	name  string
	begin func(*bufio.Writer) format
}{
	{"jsonl", func(w *bufio.Writer) format { return jsonLines{out: w} }},
	{"text", func(w *bufio.Writer) format { return &outline{out: w, style: &textStyle} }},
	{"csv", beginCSV},
	{"markdown", func(w *bufio.Writer) format { return &outline{out: w, style: &markdownStyle} }},
	{"github", func(w *bufio.Writer) format { return &annotations{out: w} }},
	{"junit", beginJUnit},
	{"sarif", beginSARIF},
}

// Formats returns the names that NewWriter takes.
func Formats() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// A Writer writes findings in one format.
type Writer struct {
	out    *bufio.Writer
	format format
}

// NewWriter returns a Writer, which must be closed.
func NewWriter(name string, w io.Writer) (*Writer, error) {
	for _, f := range formats {
		if f.name == name {
			out := bufio.NewWriterSize(w, 64<<10)
			return &Writer{out, f.begin(out)}, nil
		}
	}
	return nil, cli.Usagef("there is no format %q; want one of %s", name, strings.Join(Formats(), ", "))
}

// Audit writes all the findings of one crawl.
func (w *Writer) Audit(ctx context.Context, a *Audit, g Gate) error {
	failing, _, err := a.Failing(ctx, g)
	if err != nil {
		return err
	}
	w.format.beginSite(a, g, failing)
	for _, r := range a.Results {
		w.format.beginCheck(r)
		if err := a.Each(ctx, r, w.Write); err != nil {
			return err
		}
		w.format.endCheck(r)
	}
	w.format.endSite(a)
	return w.out.Flush()
}

// Write writes one finding. Outside Audit it suits the formats jsonl and csv only.
func (w *Writer) Write(f *Finding) error {
	w.format.finding(f)
	_, err := w.out.Write(nil)
	return err
}

// Flush passes on what has been written so far.
func (w *Writer) Flush() error { return w.out.Flush() }

// Close ends the output, and leaves the underlying writer open.
func (w *Writer) Close() error {
	w.format.end()
	return w.out.Flush()
}

// findingsOnly is the part of a format that writes nothing around the findings.
type findingsOnly struct{}

func (findingsOnly) beginSite(*Audit, Gate, int) {}
func (findingsOnly) beginCheck(*Result)          {}
func (findingsOnly) endCheck(*Result)            {}
func (findingsOnly) endSite(*Audit)              {}
func (findingsOnly) end()                        {}

func write(out *bufio.Writer, parts ...string) {
	for _, part := range parts {
		_, _ = out.WriteString(part)
	}
}

// logCommands start a command anywhere in a line of the log of GitHub Actions or Azure Pipelines.
var logCommands = strings.NewReplacer("##[", "## [", "##vso[", "## vso[")

// plain makes a site's text safe for a terminal and for a build's log.
func plain(text string) string { return logCommands.Replace(cli.Printable(text)) }

// toJSON escapes what could start a command in a build's log.
func toJSON(value any) string { return strings.ReplaceAll(report.JSON(value), "##", `#\u0023`) }
