package main

import (
	"fmt"
	"regexp"
	"strings"
)

// flagLine is how pflag begins a flag's entry; the lines that go on with it are indented further.
var flagLine = regexp.MustCompile(`^ {2,6}(-.*?)(?:  +(.*))?$`)

// A roff is the source of a page, in the man macros.
type roff struct{ strings.Builder }

// sections writes the paragraphs of a help text under headings of that macro.
func (r *roff) sections(body, heading string) {
	current := ""
	under := func(name string) {
		if name == current {
			r.macro("PP")
		} else {
			r.macro(heading, name)
		}
		current = name
	}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(body), "\n\n") {
		switch label, rest, _ := strings.Cut(paragraph, ":"); {
		case label == "Usage":
			under("SYNOPSIS")
			r.verbatim(rest)
		case label == "Options":
			under("OPTIONS")
			r.flags(rest)
		case current == "OPTIONS" && label != "Examples":
			r.macro("SS", label)
			r.flags(rest)
		case label == "Examples":
			under("EXAMPLES")
			r.verbatim(rest)
		case current == "EXAMPLES":
			under(current)
			r.verbatim(paragraph)
		default:
			under("DESCRIPTION")
			r.prose(paragraph)
		}
	}
}

// prose is filled, but for indented lines, which are tables.
func (r *roff) prose(paragraph string) {
	for line := range strings.SplitSeq(paragraph, "\n") {
		if strings.HasPrefix(line, " ") {
			r.macro("nf")
			r.text(line)
			r.macro("fi")
		} else {
			r.text(line)
		}
	}
}

func (r *roff) verbatim(lines string) {
	r.macro("nf")
	for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
		r.text(strings.TrimSpace(line))
	}
	r.macro("fi")
}

func (r *roff) flags(entries string) {
	for line := range strings.SplitSeq(entries, "\n") {
		if match := flagLine.FindStringSubmatch(line); match != nil {
			r.macro("TP")
			r.macro("B", strings.TrimSuffix(match[1], "[=true|false]"))
			line = match[2]
		}
		line = strings.TrimSpace(line)
		if line != "" {
			r.text(line)
		}
	}
}

func (r *roff) macro(name string, args ...string) {
	r.WriteString("." + name)
	for _, arg := range args {
		r.WriteString(` "` + escape(arg) + `"`)
	}
	r.WriteByte('\n')
}

func (r *roff) text(line string) {
	if strings.HasPrefix(line, ".") {
		r.WriteString(`\&`)
	}
	r.WriteString(escape(line) + "\n")
}

// glyphs keep what roff would make typographic as it was typed, so that examples can be pasted.
var glyphs = map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}

func escape(text string) string {
	var b strings.Builder
	for _, c := range text {
		switch glyph, special := glyphs[c]; {
		case special:
			b.WriteString(glyph)
		case c > '~':
			fmt.Fprintf(&b, `\[u%04X]`, c)
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}
