package scrape

import (
	"slices"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
)

// textOf returns an element's text: a line for each block, a tab between cells, and <pre> as it is.
func textOf(n *html.Node) string {
	var t text
	t.addChildren(n, n.Data == "pre" || n.Data == "script" || n.Data == "style" || n.Data == "textarea")
	return strings.TrimSpace(t.String())
}

// contentText is textOf for a page's content. A raised or lowered number does not run into the one before it.
func contentText(doc *html.Node) string {
	t := text{marksScripts: true}
	t.addChildren(doc, false)
	return strings.TrimSpace(t.String())
}

// scriptMark returns what is to stand before a <sup> or <sub>. "1st" and "H2O" need nothing.
func (t *text) scriptMark(n *html.Node) string {
	before, inner := t.String(), strings.TrimSpace(dom.CollectText(n))
	if t.gap != gapNone || before == "" || inner == "" || slices.Contains([]string{"st", "nd", "rd", "th", "e", "er", "®", "™"}, inner) {
		return ""
	} else if n.Data == "sup" {
		return "^"
	} else if unicode.IsDigit(rune(before[len(before)-1])) {
		return "_"
	}
	return ""
}

type text struct {
	strings.Builder
	marksScripts bool
	gap          int // what is to stand before the next word
}

// The gaps, of which the widest counts.
const (
	gapNone = iota
	gapWord
	gapCell
	gapLine
)

func (t *text) widen(gap int) { t.gap = max(t.gap, gap) }

func (t *text) write(s string) {
	t.WriteString([]string{"", " ", "\t", "\n"}[t.gap])
	t.WriteString(s)
	t.gap = gapNone
}

func (t *text) addChildren(parent *html.Node, verbatim bool) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode && verbatim:
			t.write(n.Data)
		case n.Type == html.TextNode:
			t.addWords(n.Data)
		case n.Type == html.ElementNode:
			t.addElement(n, verbatim)
		}
	}
}

func (t *text) addWords(s string) {
	if strings.TrimLeftFunc(s, unicode.IsSpace) != s {
		t.widen(gapWord)
	}
	if words := oneLine(s); words != "" {
		t.write(words)
	}
	if strings.TrimRightFunc(s, unicode.IsSpace) != s {
		t.widen(gapWord)
	}
}

func (t *text) addElement(n *html.Node, verbatim bool) {
	gap := gapNone
	switch name := n.Data; {
	case name == "script" || name == "style" || name == "template" || name == "noscript" || name == "iframe":
		return
	case t.marksScripts && (name == "sup" || name == "sub"):
		t.WriteString(t.scriptMark(n))
	case name == footnoteName:
		t.widen(gapLine)
		t.write("[^" + attribute(n, "id") + "]: " + oneLine(textOf(n)))
		return
	case name == "td" || name == "th":
		gap = gapCell
	case name == "p" && (n.Parent.Data == "td" || n.Parent.Data == "th"):
		gap = gapWord
	case name == "br" || name == "tr" || name == "caption" || name == "option" || name == "summary" || dom.NameIsBlockNode(name):
		gap = gapLine
	}
	t.widen(gap)
	t.addChildren(n, verbatim || n.Data == "pre")
	t.widen(gap)
}

// oneLine returns text on one line, with single spaces.
func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
