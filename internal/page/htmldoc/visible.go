package htmldoc

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"pipecrawl/internal/base/simd"
)

// visibleText is the text of a page as it stands, with a tagMark for each tag.
// That is the form in which skimming can copy it. A "<" of the text is a lessMark.
type visibleText []byte

const (
	tagMark  = '<'
	lessMark = 0
)

func (v *visibleText) add(text string) {
	for {
		i := strings.IndexByte(text, '<')
		if i < 0 {
			*v = append(*v, text...)
			return
		}
		*v, text = append(append(*v, text[:i]...), lessMark), text[i+1:]
	}
}

// addMarked adds the marked bytes of a stretch of blocks.
func (v *visibleText) addMarked(text []byte, masks []uint64) {
	b := slices.Grow(*v, len(masks)*simd.BlockSize)
	*v = b[:len(b)+simd.Keep(b[len(b):cap(b)], text, masks)]
}

// spaced turns the text, in place, into a plain one with a space for each tag.
func (v visibleText) spaced() []byte {
	for i, c := range v {
		v[i] = unmarked[c]
	}
	return v
}

var unmarked = func() (t [256]byte) {
	for c := range t {
		t[c] = byte(c)
	}
	t[tagMark], t[lessMark] = ' ', '<'
	return t
}()

func restoreLess(text []byte) {
	for i := bytes.IndexByte(text, lessMark); i >= 0; i = bytes.IndexByte(text, lessMark) {
		text[i], text = '<', text[i+1:]
	}
}

// size counts the bytes besides white space and tags.
func (v visibleText) size() int { return v.count(len(v)) }

func (v visibleText) longerThan(n int) bool { return v.count(n+1) > n }

func (v visibleText) count(limit int) (n int) {
	for i := 0; i < len(v) && n < limit; i++ {
		if v[i] != tagMark && classes[v[i]]&isSpace == 0 {
			n++
		}
	}
	return n
}

// A span is a part of a text.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// A measure takes a text apart, 64 bytes at a time.
type measure struct {
	packed   []byte   // the text less white space and tags, so that neither markup nor layout changes it
	initials []byte   // the first byte of each run of letters and digits, which shows where words part
	cells    []byte   // where in packed each cell of a table starts
	words    int      // runs between white space and tags that have a letter or digit; see weight for other scripts
	counted  []uint64 // for each block, a bit where each of those ends
	longest  [8]span  // of packed: the longest runs between tags, longest first

	masks [stretchBlocks]simd.Masks
	kept  [stretchBlocks]uint64
	first [stretchBlocks]uint64 // the initials
}

// The classes of bytes in a text.
const (
	textSpace = iota
	textOtherSpace
	textTag
	lettersAToO
	lettersPToZ
	digits
	startsRune // of more than one byte
)

var textClasses = func() *simd.Classes {
	var starts []byte
	for c := 0xc0; c <= 0xff; c++ {
		starts = append(starts, byte(c))
	}
	return simd.NewClasses([8]string{
		textSpace: " ", textOtherSpace: "\t\n\f\r", textTag: string(tagMark), startsRune: string(starts),
		lettersAToO: "abcdefghijklmnoABCDEFGHIJKLMNO", lettersPToZ: "pqrstuvwxyzPQRSTUVWXYZ", digits: "0123456789",
	})
}()

// padded ends the text with tags, up to a whole number of blocks.
func (v visibleText) padded() visibleText {
	for v = append(v, tagMark); len(v)%simd.BlockSize != 0; {
		v = append(v, tagMark)
	}
	return v
}

// pack sets packed alone, from a padded text.
func (m *measure) pack(text visibleText) { m.eachStretch(text, func(visibleText, int, int) {}) }

