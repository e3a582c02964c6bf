package htmldoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/same"
)

// An image is an <img> that a visitor sees.
type image struct {
	source string
	part   int32
}

// finish sets the facts that need the whole page.
func (p *Parser) finish(page *record.Record) {
	p.closeAnchor()
	p.closeH1()
	d := &p.doc.Facts
	d.Counted, d.FactsVersion, d.Title = true, record.FactsVersion, tidy(string(p.state.title), maxFact)
	p.doc.HeadEnd = p.state.headEnd
	p.settleLinks()

	p.findMain()
	p.measure.take(p.joinMain(), p.mainCells)
	d.Words, d.Passages = p.measure.words, p.measure.passages()
	if len(p.measure.packed) > 0 {
		d.MainHash = same.Hash(p.measure.packed, p.measure.initials, p.measure.cells)
	}
	all := p.packAll()
	d.Hash, p.doc.visible = same.Hash(all[:]...), p.visible
	d.NeedsJS = !page.Rendered && p.state.signs.needJS(len(all[0])+len(all[1])+len(all[2]), d.Words)
	d.NotFound, d.LoadMore = p.state.signs.notFound, p.state.signs.scripts && p.hasMoreButton()
	p.doc.AnchorsInRoutes = p.state.signs.docsify
	d.CoreHash = p.coreHash(page.URL)
}

// packAll returns the packed visible text, in pieces. If the main text is one part of it, as it mostly is, that is not packed again.
func (p *Parser) packAll() (pieces [3][]byte) {
	main := span{}
	if len(p.mainParts) == 1 {
		main, pieces[1] = p.mainParts[0], p.measure.packed
	}
	for i, text := range [...]visibleText{p.visible[:main.start], p.visible[main.end:]} {
		p.main = append(p.main[:0], text...).padded()
		p.around[i].pack(p.main)
		pieces[2*i] = p.around[i].packed
	}
	return pieces
}

// MainText returns that of the page last parsed, with a space for each tag. It is valid until the next call of a method.
func (p *Parser) MainText() []byte { return p.joinMain().spaced() }

// Pictures returns the sources of the images in the main text of the page last parsed.
func (p *Parser) Pictures() (sources []string) {
	for _, image := range p.images {
		if p.doc.isMain(image.part) {
			sources = append(sources, image.source)
		}
	}
	return sources
}

func (p *Parser) meta(t *tag) {
	content := t.get("content")
	switch name := strings.ToLower(strings.TrimSpace(t.get("name"))); name {
	case "description":
		p.doc.Facts.Description = cmp.Or(p.doc.Facts.Description, tidy(content, maxFact))
	case "generator":
		p.state.signs.generated = true
	case "viewport":
		p.doc.Facts.Viewport = true
	default:
		p.obey(name, content)
	}
	if strings.EqualFold(strings.TrimSpace(t.get("http-equiv")), "refresh") {
		p.addRefresh(content, false)
	}
}

func (p *Parser) openH1() {
	p.closeH1()
	p.doc.Facts.H1Count++
	p.state.inH1, p.state.h1At, p.state.h1Alt = true, len(p.visible), ""
}

func (p *Parser) closeH1() {
	s := &p.state
	if !s.inH1 {
		return
	}
	text := tidy(view(visibleText(bytes.ReplaceAll(p.visible[s.h1At:], []byte{tagMark}, nil)).spaced()), maxFact)
	p.doc.Facts.H1 = cmp.Or(p.doc.Facts.H1, text, tidy(s.h1Alt, maxFact))
	headsContent := s.open.region == mainRegion || s.open.region == noRegion && s.signs.hasMount
	s.inH1, s.signs.headed = false, s.signs.headed || text != "" && headsContent
}

func (p *Parser) image(t *tag) {
	s := &p.state
	alt, hasAlt := t.lookup("alt")
	if s.anchor && p.doc.Links[s.anchorAt].alt == "" {
		p.doc.Links[s.anchorAt].alt = alt
	}
	source := imageSource(t)
	s.h1Alt = cmp.Or(s.h1Alt, alt)
	if isBlank(source) || isPixel(t) {
		return
	}
	if len(p.images) < MaxLinks {
		p.images = append(p.images, image{source, p.part()})
	}
	needsAlt := !s.noscript && !isLabelled(t) && !isHidden(t) && !isDecoration(t)
	if needsAlt && !hasAlt && len(p.doc.NoAlt) < MaxLinks {
		p.doc.NoAlt = append(p.doc.NoAlt, source)
	}
}

// isPixel recognises an image that only counts visitors.
func isPixel(t *tag) bool {
	width, height := t.get("width"), t.get("height")
	return (width == "0" || width == "1") && (height == "" || height == "0" || height == "1")
}

func isLabelled(t *tag) bool {
	return !isBlank(t.get("aria-label")) || !isBlank(t.get("aria-labelledby")) || !isBlank(t.get("title"))
}

func isHidden(t *tag) bool { return t.has("hidden") || strings.EqualFold(t.get("aria-hidden"), "true") }

func isDecoration(t *tag) bool {
	role := strings.ToLower(t.get("role"))
	return role == "presentation" || role == "none"
}

func (p *Parser) addIDs(t *tag) {
	p.addID(t.get("id"))
	if t.name == "a" {
		p.addID(t.get("name"))
	}
}

func (p *Parser) addID(id string) {
	if id == "" {
		return
	}
	if len(p.doc.IDs) == MaxLinks {
		p.doc.TooManyIDs = true
		return
	}
	p.doc.IDs = append(p.doc.IDs, id)
}

// checkJSONLD allows the comment or CDATA marks that old templates put around any script.
func (p *Parser) checkJSONLD(text string) {
	for _, marks := range [][2]string{{"<!--", "-->"}, {"//<![CDATA[", "//]]>"}, {"/*<![CDATA[*/", "/*]]>*/"}, {"<![CDATA[", "]]>"}} {
		if inner, ok := strings.CutPrefix(strings.TrimSpace(text), marks[0]); ok {
			text = strings.TrimSuffix(inner, marks[1])
		}
	}
	if p.doc.Facts.JSONLDError != "" || isBlank(text) {
		return
	}
	if err := json.Unmarshal([]byte(strings.ReplaceAll(text, "\r", "\n")), new(json.RawMessage)); err != nil {
		p.doc.Facts.JSONLDError = err.Error()
	}
}
