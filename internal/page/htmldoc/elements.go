package htmldoc

import (
	"cmp"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
)

// state is where in the page the parser stands. Either lexer moves it on
// through start, end and text.
type state struct {
	xml            bool
	raw            string // the open element whose content is not markup
	svg            int    // how many such elements are open
	templates      int
	noscript       bool
	inNoscriptText bool // no end tag there ends noscript
	anchor         bool // the last <a> is open
	anchorAt       int  // its place in Links
	inTitle        bool
	inScript       bool
	inJSONLD       bool
	labelled       bool // the open anchor is
	anchorTextAt   int  // in the visible text
	open           scope
	controls       int    // buttons and the like, within plain scopes
	reordered      bool   // a browser shows the page in another order
	headEnd        string // what ended the head

	inH1  bool
	h1At  int // in the visible text
	h1Alt string

	hasTitle, hasBase bool
	title             []byte
	signs             signs
}

// start takes the start tag in p.tag, and returns the part of the page in which its element stands.
func (p *Parser) start() (part int32) {
	s, t := &p.state, &p.tag
	empty := t.selfClosing && p.closesItself()
	switch t.name {
	case "script", "style", "title", "textarea", "iframe", "noembed", "xmp", "plaintext":
		s.raw = t.name
	case "noscript":
		if !s.xml && !s.noscript && s.svg == 0 {
			s.raw = t.name
		}
	case "template":
		s.reordered = s.reordered || needsComposing(t)
		s.signs.notFound = s.signs.notFound || slices.Contains(notFoundDigests, t.get("data-dgst"))
		// A template is inert, unless it is a shadow root written out.
		if s.templates > 0 || !t.has("shadowrootmode") {
			s.templates++
		}
	}
	if s.templates == 0 {
		if !s.noscript {
			p.pageElement(t)
		}
		p.markTag(t.name)
		p.element(t)
	}
	part = p.part()
	if empty {
		p.end(t.name)
	} else if s.open.element == t.name && isVoid(t.name) {
		p.endRegion(t.name)
	}
	return part
}

// belongsInHead reports whether a browser's parser stays in the head at an element.
func belongsInHead(name string) bool {
	switch name {
	case "html", "head", "title", "meta", "link", "script", "style", "base", "noscript", "template", "basefont", "bgsound":
		return true
	}
	return false
}

// closesItself reports whether "/>" would close the element of p.tag, as it does not in HTML proper.
func (p *Parser) closesItself() bool { return p.state.xml || p.state.svg > 0 || p.tag.name == "svg" }

// pageElement takes what does not count within noscript.
func (p *Parser) pageElement(t *tag) {
	s := &p.state
	s.signs.start(t, len(p.visible))
	if s.headEnd == "" && !belongsInHead(t.name) {
		s.headEnd = "<" + tidy(t.name, maxLang) + ">"
	}
	if s.open.plain && isControl(t) {
		s.controls++
	}
	p.startRegion(t)
	switch t.name {
	case "td", "th":
		p.cells = append(p.cells, len(p.visible))
	case "button":
		if len(p.buttons) < maxButtons {
			p.buttons = append(p.buttons, len(p.visible))
		}
	case "base":
		if !s.hasBase {
			p.doc.Base, s.hasBase = t.lookup("href")
		}
	case "html":
		p.doc.Facts.Lang = tidy(cmp.Or(p.doc.Facts.Lang, t.get("lang"), t.get("xml:lang")), maxLang)
	case "title":
		s.inTitle = !s.hasTitle && s.svg == 0
		s.hasTitle = s.hasTitle || s.inTitle
	case "script":
		s.inScript = runs(t)
		s.inJSONLD = p.Audit && strings.EqualFold(strings.TrimSpace(t.get("type")), "application/ld+json")
		s.signs.scripts = s.signs.scripts || s.inScript && (t.has("src") || t.has("href"))
	case "h1":
		p.openH1()
	case "h2", "h3", "h4", "h5", "h6":
		p.closeH1()
	}
}

