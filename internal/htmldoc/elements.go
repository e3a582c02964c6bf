package htmldoc

import (
	"cmp"
	"strings"

	"pipecrawl/internal/record"
)

// state is where in the page the parser stands. Either lexer moves it on
// through start, end and text.
type state struct {
	xml       bool
	raw       string // the open element whose content is not markup
	svg       int    // how many such elements are open
	templates int
	noscript  bool
	anchor    bool // the last <a> is open
	anchorAt  int  // its place in Links
	inTitle   bool
	inScript  bool

	hasTitle, hasBase bool
	title             []byte
	signs             signs
}

// start takes the start tag in p.tag.
func (p *Parser) start() {
	s, t := &p.state, &p.tag
	empty := t.selfClosing && p.closesItself()
	switch t.name {
	case "script", "style", "title", "textarea", "iframe", "noembed", "xmp", "plaintext":
		s.raw = t.name
	case "template":
		// A template is inert, unless it is a shadow root written out.
		if s.templates > 0 || !t.has("shadowrootmode") {
			s.templates++
		}
	}
	if s.templates == 0 {
		p.partWords(t.name)
		s.signs.start(t, p.visible.length())
		p.element(t)
	}
	if empty {
		p.end(t.name)
	}
}

// closesItself reports whether "/>" would close the element of p.tag, as it does not in HTML proper.
func (p *Parser) closesItself() bool { return p.state.xml || p.state.svg > 0 || p.tag.name == "svg" }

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
		p.addRelated(Link{Href: t.get("href"), Rel: relOf(t.get("rel"))})
	case "meta":
		p.meta(t)
	case "base":
		if !s.hasBase {
			p.doc.Base, s.hasBase = t.lookup("href")
		}
	case "html":
		p.doc.Lang = tidy(cmp.Or(p.doc.Lang, t.get("lang"), t.get("xml:lang")), maxLang)
	case "title":
		s.inTitle = !s.hasTitle && s.svg == 0
		s.hasTitle = s.hasTitle || s.inTitle
	case "script":
		s.inScript = runs(t)
		s.signs.scripts = s.signs.scripts || s.inScript && (t.has("src") || t.has("href"))
	case "noscript":
		s.noscript = true
	case "svg":
		s.svg++
	case "img":
		if s.anchor && p.doc.Links[s.anchorAt].alt == "" {
			p.doc.Links[s.anchorAt].alt = t.get("alt")
		}
	}
	if p.Assets {
		p.assets(t)
	}
}

func (p *Parser) end(name string) {
	s := &p.state
	s.raw, s.inTitle, s.inScript = "", false, false
	if s.templates > 0 {
		if name == "template" {
			s.templates--
		}
		return
	}
	s.signs.end(p.visible.length())
	switch name {
	case "a":
		p.closeAnchor()
	case "noscript":
		s.noscript = false
	case "svg":
		s.svg = max(s.svg-1, 0)
	default:
		p.partWords(name)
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
	case s.inTitle:
		s.title = append(s.title, text...)
	case s.inScript:
		s.signs.script(text)
	}
}

func (p *Parser) openAnchor(t *tag) {
	p.closeAnchor()
	if href, ok := t.href(); ok {
		p.state.anchorAt = len(p.doc.Links)
		p.state.anchor = p.addHyperlink(Link{Href: href, Kind: record.KindA, Rel: relOf(t.get("rel")), start: len(p.doc.texts)})
	}
}

func (p *Parser) closeAnchor() {
	if p.state.anchor {
		p.doc.Links[p.state.anchorAt].end = len(p.doc.texts)
		p.state.anchor = false
	}
}

func (p *Parser) addHyperlink(link Link) bool {
	p.state.signs.link(link.Href)
	return p.add(link)
}

// partWords keeps the words of an anchor apart where a browser starts a new line or cell.
func (p *Parser) partWords(name string) {
	if p.state.anchor && partsWords(name) {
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

func (p *Parser) meta(t *tag) {
	content := t.get("content")
	switch strings.ToLower(strings.TrimSpace(t.get("name"))) {
	case "description":
		p.doc.Description = cmp.Or(p.doc.Description, tidy(content, maxFact))
	case "robots", agent:
		p.obey(content)
	}
	if strings.EqualFold(strings.TrimSpace(t.get("http-equiv")), "refresh") {
		if href := refreshTarget(content); href != "" {
			p.state.signs.refresh = true
			p.add(Link{Href: href, Kind: record.KindRefresh})
		}
	}
}

// addRelated takes a <link> or one link of a Link header, whose kind its relation decides.
func (p *Parser) addRelated(link Link) {
	link.Kind = kindOf(link.Rel)
	if link.Kind != "" && !isBlank(link.Href) && (p.Assets || link.Kind != record.KindAsset) {
		p.add(link)
	}
}

func kindOf(rel string) (kind string) {
	for word := range strings.FieldsSeq(rel) {
		switch word {
		case "stylesheet", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon",
			"manifest", "preload", "modulepreload":
			return record.KindAsset // also as "alternate stylesheet"
		case record.KindCanonical:
			kind = word
		case record.KindAlternate, record.KindNext, record.KindPrev:
			kind = cmp.Or(kind, word)
		case "previous":
			kind = cmp.Or(kind, record.KindPrev)
		}
	}
	return kind
}

func relOf(written string) string {
	if written == "" {
		return ""
	}
	return tidy(strings.ToLower(written), maxAnchor)
}

// NoFollow reports whether the link itself asks not to be followed.
func (l *Link) NoFollow() bool {
	for word := range strings.FieldsFuncSeq(l.Rel, isListSeparator) {
		if word == "nofollow" {
			return true
		}
	}
	return false
}
