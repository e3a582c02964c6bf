package htmldoc

import (
	"math"
	"math/bits"
	"strings"
	"unsafe"

	"pipecrawl/internal/record"
	"pipecrawl/internal/simd"
)

// Most of a page is text, plain anchors, and tags that say nothing to a crawler,
// such as <td class="x">. Skimming passes those 64 bytes at a time, by arithmetic
// on masks of their bytes. It takes a tag to run from "<" to the next ">", and
// stops before one where that may be wrong or that may matter, and before a
// reference. Those are left to the scanner, as are the last bytes of the page.

// The classes of bytes.
const (
	less = iota
	greater
	quote
	ampersandOrApostrophe
	equals
	endOfIDOrRel
	space
	otherSpace
)

var marked = simd.NewClasses([8]string{
	less: "<", greater: ">", quote: `"`, ampersandOrApostrophe: "&'", equals: "=", endOfIDOrRel: "dDlL", space: " ", otherSpace: "\t\n\f\r",
})

// A stretch is the part of the body for which there are masks.
type stretch struct {
	start, end int
	masks      [stretchBlocks]simd.Masks
	visible    [stretchBlocks]uint64
}

const stretchBlocks = 64

// skims reports whether text and most tags now change nothing but the visible text.
func (s *state) skims() bool {
	return !s.anchor && !s.noscript && !s.signs.inMount && s.templates == 0 && s.svg == 0 && s.raw == ""
}

func (s *scanner) skim(at int) int {
	st, body := &s.stretch, unsafe.Slice(unsafe.StringData(s.body), len(s.body))
	if at >= st.end {
		blocks := min(max(len(body)-at-openingSize, 0)/simd.BlockSize, stretchBlocks)
		if blocks == 0 {
			return at
		}
		st.start, st.end = at, at+blocks*simd.BlockSize
		marked.Mark(st.masks[:blocks], body[at:])
	}
	stop := s.pass(body, at)
	if stop > at {
		first, last := uint(at-st.start)/simd.BlockSize, uint(stop-1-st.start)/simd.BlockSize
		st.visible[last] &= ^uint64(0) >> (uint(st.start-stop) % simd.BlockSize)
		s.visible.addMarked(body[st.start+int(first)*simd.BlockSize:], st.visible[first:last+1])
	}
	return stop
}

// pass marks the visible text from a place outside any tag, and returns where skimming must stop.
//
// It rests on one trick. Adding a bit to a run of ones carries to the end of
// the run, which finds the next ">" for all the "<" of a block at once.
func (s *scanner) pass(body []byte, at int) int {
	st := &s.stretch
	var tagCarry, valueCarry, equalsCarry, nameCarry uint64 // from one block to the next
	anchorAt := noAnchor                                    // nothing in an anchor counts as passed until it is closed
	tagAt, i := at, uint(at-st.start)/simd.BlockSize
	unread := ^uint64(0) << (uint(at-st.start) % simd.BlockSize)
	for at = st.start + int(i)*simd.BlockSize; at < st.end; at, i, unread = at+simd.BlockSize, i+1, ^uint64(0) {
		m := &st.masks[i%stretchBlocks]
		var inTag, ends uint64
		inTag, tagCarry = bits.Add64(^m[greater], m[less]&unread, tagCarry)
		inTag ^= ^m[greater]
		starts := m[less] & inTag
		inTag |= m[less]
		spaces := m[space] | m[otherSpace]
		st.visible[i%stretchBlocks] = unread &^ (inTag | spaces)

		// In doubt is a tag with ">" in a value, a value in apostrophes, or space
		// around "=". So is one with a rel, or an id, which may mark where an application lives.
		afterEquals, odd := m[equals]<<1|equalsCarry, spaces|m[endOfIDOrRel]
		opens := m[quote] & afterEquals & inTag
		inValue := ^(m[quote] | m[greater]) | opens
		ends, valueCarry = bits.Add64(inValue, opens, valueCarry)
		doubts := ends&m[greater] | afterEquals&(spaces|m[ampersandOrApostrophe]) | m[equals]&(odd<<1|nameCarry)
		doubts &= inTag & unread
		equalsCarry, nameCarry = m[equals]>>63, odd>>63

		sure := (doubts - 1) &^ doubts
		for next := (starts | m[ampersandOrApostrophe]&unread&^inTag) & sure; next != 0; next &= next - 1 {
			place := at + bits.TrailingZeros64(next)
			switch opening := (*[openingSize]byte)(body[place:]); {
			case !matters(opening):
			case anchorAt == noAnchor && string(opening[:3]) == "<a ":
				anchorAt = place
			case anchorAt != noAnchor && string(opening[:]) == "</a>" && place+openingSize <= st.end:
				s.plainAnchor(anchorAt, place)
				anchorAt = noAnchor
			default:
				return min(place, anchorAt)
			}
		}
		if starts &= sure; starts != 0 {
			tagAt = at + bits.Len64(starts) - 1
		}
		if doubts != 0 {
			return min(tagAt, anchorAt)
		}
	}
	if tagCarry != 0 {
		return min(tagAt, anchorAt)
	}
	return min(st.end, anchorAt)
}

const noAnchor = math.MaxInt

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

// elements are all those whose tags the parser acts on while it skims.
const elements = `/a a app-root area audio base embed frame html iframe image img input link meta noembed noscript
	object plaintext script source style svg template textarea title track use video xmp`

const openingSize = 4

// openings has a bit for each way in which something that matters may start.
// The bit is set for the bytes that it allows in each place.
var openings = func() (t [openingSize][256]uint64) {
	bit := uint64(1)
	add := func(allows func(place int, c byte) bool) {
		for place := range t {
			for c := range t[place] {
				if allows(place, byte(c)) {
					t[place][c] |= bit
				}
			}
		}
		bit <<= 1
	}
	add(func(place int, c byte) bool { return place != 0 || c == '&' })
	add(func(place int, c byte) bool { // "<" without a name
		return place == 0 && c == '<' || place == 1 && !isLetter(c) && c != '/' || place > 1
	})
	add(func(place int, c byte) bool { // "</" without one
		return place < 2 && c == "</"[place] || place == 2 && !isLetter(c) || place > 2
	})
	for name := range strings.FieldsSeq(elements) {
		opening := "<" + name
		add(func(place int, c byte) bool {
			if place < len(opening) {
				return c == opening[place] || isLetter(c) && c|0x20 == opening[place]
			}
			return place > len(opening) || classes[c]&endsName != 0
		})
	}
	return t
}()

// matters may say yes to a tag that only starts like one that does.
func matters(b *[openingSize]byte) bool {
	return openings[0][b[0]]&openings[1][b[1]]&openings[2][b[2]]&openings[3][b[3]] != 0
}
