package htmldoc

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"
	"unicode/utf8"

	"pipecrawl/internal/simd"
)

// The most bytes that are kept of a page's texts.
const (
	maxAnchor = 200
	maxFact   = 1000
	maxLang   = 64
)

// spaces are HTML's white space.
const spaces = " \t\n\f\r"

func isBlank(s string) bool { return strings.TrimLeft(s, spaces) == "" }

// tidy returns text as one line of at most limit bytes, with single spaces between its words.
func tidy(text string, limit int) string {
	if isTidy(text) && len(text) <= limit {
		return text
	}
	line := make([]byte, 0, min(len(text), limit))
	gap := 0
	for _, r := range text {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			gap = min(len(line), 1)
		case len(line)+gap+utf8.RuneLen(r) > limit:
			return view(line)
		default:
			line, gap = utf8.AppendRune(append(line, " "[:gap]...), r), 0
		}
	}
	return view(line)
}

func isTidy(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-'!' > '~'-'!' && (c != ' ' || i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return false
		}
	}
	return true
}

// visibleText measures and hashes the text of a page less its white space, so
// that neither markup nor layout changes the result.
//
// The hash is two CRC-32s with different polynomials: 64 bits, the same on
// every machine, and computed by the processor.
type visibleText struct {
	pending          [16 << 10]byte
	n, summed        int
	ieee, castagnoli uint32
}

var counts = func() (t [256]uint8) {
	for c := range t {
		if c != 0 && !strings.ContainsRune(spaces, rune(c)) {
			t[c] = 1
		}
	}
	return t
}()

func (v *visibleText) reset() { v.n, v.summed, v.ieee, v.castagnoli = 0, 0, 0, 0 }

func (v *visibleText) length() int { return v.summed + v.n }

func (v *visibleText) add(text string) {
	for len(text) > len(v.pending)-v.n {
		room := len(v.pending) - v.n
		v.add(text[:room])
		v.sum()
		text = text[room:]
	}
	n := uint(v.n)
	for _, c := range []byte(text) {
		v.pending[n%uint(len(v.pending))] = c // never wraps; it spares the bounds check
		n += uint(counts[c])
	}
	v.n = int(n)
}

// addMarked adds the marked bytes of a stretch of blocks.
func (v *visibleText) addMarked(text []byte, masks []uint64) {
	if len(masks)*simd.BlockSize > len(v.pending)-v.n {
		v.sum()
	}
	v.n += simd.Keep(v.pending[v.n:], text, masks)
}

func (v *visibleText) sum() {
	v.ieee = crc32.Update(v.ieee, crc32.IEEETable, v.pending[:v.n])
	v.castagnoli = crc32.Update(v.castagnoli, crc32.MakeTable(crc32.Castagnoli), v.pending[:v.n])
	v.summed, v.n = v.length(), 0
}

func (v *visibleText) hash() string {
	if v.length() == 0 {
		return ""
	}
	v.sum()
	return fmt.Sprintf("%08x%08x", v.ieee, v.castagnoli)
}
