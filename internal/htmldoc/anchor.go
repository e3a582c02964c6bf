package htmldoc

import (
	"math/bits"
	"strings"

	"pipecrawl/internal/record"
	"pipecrawl/internal/simd"
)

// plainAnchor takes an anchor that skimming has passed whole. Most repeat a
// target, so their text is left in the markup until it is asked for.
func (s *scanner) plainAnchor(start, end int) {
	const usual = `<a href="`
	link := Link{Kind: record.KindA, markup: s.body[start:end]}
	if value := start + len(usual); strings.HasPrefix(link.markup, usual) {
		if stop := s.stretch.endOfPlainValue(value); s.body[stop] == '"' {
			link.Href = s.body[value:stop]
			s.addHyperlink(link)
			return
		}
	}
	s.readTag(start + len("<"))
	if href, ok := s.tag.href(); ok {
		link.Href = href
		s.addHyperlink(link)
	}
}

// endOfPlainValue returns the place of the next quote, which the stretch must have, or of what may need decoding before it.
func (st *stretch) endOfPlainValue(at int) int {
	for offset := uint(at - st.start); ; offset += simd.BlockSize - offset%simd.BlockSize {
		m := &st.masks[offset/simd.BlockSize]
		if stops := (m[quote] | m[ampersandOrApostrophe] | m[otherSpace]) >> (offset % simd.BlockSize); stops != 0 {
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
