package htmldoc

import (
	"strings"

	"pipecrawl/internal/base/record"
)

// A region is a part of a page that has a role. The main text is that of the main
// region, or if the page marks none, that of no region.
type region uint8

const (
	noRegion region = iota
	mainRegion
	navRegion
	headerRegion
	footerRegion
	asideRegion
)

var places = [...]string{
	noRegion: record.PlaceOutside, navRegion: record.PlaceNav, headerRegion: record.PlaceHeader,
	footerRegion: record.PlaceFooter, asideRegion: record.PlaceAside,
}

// containers are the elements on which a role counts. Each needs its end tag.
const containers = "article aside div footer form header main nav section span table td ul"

func regionOf(t *tag) region {
	if role := t.get("role"); role != "" && watchFor[t.name] != 0 {
		role, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(role)), " ")
		switch role {
		case "main":
			return mainRegion
		case "navigation":
			return navRegion
		case "banner":
			return headerRegion
		case "contentinfo":
			return footerRegion
		case "complementary":
			return asideRegion
		}
	}
	switch t.name {
	case "main":
		return mainRegion
	case "nav":
		return navRegion
	case "header":
		return headerRegion
	case "footer":
		return footerRegion
	case "aside":
		return asideRegion
	}
	return noRegion
}

// An openRegion is the one in which the parser stands. Regions within it do not
// count, except a main one, which ends it.
type openRegion struct {
	region
	element string
	depth   int    // of open elements of that name
	watched uint64 // the openings of its tags
}

// A boundary is where in the visible text a region starts.
type boundary struct {
	at int
	region
}

func (p *Parser) startRegion(t *tag) {
	open := &p.state.open
	if open.region != mainRegion {
		if r := regionOf(t); r == mainRegion || r != noRegion && open.region == noRegion {
			p.enter(openRegion{region: r, element: t.name, watched: watchFor[t.name]})
		}
	}
	if t.name == open.element {
		open.depth++
	}
}

func (p *Parser) endRegion(name string) {
	if open := &p.state.open; name == open.element {
		open.depth--
		if open.depth == 0 {
			p.enter(openRegion{})
		}
	}
}

func (p *Parser) enter(open openRegion) {
	p.state.open = open
	p.doc.hasMain = p.doc.hasMain || open.region == mainRegion
	p.boundaries = append(p.boundaries, boundary{len(p.visible), open.region})
}

func (d *Document) isMain(r region) bool { return r == mainRegion || r == noRegion && !d.hasMain }

// InMain reports whether a link stands in the main text.
func (d *Document) InMain(link *Link) bool { return d.isMain(link.region) }

// Place returns where on the page a link stands: one of record's places, or "" for the main text and the head.
func (d *Document) Place(link *Link) string {
	if d.isMain(link.region) || link.Kind != record.KindA && link.Kind != record.KindArea && link.Kind != record.KindFrame {
		return ""
	}
	return places[link.region]
}

// findMain sets mainParts, once the page has been read.
func (p *Parser) findMain() {
	p.mainParts = p.mainParts[:0]
	var last boundary
	for _, next := range append(p.boundaries, boundary{at: len(p.visible)}) {
		if p.doc.isMain(last.region) {
			p.mainParts = append(p.mainParts, span{last.at, next.at})
		}
		last = next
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
