// Package htmldoc owns what a page says about itself and where it links to,
// in its markup and in its headers.
//
// It follows the tokens of a page and builds no tree, so a page of any shape
// costs time and memory in proportion to its size.
package htmldoc

import (
	"slices"
	"unsafe"

	"pipecrawl/internal/record"
)

// MaxLinks is the most links that are read from one page, repeated ones included.
const MaxLinks = 250_000

// A Link is a reference as the page writes it.
type Link struct {
	Href     string
	Kind     string // one of record's kinds
	Rel      string // in lower case
	InHeader bool   // then neither the page's base nor its charset applies

	alt        string
	start, end int    // of its text in Document.texts
	markup     string // in their place, of an anchor that was skimmed
}

// A Document is what a page holds.
type Document struct {
	Links   []Link // in the order of the page, headers first
	TooMany bool   // links beyond MaxLinks were left out
	Base    string // of the first <base> that has an href

	Title       string
	Description string
	Lang        string
	NoIndex     bool
	NoFollow    bool
	Hash        string // of the visible text, if there is any
	NeedsJS     bool

	Parsed bool // the body was read as HTML

	texts []byte
}

// A Parser reads one page after another in the same memory. The zero value is ready.
type Parser struct {
	Assets bool // also list images, scripts, styles and media

	doc     Document
	state   state
	tag     tag
	visible visibleText
	stretch stretch
}

// Parse reads a page. The result is valid until the next call, and for as long
// as the page's Body is unchanged.
//
// Only a page that answered 2xx has links: those of an error page would lead
// from one missing page to the next. An asset has none.
func (p *Parser) Parse(page *record.Record) *Document {
	if !p.read(page, p.scan) {
		p.read(page, p.tokenize)
	}
	return &p.doc
}

func (p *Parser) read(page *record.Record, lex func(body string) bool) bool {
	p.doc = Document{Links: p.doc.Links[:0], texts: p.doc.texts[:0]}
	p.state = state{xml: page.Type == "application/xhtml+xml"}
	p.visible.reset()
	if page.Status != 0 && !page.OK() || page.Kind == record.KindAsset {
		return true
	}
	p.readHeaders(page.Headers)
	if !page.HTML() {
		return true
	}
	if !lex(view(page.Body)) {
		return false
	}
	p.closeAnchor()
	p.doc.Parsed = true
	p.doc.Title = tidy(string(p.state.title), maxFact)
	p.doc.Hash = p.visible.hash()
	p.doc.NeedsJS = !page.Rendered && p.state.signs.needJS(p.visible.length())
	return true
}

// Anchor returns the text of one of the document's links, or else that of its image.
func (d *Document) Anchor(link *Link) string {
	start, end := link.start, link.end
	if link.markup != "" {
		start, d.texts = len(d.texts), appendSkimmed(d.texts, link.markup)
		end = len(d.texts)
	}
	if text := tidy(view(d.texts[start:end]), maxAnchor); text != "" {
		return text
	}
	return tidy(link.alt, maxAnchor)
}

func (p *Parser) add(link Link) bool {
	if len(p.doc.Links) == MaxLinks {
		p.doc.TooMany = true
		return false
	}
	if links := p.doc.Links; len(links) == cap(links) { // append would grow a long list in many small steps
		p.doc.Links = slices.Grow(links, min(len(links), MaxLinks-len(links)))
	}
	p.doc.Links = append(p.doc.Links, link)
	return true
}

// view gives bytes as a string, without a copy.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