// eachStretch builds packed. It calls visit with the text from a stretch on, its number of blocks, and its place in packed.
func (m *measure) eachStretch(text visibleText, visit func(text visibleText, blocks, packedAt int)) {
	packed, n := slices.Grow(m.packed[:0], len(text))[:len(text)], 0
	for len(text) > 0 {
		blocks := min(len(text)/simd.BlockSize, stretchBlocks)
		textClasses.Mark(m.masks[:blocks], text)
		for i := range blocks {
			m.kept[i] = ^(m.masks[i][textSpace] | m.masks[i][textOtherSpace] | m.masks[i][textTag])
		}
		visit(text, blocks, n)
		n += simd.Keep(packed[n:], text, m.kept[:blocks])
		text = text[blocks*simd.BlockSize:]
	}
	m.packed = packed[:n]
	restoreLess(m.packed)
}

// take sets all of the measure, from a padded text and the places of its cells.
func (m *measure) take(text visibleText, cells []int) {
	m.longest, m.counted, m.initials, m.cells = [len(m.longest)]span{}, m.counted[:0], m.initials[:0], m.cells[:0]
	var carry, afterLetter uint64 // the latter: the bytes of a block that follow one of a letter
	quarters, nodeAt := 0, 0
	m.eachStretch(text, func(text visibleText, blocks, at int) {
		for i := range blocks {
			masks, kept := &m.masks[i], m.kept[i]
			runs, letters := kept, masks[lettersAToO]|masks[lettersPToZ]|masks[digits]
			var unspaced uint64
			follows := afterLetter | letters<<1
			afterLetter = letters >> 63
			for next := masks[startsRune]; next != 0; next &= next - 1 {
				r, size := utf8.DecodeRune(text[i*simd.BlockSize+bits.TrailingZeros64(next):])
				switch w := weight(r); {
				case w == inWord:
					letters |= next & -next
					high, low := bits.Mul64(next&-next, 1<<size)
					follows, afterLetter = follows|low, afterLetter|high
				case w != noWord:
					runs, quarters = runs&^(next&-next), quarters+w
					unspaced |= next & -next * uint64(min(w, 1))
				}
			}
			// Adding its letters to a run carries one bit past its end.
			var sum uint64
			sum, carry = bits.Add64(runs, letters, carry)
			quarters += 4 * bits.OnesCount64(sum&^runs)
			m.counted, m.first[i] = append(m.counted, sum&^runs|unspaced), letters&^follows
			for ; len(cells) > 0 && cells[0] < len(m.counted)*simd.BlockSize; cells = cells[1:] {
				m.cells = binary.AppendUvarint(m.cells, uint64(at+bits.OnesCount64(kept&(1<<(cells[0]%simd.BlockSize)-1))))
			}

			for tags := masks[textTag]; tags != 0; tags &= tags - 1 {
				end := at + bits.OnesCount64(kept&(tags-1)&^tags)
				if end-nodeAt > m.longest[len(m.longest)-1].size() {
					m.rank(span{nodeAt, end})
				}
				nodeAt = end
				if m.longest[len(m.longest)-1].size() >= simd.BlockSize && tags&(tags-1) != 0 { // no run within a block can count
					nodeAt = at + bits.OnesCount64(kept&(1<<(bits.Len64(tags)-1)-1))
					break
				}
			}
			at += bits.OnesCount64(kept)
		}
		(*visibleText)(&m.initials).addMarked(text, m.first[:blocks])
	})
	m.words = (quarters + 3) / 4
}

// wordsAfter counts from a place in the text. A character of a script without spaces is a word.
func (m *measure) wordsAfter(at int) (n int) {
	n -= bits.OnesCount64(m.counted[at/simd.BlockSize] & (1<<(at%simd.BlockSize) - 1))
	for _, ends := range m.counted[at/simd.BlockSize:] {
		n += bits.OnesCount64(ends)
	}
	return n
}

func (m *measure) rank(node span) {
	i := len(m.longest) - 1
	for ; i > 0 && m.longest[i-1].size() < node.size(); i-- {
		m.longest[i] = m.longest[i-1]
	}
	m.longest[i] = node
}
