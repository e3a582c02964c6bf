package htmldoc

import (
	"pipecrawl/internal/base/record"
)

// A region is what a part of a page is for. The content is the main region,
// or if the page marks none, all that stands in no region. content.go says which element opens which.
type region uint8

const (
	noRegion region = iota
	mainRegion
	navRegion
	headerRegion
	footerRegion
	asideRegion
	otherRegion // hidden, a dialog, a skip link or a switch
)

var places = [...]string{
	noRegion: record.PlaceOutside, navRegion: record.PlaceNav, headerRegion: record.PlaceHeader,
	footerRegion: record.PlaceFooter, asideRegion: record.PlaceAside, otherRegion: record.PlaceOutside,
}

// A context is what holds within an element.
type context struct {
	region
	inArticle, inSection bool // the main region counts as both
}

// A scope is an open element that changes the context, or may turn out to.
type scope struct {
	context
	suspect
	element string
	depth   int    // of open elements of that name
	watched uint64 // the openings of its tags, and of those of the scopes around it
	plain   bool   // nothing in it is skimmed

	part, textAt, linksAt, controls, headings int // where the parser stood at its start
}

// maxScopes bounds the work for each tag. Elements beyond it open no scope.
const maxScopes = 32

// startRegion takes a start tag.
func (p *Parser) startRegion(t *tag) {
	if open := &p.state.open; open.plain && endsAtStart(open.element, t.name) {
		p.leave(len(p.outer))
	}
	p.eachScope(t.name, +1)
	open := p.state.open
	within, suspect := open.within(t)
	if within == open.context && suspect.test == nil || len(p.outer) == maxScopes {
		return
	}
	if within.region == mainRegion && open.region != mainRegion && !p.doc.hasMain {
		p.outer, open = p.outer[:0], scope{} // what is open around it may lack its end tag
	}
	p.outer = append(p.outer, open)
	p.enter(scope{
		context: within, suspect: suspect, element: t.name, depth: 1, watched: open.watched | watchFor[t.name],
		plain: open.plain || suspect.plain || watchFor[t.name] == 0,
		part:  len(p.doc.regions), textAt: len(p.visible), linksAt: len(p.linkTexts), controls: p.state.controls, headings: p.doc.Facts.H1Count,
	})
}

func (p *Parser) endRegion(name string) {
	if open := &p.state.open; open.plain && endsAtEnd(open.element, name) {
		p.leave(len(p.outer))
	}
	if closed := p.eachScope(name, -1); closed > 0 {
		p.leave(closed)
	}
}

// eachScope counts a tag in the scopes of its name, and returns the level of the outermost that it closes, or 0.
func (p *Parser) eachScope(name string, step int) (closed int) {
	for level, s := len(p.outer), &p.state.open; level > 0; level, s = level-1, &p.outer[level-1] {
		if s.element == name {
			if s.depth += step; s.depth == 0 {
				closed = level
			}
		}
	}
	return closed
}

// leave closes the scope at a level, and those within it.
func (p *Parser) leave(level int) {
	s := &p.state.open
	if level < len(p.outer) {
		s = &p.outer[level]
	}
	if s.test != nil && s.test(p, s) {
		for i := s.part; i < len(p.doc.regions); i++ {
			if p.doc.regions[i] == s.region {
				p.doc.regions[i] = s.becomes
			}
		}
	}
	p.enter(p.outer[level-1])
	p.outer = p.outer[:level-1]
}

// enter starts a new part of the page.
func (p *Parser) enter(s scope) {
	p.state.open = s
	p.doc.hasMain = p.doc.hasMain || s.region == mainRegion
	p.doc.regions, p.partStarts = append(p.doc.regions, s.region), append(p.partStarts, len(p.visible))
}

// part returns the number of the part in which the parser stands.
func (p *Parser) part() int32 { return int32(len(p.doc.regions) - 1) }

// Some elements need no end tag. These two rules may end one early, which keeps text, but never late.

func endsAtStart(open, name string) bool {
	switch open {
	case "p":
		return name != "br" && (partsWords(name) || isBlock(name))
	case "li", "dt", "dd", "option", "td", "th", "tr", "thead", "tbody", "tfoot", "caption":
		return name == open || open[0] == 'd' && (name == "dt" || name == "dd") || isCell(open) && (isCell(name) || name == "tr") || name == "tbody"
	}
	return false
}

func endsAtEnd(open, name string) bool {
	switch open {
	case "p":
		return name != open && (partsWords(name) || isBlock(name))
	case "li", "dt", "dd", "option", "td", "th", "tr", "thead", "tbody", "tfoot", "caption":
		return name == "ul" || name == "ol" || name == "dl" || name == "select" || name == "table"
	}
	return false
}

func isCell(name string) bool { return name == "td" || name == "th" }

func isBlock(name string) bool {
	switch name {
	case "aside", "details", "dialog", "dl", "form", "main", "nav", "ol", "table", "ul":
		return true
	}
	return false
}

func isVoid(name string) bool {
	switch name {
	case "area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr":
		return true
	}
	return false
}

func (d *Document) isMain(part int32) bool {
	r := d.regions[part]
	return r == mainRegion || r == noRegion && !d.hasMain
}

// InMain reports whether a link stands in the content.
func (d *Document) InMain(link *Link) bool { return d.isMain(link.part) }

// Place returns where on the page a link stands: one of record's places, or "" for the content and the head.
func (d *Document) Place(link *Link) string {
	if d.isMain(link.part) || link.Kind != record.KindA && link.Kind != record.KindArea && link.Kind != record.KindFrame {
		return ""
	}
	return places[d.regions[link.part]]
}

// findMain sets mainParts and mainCells, once the page has been read.
func (p *Parser) findMain() {
	p.mainParts, p.mainCells = p.mainParts[:0], p.mainCells[:0]
	starts, cells, joined := append(p.partStarts, len(p.visible)), p.cells, 0
	for i := range p.doc.regions {
		part, isMain := span{starts[i], starts[i+1]}, p.doc.isMain(int32(i))
		for ; len(cells) > 0 && cells[0] < part.end; cells = cells[1:] {
			if isMain {
				p.mainCells = append(p.mainCells, joined+cells[0]-part.start)
			}
		}
		if !isMain {
			continue
		}
		if last := len(p.mainParts) - 1; last >= 0 && p.mainParts[last].end == part.start {
			p.mainParts[last].end = part.end
		} else {
			p.mainParts = append(p.mainParts, part)
		}
		joined += part.size()
	}
}

// joinMain returns the main text, padded. It is valid until the next call.
func (p *Parser) joinMain() visibleText {
	p.main = p.main[:0]
	for _, part := range p.mainParts {
		p.main = append(p.main, p.visible[part.start:part.end]...)
	}
	p.main = p.main.padded()
	return p.main
}
