package same

import (
	"encoding/base64"
	"encoding/binary"
	"iter"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// A text is the set of its shingles, the runs of three words. Each shingle is
// hashed once, and the hash picks one of 256 bins. A sketch holds one byte of
// the least hash in each bin, or zero if the bin is empty. The share of bins in
// which two sketches agree estimates the share of shingles that their texts
// have in common, with a standard error of at most 0.02 at 90%.
const (
	bins = 256

	// leastWords keeps out texts so short that one shared phrase makes them alike.
	leastWords = 30

	// bandSize lets texts that are 90% alike share a band 199 times in 200.
	bandSize = 12

	fnvOffset, fnvPrime = 14695981039346656037, 1099511628211
)

type sketch [bins]byte

// Sketch returns a text's sketch as a record holds it, or "" if the text is too short to have one.
func Sketch(text []byte) string {
	var least [bins]uint64
	var first, second uint64
	count := 0
	for third := range words(text) {
		count++
		if count >= 3 {
			hash := mix((first*fnvPrime+second)*fnvPrime + third)
			if bin := &least[hash%bins]; *bin == 0 || hash < *bin {
				*bin = hash
			}
		}
		first, second = second, mix(third)
	}
	if count < leastWords {
		return ""
	}
	var s sketch
	for bin, hash := range least {
		if hash != 0 {
			s[bin] = byte(1 + hash/bins%255)
		}
	}
	return base64.RawURLEncoding.EncodeToString(s[:])
}

// parseSketch reads what Sketch wrote.
func parseSketch(written string) (s sketch, ok bool) {
	plain, err := base64.RawURLEncoding.DecodeString(written)
	if err != nil || len(plain) != bins {
		return s, false
	}
	return sketch(plain), true
}

// words yields the hash of each word in lower case. In a script that has no spaces, each letter is a word.
func words(text []byte) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		hash := uint64(fnvOffset)
		for i := 0; i < len(text); {
			ends := true
			if c := text[i]; c >= utf8.RuneSelf {
				r, size := utf8.DecodeRune(text[i:])
				i += size
				if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
					hash, ends = (hash^uint64(unicode.ToLower(r)))*fnvPrime, unspaced(r)
				}
			} else {
				i++
				if lowerASCII[c] != 0 {
					hash, ends = (hash^uint64(lowerASCII[c]))*fnvPrime, false
				}
			}
			if (ends || i == len(text)) && hash != fnvOffset {
				if !yield(hash) {
					return
				}
				hash = fnvOffset
			}
		}
	}
}

// lowerASCII holds the lower case of each letter and digit, and zero for other bytes.
var lowerASCII = func() (table [256]byte) {
	for c := range rune(utf8.RuneSelf) {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			table[c] = byte(unicode.ToLower(c))
		}
	}
	return table
}()

func unspaced(r rune) bool {
	return r >= 'ก' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// mix makes every bit of the result depend on every bit of x, as SplitMix64 does.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// alike estimates the share of shingles that two texts have in common, in percent.
func (s *sketch) alike(other *sketch) int {
	filled, unequal := 0, 0
	for bin := 0; bin < bins; bin += 8 {
		a, b := binary.LittleEndian.Uint64(s[bin:]), binary.LittleEndian.Uint64(other[bin:])
		filled += nonzeroBytes(a | b)
		unequal += nonzeroBytes(a ^ b)
	}
	return 100 * (filled - unequal) / max(filled, 1)
}

func nonzeroBytes(word uint64) int {
	const low = 0x7f7f7f7f7f7f7f7f // adding it to a byte's low bits sets the high one, unless they are zero
	return bits.OnesCount64((word&low + low | word) &^ low)
}

// bands yields the numbered parts of a sketch that are not empty. Only texts that share a band need comparing.
func (s *sketch) bands() iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for n := range bins / bandSize {
			band := s[n*bandSize : (n+1)*bandSize]
			if [bandSize]byte(band) != [bandSize]byte{} && !yield(byte(n), band) {
				return
			}
		}
	}
}
