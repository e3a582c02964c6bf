package summary

import (
	"cmp"
	"fmt"
	"strings"

	"pipecrawl/internal/base/cli"
)

// A text is rows of a label and its lines. Whatever goes into a line loses its control codes.
type text struct {
	strings.Builder
	colour bool
	label  string // of the last line that had one
}

// The terminal's codes for styles.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

func (t *text) styled(style, s string) string {
	if !t.colour || style == plain {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

func (t *text) line(label, style, line string) {
	if line != "" {
		if label == t.label {
			label = ""
		}
		t.label = cmp.Or(label, t.label)
		fmt.Fprintf(t, "  %s %s\n", t.styled(faint, fmt.Sprintf("%-9s", label)), t.styled(style, cli.Printable(line)))
	}
}

func (t *text) row(label string, lines ...string) {
	for _, line := range lines {
		t.line(label, plain, line)
		label = ""
	}
}

func (t *text) command(label, command string) { t.line(label, bold, command) }

func (t *text) note(n Note) {
	t.row(n.Label, n.Text)
	for _, detail := range n.Details {
		t.row("", "  "+detail)
	}
	t.command("", n.Command)
}
