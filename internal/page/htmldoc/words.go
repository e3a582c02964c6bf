package htmldoc

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unicode"
	"unicode/utf8"
)

// The weights that are no number of quarters.
const (
	inWord = -1 // a letter or digit of a script with spaces between its words
	noWord = -2 // punctuation or a symbol
)

// weight says how many quarters of a word a character beyond ASCII counts for.
// White space counts for none, and like all that count, it ends a word.
func weight(r rune) int {
	switch {
	case r == 0xa0, 0x2000 <= r && r <= 0x200b, r == 0x202f, r == 0x3000:
		return 0
	case r < 0xc0, r == '×', r == '÷', 0x2000 <= r && r < 0x2c00, 0x3000 < r && r < 0x3040, 0xe000 <= r && r < 0xf900, 0xfe00 <= r && r < 0xfe70:
		return noWord
	case 0xe00 <= r && r < 0x10a0, 0x1780 <= r && r < 0x1800: // Thai, Lao, Tibetan, Myanmar; Khmer
		return 1
	case 0x3040 <= r && r < 0xa000, 0xf900 <= r && r < 0xfb00, 0xff66 <= r && r < 0xffa0, 0x20000 <= r && r < 0x40000: // kana and Han
		return 4
	case r < 0xff00 || unicode.IsLetter(r) || unicode.IsDigit(r):
		return inWord
	}
	return noWord
}

// A word is a run of letters and digits, or one character of a script without spaces.
type word struct {
	sum        uint32 // FNV-1a of its characters in lower case
	end        int
	hasDigit   bool
	afterSlash bool
}

const (
	fnvBasis = 2166136261
	fnvPrime = 16777619
)

// folded has the lower case of ASCII's letters and digits, and zero for the rest.
var folded = func() (t [256]byte) {
	for c := range byte(utf8.RuneSelf) {
		if isAlphanumeric(c) {
			t[c] = c | 0x20
		}
	}
	return t
}()

// appendWords adds those of text[at:], until there are limit in all.
func appendWords(words []word, text string, at, limit int) []word {
	for at < len(text) && len(words) < limit {
		if text[at] < utf8.RuneSelf && folded[text[at]] == 0 {
			at++
			continue
		}
		if w := readWord(text, at); w.end > at {
			words, at = append(words, w), w.end
		} else {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
		}
	}
	return words
}

// readWord returns an empty word where none starts.
func readWord(text string, start int) word {
	sum, at, least := uint32(fnvBasis), start, byte('z')
	for at < len(text) {
		if c := folded[text[at]]; c != 0 {
			sum, at, least = (sum^uint32(c))*fnvPrime, at+1, min(least, c)
			continue
		} else if text[at] < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		w := weight(r)
		if w == inWord || w > 0 && at == start {
			sum, at = (sum^uint32(unicode.ToLower(r)))*fnvPrime, at+size
		}
		if w != inWord {
			break
		}
	}
	return word{sum: sum, end: at, hasDigit: least <= '9', afterSlash: start > 0 && text[start-1] == '/'}
}

// passageLetters is how many letters and digits of a passage identify it.
const passageLetters = 64

// passages returns the sums of the longest runs of text, sorted, in 8 hex digits each.
// They stay the same when the text is set in another template.
func (m *measure) passages() string {
	sums := make([]uint32, 0, len(m.longest))
	for _, node := range m.longest {
		sum, letters := uint32(fnvBasis), 0
		for _, r := range view(m.packed[node.start:node.end]) {
			if r < utf8.RuneSelf && folded[r] != 0 {
				sum, letters = (sum^uint32(folded[r]))*fnvPrime, letters+1
			} else if r >= utf8.RuneSelf && weight(r) != noWord && weight(r) != 0 {
				sum, letters = (sum^uint32(unicode.ToLower(r)))*fnvPrime, letters+1
			}
			if letters == passageLetters {
				break
			}
		}
		if letters > 0 {
			sums = append(sums, sum)
		}
	}
	slices.Sort(sums)
	all := make([]byte, 0, 4*len(m.longest))
	for _, sum := range slices.Compact(sums) {
		all = binary.BigEndian.AppendUint32(all, sum)
	}
	return hex.EncodeToString(all)
}
