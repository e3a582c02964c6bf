package htmldoc

import (
	"math/bits"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/simd"
)

// plainAnchor takes an anchor that skimming has passed whole, unless it needs a closer look.
// Most repeat a target, so their text is left in the markup until it is asked for.
func (s *scanner) plainAnchor(start, end int, text span) bool {
	link := Link{Kind: record.KindA, markup: s.body[start:end], start: text.start, end: text.end}
	if s.Audit && !hasText(link.markup) {
		return false
	}
	var ok bool
	link.Href, ok = s.plainHref(start)
	if s.state.open.region == noRegion && strings.HasPrefix(link.Href, "#") {
		return false // it may be a skip link
	}
	if ok && s.addHyperlink(link) {
		s.linkTexts = append(s.linkTexts, text)
	}
	return true
}

func (s *scanner) plainHref(start int) (string, bool) {
	const usual = `<a href="`
	if value := start + len(usual); strings.HasPrefix(s.body[start:], usual) {
		if stop := s.stretch.endOfPlainValue(value); s.body[stop] == '"' && strings.IndexByte(s.body[value:stop], '\r') < 0 {
			return s.body[value:stop], true
		}
	}
	s.tag.read(s.body, start+len("<"))
	return s.tag.href()
}

// hasText looks at the end of markup that skimming has passed. It may say no too often.
func hasText(markup string) bool {
	for strings.HasSuffix(markup, ">") {
		markup = markup[:max(strings.LastIndexByte(markup, '<'), 0)]
	}
	return markup != "" && markup[len(markup)-1]-'!' <= '~'-'!' && strings.LastIndexByte(markup, '<') < strings.LastIndexByte(markup, '>')
}

// endOfPlainValue returns the place of the next quote, which the stretch must have, or of a reference before it.
func (st *stretch) endOfPlainValue(at int) int {
	for offset := uint(at - st.start); ; offset += simd.BlockSize - offset%simd.BlockSize {
		m := &st.masks[offset/simd.BlockSize]
		if stops := (m[quote] | m[ampersandOrApostrophe]) >> (offset % simd.BlockSize); stops != 0 {
			return st.start + int(offset) + bits.TrailingZeros64(stops)
		}
	}
}

// appendSkimmed adds the text of markup that skimming has passed.
func appendSkimmed(b []byte, markup string) []byte {
	for markup != "" {
		name, at := readName(markup, len("<")+strings.Count(markup[:2], "/"), endsName)
		if partsWords(name) {
			b = append(b, ' ')
		}
		at = indexFrom(markup, at, '>') + 1
		next := indexFrom(markup, at, '<')
		b, markup = append(b, markup[at:next]...), markup[next:]
	}
	return b
}
