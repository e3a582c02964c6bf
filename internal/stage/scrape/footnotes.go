package scrape

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// footnoteName is that of an element that holds a footnote's text, and has its number as id.
const footnoteName = "x-footnote"

var (
	noteReference = cascadia.MustCompile(`a[href^="#"][role=doc-noteref], a[href^="#"].footnote-ref, a[href^="#"].footnote-reference, a[data-footnote-ref], sup > a[href^="#"]`)
	noteBody      = cascadia.MustCompile("li[id], aside[id], [id][role=doc-footnote], [id][role=doc-endnote], [id].footnote, [id].footnote-definition")
	noteMark      = cascadia.MustCompile(`[role=doc-backlink], .footnote-backref, .footnote-back, .reversefootnote, [data-footnote-backref], .mw-cite-backlink, ` +
		`.footnote > .label, .footnote-definition-label, a[href^="#fnref"], a[href^="#"]:contains("↩")`)
	noteRule = cascadia.MustCompile(".footnotes > hr, .footnote > hr, hr.footnotes-sep")
)

// simplifyFootnotes numbers the notes that the text refers to. They move to the end.
func simplifyFootnotes(doc *html.Node) {
	references := noteReference.MatchAll(doc)
	if references == nil {
		return
	}
	notes, count := map[string]*html.Node{}, 0
	for _, n := range noteBody.MatchAll(doc) {
		notes[attribute(n, "id")] = n
	}
	for _, a := range references {
		id, _ := url.PathUnescape(strings.TrimPrefix(attribute(a, "href"), "#"))
		note := notes[id]
		if note == nil || a.Parent == nil {
			continue
		}
		if note.Data != footnoteName {
			count++
			makeFootnote(note, count)
			dom.RemoveNode(note)
			doc.AppendChild(note)
		}
		if a.Parent != nil && a.Parent.DataAtom == atom.Sup && a.Parent.FirstChild == a.Parent.LastChild {
			a = a.Parent
		}
		replace(a, literal("[^"+attribute(note, "id")+"]"))
	}
	for _, rule := range noteRule.MatchAll(doc) {
		dom.RemoveNode(rule)
	}
}

func makeFootnote(note *html.Node, number int) {
	for _, mark := range cascadia.QueryAll(note, noteMark) {
		dom.RemoveNode(mark)
	}
	note.Data, note.DataAtom, note.Attr = footnoteName, 0, []html.Attribute{{Key: "id", Val: strconv.Itoa(number)}}
}