func (p *Parser) element(t *tag) {
	s := &p.state
	switch t.name {
	case "a":
		p.openAnchor(t)
	case "area":
		if href, ok := t.lookup("href"); ok {
			p.addHyperlink(Link{Href: href, Kind: record.KindArea, Rel: relOf(t.get("rel")), alt: t.get("alt")})
		}
	case "frame", "iframe":
		if src := t.get("src"); !isBlank(src) {
			p.addHyperlink(Link{Href: src, Kind: record.KindFrame})
		}
	case "link":
		p.addRelated(Link{Href: t.get("href"), Rel: relOf(t.get("rel")), InBody: s.headEnd != ""}, t.get("type"), t.get("hreflang"))
	case "meta":
		p.meta(t)
	case "object":
		p.addEmbedded(t.get("data"), t.get("type"))
	case "embed":
		p.addEmbedded(t.get("src"), t.get("type"))
	case "noscript":
		s.noscript = s.noscript || s.raw == ""
	case "svg":
		s.svg++
	case "img":
		p.image(t)
	}
	if p.Assets {
		p.assets(t)
	}
	if p.IDs {
		p.addIDs(t)
	}
	if p.Audit && s.anchor && !s.labelled {
		s.labelled = isLabelled(t) || !isBlank(t.get("alt")) || t.name == "title" || t.name == "a" && isHidden(t)
	}
}

// readNoscript finds the links that a browser without scripts would show. To any other the content
// is text up to the end tag, so nothing that is left open in it may reach further.
func (p *Parser) readNoscript(content string, lex func(string) bool) bool {
	s, before := &p.state, p.state
	s.raw, s.noscript, s.inNoscriptText = "", true, true
	ok := lex(content)
	if s.anchorAt != before.anchorAt || !before.anchor {
		p.closeAnchor()
	}
	s.raw, s.noscript, s.inNoscriptText, s.svg, s.templates = before.raw, false, false, 0, 0
	return ok
}

func (p *Parser) end(name string) {
	s := &p.state
	s.raw, s.inTitle, s.inScript, s.inJSONLD = "", false, false, false
	if s.templates > 0 {
		if name == "template" {
			s.templates--
		}
		return
	}
	if !s.noscript {
		s.signs.end(p.visible)
	}
	switch name {
	case "a":
		p.closeAnchor()
	case "noscript":
		s.noscript = s.inNoscriptText
	case "svg":
		s.svg = max(s.svg-1, 0)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		p.closeH1()
	}
	p.markTag(name)
	if !s.noscript {
		p.endRegion(name)
	}
}

// text takes character data, with its references decoded.
func (p *Parser) text(text string) {
	switch s := &p.state; {
	case s.templates > 0:
	case s.raw == "" || s.raw == "textarea" || s.raw == "xmp" || s.raw == "plaintext":
		if s.anchor {
			p.doc.texts = append(p.doc.texts, text...)
		}
		if !s.noscript {
			p.visible.add(text)
		}
		if s.headEnd == "" && !s.noscript && !isBlank(strings.TrimPrefix(text, "\uFEFF")) {
			s.headEnd = "text"
		}
	case s.inTitle:
		s.title = append(s.title, text...)
	case s.inScript:
		s.signs.script(text)
	case s.inJSONLD:
		p.checkJSONLD(text)
	case s.raw == "noscript":
		p.readNoscript(text, p.tokenize)
	case s.raw == "style" && p.Assets:
		p.readStyles(strings.ReplaceAll(text, "\r\n", "\n"))
	}
}

// markTag notes a tag in the visible text. It keeps the words of an anchor or
// a heading apart where a browser starts a new line or cell.
func (p *Parser) markTag(name string) {
	s := &p.state
	p.visible = append(p.visible, tagMark)
	if (s.anchor || s.inH1) && partsWords(name) {
		p.visible = append(p.visible, ' ')
		p.doc.texts = append(p.doc.texts, ' ')
	}
}

func partsWords(name string) bool {
	switch name {
	case "br", "div", "p", "h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "td", "th", "tr", "hr", "pre",
		"article", "section", "header", "footer", "figure", "figcaption", "blockquote":
		return true
	}
	return false
}
