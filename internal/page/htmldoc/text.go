package htmldoc

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The most bytes that are kept of a page's texts.
const (
	maxAnchor = 200
	maxFact   = 1000
	maxLang   = 64
)

// spaces are HTML's white space.
const spaces = " \t\n\f\r"

func isBlank(s string) bool { return strings.TrimLeft(s, spaces) == "" }

// tidy returns text as one line of at most limit bytes, with single spaces between its words.
func tidy(text string, limit int) string {
	if isTidy(text) && len(text) <= limit {
		return text
	}
	line := make([]byte, 0, min(len(text), limit))
	gap := 0
	for _, r := range text {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			gap = min(len(line), 1)
		case len(line)+gap+utf8.RuneLen(r) > limit:
			return view(line)
		default:
			line, gap = utf8.AppendRune(append(line, " "[:gap]...), r), 0
		}
	}
	return view(line)
}

func isTidy(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-'!' > '~'-'!' && (c != ' ' || i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return false
		}
	}
	return true
}
