// Package htmldoc owns what a page says about itself and where it links to,
// in its markup and in its headers.
//
// It follows the tokens of a page and builds no tree, so a page of any shape
// costs time and memory in proportion to its size. Only a page that a browser
// shows in another order than it is written goes through a tree first; see Compose.
package htmldoc

import (
	"slices"
	"strings"
	"unsafe"

	"pipecrawl/internal/base/record"
)

// MaxLinks is the most links that are read from one page, repeated ones included.
const MaxLinks = 250_000

// A Link is a reference as the page writes it.
type Link struct {
	Href     string
	Kind     string // one of record's kinds
	Rel      string // in lower case
	InHeader bool   // then neither the page's base nor its charset applies
	Data     bool   // an alternate that is for programs, such as oEmbed
	Unnamed  bool   // an anchor that has neither text nor a label; set under Audit
	InBody   bool   // a <link> after the head, where search engines pass over a canonical or hreflang
	Delayed  bool   // a refresh that waits a second or more

	click      Click
	part       int32
	alt        string
	start, end int    // of its text in Document.texts, or with markup in the visible text
	markup     string // of an anchor that was skimmed
}

// An Alternate is a version of the page in a language.
type Alternate struct {
	Lang string
	Link
}

// A Document is what a page holds.
type Document struct {
	Links   []Link // in the order of the page, headers first
	TooMany bool   // links beyond MaxLinks were left out
	Base    string // of the first <base> that has an href

	HeadEnd string // the tag or "text" that ended the head

	AnchorsInRoutes bool // "?id=" in a route names a place on its page, as in docsify

	// Facts are those that name no URL.
	Facts record.Record

	// What the others are made from, as the page writes it.
	Refresh    *Link // that takes a browser elsewhere, so that the page is only a stub
	Alternates []Alternate
	NoAlt      []string // the sources of images that lack an alt
	IDs        []string // that a fragment can name
	TooManyIDs bool     // those beyond MaxLinks were left out

	hasMain bool
	regions []region // of each part of the page
	texts   []byte
	visible visibleText
}

// A Parser reads one page after another in the same memory. The zero value is ready.
type Parser struct {
	Agent  string // the value of --robots-agent, if any
	Assets bool   // also list what a page loads
	Styles bool   // also list what a style sheet loads
	IDs    bool   // list the ids
	Audit  bool   // check JSON-LD, and find unnamed anchors

	doc     Document
	state   state
	tag     tag
	stretch stretch

	visible, main        visibleText
	outer                []scope // around state.open
	partStarts, cells    []int   // in visible
	buttons              []int   // the same
	mainCells            []int   // in main
	mainParts, linkTexts []span  // of visible
	images               []image
	measure              measure
	around               [2]measure // of the text before and after the main text
	core                 core

	marker *marker // set by Marks only
}

// Parse reads a page. The result is valid until the next call, and for as long
// as the page's Body is unchanged.
//
// Only a page that answered 2xx has links: those of an error page would lead
// from one missing page to the next. Nor has a page that is only checked,
// unless it is a style sheet.
func (p *Parser) Parse(page *record.Record) *Document {
	p.readAny(page)
	if p.state.reordered && !p.state.xml {
		shown := *page
		if shown.Body = composed(page.Body); shown.Body != nil {
			p.readAny(&shown)
		}
	}
	return &p.doc
}

func (p *Parser) readAny(page *record.Record) {
	if !p.read(page, p.scan) {
		p.read(page, p.tokenize)
	}
}

func (p *Parser) reset(page *record.Record) {
	p.doc = Document{Links: p.doc.Links[:0], IDs: p.doc.IDs[:0], texts: p.doc.texts[:0], regions: p.doc.regions[:0]}
	p.state = state{xml: page.Type == "application/xhtml+xml"}
	p.visible, p.linkTexts, p.images = p.visible[:0], p.linkTexts[:0], p.images[:0]
	p.outer, p.partStarts, p.cells, p.buttons = p.outer[:0], p.partStarts[:0], p.cells[:0], p.buttons[:0]
	p.enter(scope{})
}

func (p *Parser) read(page *record.Record, lex func(body string) bool) bool {
	p.reset(page)
	if page.Status != 0 && !page.OK() {
		return true
	}
	if p.Styles && page.Type == "text/css" {
		p.readStyles(view(page.Body))
	}
	if page.CheckedOnly() {
		return true
	}
	p.readHeaders(page.Headers)
	if !page.HTML() {
		return true
	}
	if !lex(view(page.Body)) {
		return false
	}
	p.finish(page)
	return true
}

// Anchor returns the text of one of the document's links, or else that of its image.
func (d *Document) Anchor(link *Link) string {
	start, end := link.start, link.end
	if link.markup != "" {
		if text := strings.Trim(view(d.visible[start:end]), string(tagMark)); strings.IndexByte(text, tagMark) < 0 {
			return tidy(text, maxAnchor) // no tag parts its words
		}
		start, d.texts = len(d.texts), appendSkimmed(d.texts, link.markup)
		end = len(d.texts)
	}
	if text := tidy(view(d.texts[start:end]), maxAnchor); text != "" {
		return text
	}
	return tidy(link.alt, maxAnchor)
}

// Repeats reports whether an anchor is known to be written just like another.
func (l *Link) Repeats(other *Link) bool { return l.markup != "" && l.markup == other.markup }

func (p *Parser) add(link Link) bool {
	if len(p.doc.Links) == MaxLinks {
		p.doc.TooMany = true
		return false
	}
	if links := p.doc.Links; len(links) == cap(links) { // append would grow a long list in many small steps
		p.doc.Links = slices.Grow(links, min(len(links), MaxLinks-len(links)))
	}
	link.part = p.part()
	p.doc.Links = append(p.doc.Links, link)
	return true
}

// view gives bytes as a string, without a copy.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
