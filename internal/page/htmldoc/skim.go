package htmldoc

import (
	"math"
	"math/bits"
	"unsafe"

	"pipecrawl/internal/base/simd"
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
	endOfAttribute // that may matter
	space          // and a few more bytes, which a class must have beside those
	letterOOrN
)

var marked = simd.NewClasses([8]string{
	less: "<", greater: ">", quote: `"`, ampersandOrApostrophe: "&'", equals: "=", endOfAttribute: "dDeElL", space: spaces + "\x00)*,-", letterOOrN: "oOnN",
})

// A stretch is the part of the body for which there are masks.
type stretch struct {
	start, end int
	used       bool // skimming has stopped only because it ends
	masks      [stretchBlocks]simd.Masks
	visible    [stretchBlocks]uint64
}

const stretchBlocks = 64

// skims reports whether text and most tags now change nothing but the visible text.
func (s *state) skims() bool {
	return s.headEnd != "" && !s.open.plain && !s.anchor && !s.inH1 && !s.noscript && !s.signs.inMount && s.templates == 0 && s.svg == 0 && s.raw == ""
}

// skim goes on from one stretch to the next for as long as it gets further.
func (s *scanner) skim(at int) int {
	for {
		s.stretch.used = false
		stop := s.skimStretch(at)
		if !s.stretch.used || stop == at {
			return stop
		}
		at, s.stretch.end = stop, 0
	}
}

func (s *scanner) skimStretch(at int) int {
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
	for len(s.cells) > 0 && s.cells[len(s.cells)-1] >= len(s.visible) { // the scanner takes that tag again
		s.cells = s.cells[:len(s.cells)-1]
	}
	return stop
}

// pass marks the visible text from a place outside any tag, and returns where skimming must stop.
//
// It rests on one trick. Adding a bit to a run of ones carries to the end of
// the run, which finds the next ">" for all the "<" of a block at once.
func (s *scanner) pass(body []byte, at int) int {
	st := &s.stretch
	var tagCarry, valueCarry uint64           // from one block to the next
	anchorAt := noAnchor                      // nothing in an anchor counts as passed until it is closed
	anchorTextAt, textAt := 0, len(s.visible) // in the visible text: of that anchor, and of the block
	watched := alwaysWatched | s.state.open.watched
	if s.state.open.region == noRegion {
		watched |= watchedIfUnmarked
	}
	tagAt, i := at, uint(at-st.start)/simd.BlockSize
	unread := ^uint64(0) << (uint(at-st.start) % simd.BlockSize)
	for at = st.start + int(i)*simd.BlockSize; at < st.end; at, i, unread = at+simd.BlockSize, i+1, ^uint64(0) {
		m, before := &st.masks[i%stretchBlocks], &st.masks[(i-1)%stretchBlocks] // no tag reaches into the first block
		var inTag, ends uint64
		inTag, tagCarry = bits.Add64(^m[greater], m[less]&unread, tagCarry)
		inTag ^= ^m[greater]
		starts := m[less] & inTag
		inTag |= m[less]
		spaces := m[space]
		visible := unread & (starts | ^inTag) // a tag's "<" is its mark
		st.visible[i%stretchBlocks] = visible

		// In doubt is a tag with ">" in a value, a value in apostrophes, or space around "=".
		afterEquals := m[equals]<<1 | before[equals]>>63
		afterSpace := spaces<<1 | before[space]>>63
		opens := m[quote] & afterEquals & inTag
		ends, valueCarry = bits.Add64(^(m[quote]|m[greater])|opens, opens, valueCarry)
		doubts := ends&m[greater] | afterEquals&(spaces|m[ampersandOrApostrophe]) | afterSpace&m[equals]
		doubts &= inTag & unread
		named := m[equals] & (m[endOfAttribute]<<1 | before[endOfAttribute]>>63) & inTag & unread
		for ; named != 0; named &= named - 1 {
			if s.attributeMatters(at + bits.TrailingZeros64(named)) {
				doubts |= named & -named
			}
		}
		// The "e" of "hidden", "cookie" and "consent", by the letters before it.
		e, on := m[endOfAttribute], m[letterOOrN]
		pairs := (on<<3 | before[letterOOrN]>>61) & (on<<2 | before[letterOOrN]>>62 | on<<4 | before[letterOOrN]>>60)
		pairs |= (e<<1 | before[endOfAttribute]>>63) & (e<<2 | before[endOfAttribute]>>62) & (on>>1 | 1<<63)
		for words := e & pairs & inTag & unread; words != 0; words &= words - 1 {
			if wordMatters(s.body, at+bits.TrailingZeros64(words)) {
				doubts |= words & -words
			}
		}

		sure := (doubts - 1) &^ doubts
		for next := (starts | m[ampersandOrApostrophe]&unread&^inTag) & sure; next != 0; next &= next - 1 {
			place := at + bits.TrailingZeros64(next)
			switch opening := (*[openingSize]byte)(body[place:]); {
			case !matters(opening, watched):
			case anchorAt == noAnchor && string(opening[:3]) == "<a " && !s.state.xml: // there it may close itself
				anchorAt, anchorTextAt = place, textAt+bits.OnesCount64(visible&(next-1)&^next)
			case anchorAt != noAnchor && string(opening[:]) == "</a>" && place+openingSize <= st.end:
				if !s.plainAnchor(anchorAt, place, span{anchorTextAt, textAt + bits.OnesCount64(visible&(next-1)&^next)}) {
					return anchorAt
				}
				anchorAt = noAnchor
			case anchorAt == noAnchor && s.state.open.region != noRegion && matters(opening, cellOpenings):
				s.cells = append(s.cells, textAt+bits.OnesCount64(visible&(next-1)&^next))
			default:
				return min(place, anchorAt)
			}
		}
		textAt += bits.OnesCount64(visible)
		starts &= sure
		if starts != 0 {
			tagAt = at + bits.Len64(starts) - 1
		}
		if doubts != 0 {
			return min(tagAt, anchorAt)
		}
	}
	st.used = true
	if tagCarry != 0 {
		return min(tagAt, anchorAt)
	}
	return min(st.end, anchorAt)
}

const noAnchor = math.MaxInt
