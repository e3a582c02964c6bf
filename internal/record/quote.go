package record

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// Every byte of every page is quoted once and unquoted once, and in HTML one
// byte in twenty needs an escape. So both directions take a block at a time:
// they mark its special bytes, eight a step and without a branch, and move the
// stretches between the marks with copies of a fixed size. The last few
// blocks' worth goes a word at a time.
//
// encoding/json defines the result; a fuzz test holds them equal to it.

const (
	ones          = 0x0101010101010101
	highs         = 0x8080808080808080
	longestEscape = len(`\u0000`)
	hex           = "0123456789abcdef"
	blockSize     = 64
)

type block = [blockSize]byte

var (
	escapes   = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}
	unescapes = [256]byte{'"': '"', '\\': '\\', 'n': '\n', 'r': '\r', 't': '\t', '/': '/', 'b': '\b', 'f': '\f'}
)

func special(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

// specials has the high bit set in each byte of word that is special.
func specials(word uint64) uint64 {
	low := word &^ highs
	// Flipping this bit puts the quote just above the control codes.
	plain := (low ^ ones*2 + ones*(0x80-'!')) & (low ^ ones*'\\' + ones*0x7f)
	return ^(plain | word) & highs
}

// ordinary counts the leading bytes of word that are not special.
func ordinary(word uint64) int { return bits.TrailingZeros64(specials(word)) / 8 }

// marks has bit i set if b[i] is special.
func marks(b *block) uint64 {
	of := func(i int) uint64 { return specials(binary.LittleEndian.Uint64(b[i:])) * 0x0002040810204081 >> 56 << i }
	return of(0) | of(8) | of(16) | of(24) | of(32) | of(40) | of(48) | of(56)
}

// move is *dst = *src, in pieces that the compiler copies without a call.
func move(dst, src *block) {
	type piece = [16]byte
	*(*piece)(dst[0:]) = *(*piece)(src[0:])
	*(*piece)(dst[16:]) = *(*piece)(src[16:])
	*(*piece)(dst[32:]) = *(*piece)(src[32:])
	*(*piece)(dst[48:]) = *(*piece)(src[48:])
}

// view gives a string's bytes for reading, without a copy.
func view(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// copyOrdinary copies src up to its first special byte and returns how far that is.
func copyOrdinary(dst, src []byte) int {
	i := 0
	for ; i+8 <= len(src); i += 8 {
		word := binary.LittleEndian.Uint64(src[i:])
		binary.LittleEndian.PutUint64(dst[i:], word)
		if n := ordinary(word); n < 8 {
			return i + n
		}
	}
	for ; i < len(src) && !special(src[i]); i++ {
		dst[i] = src[i]
	}
	return i
}

// isPlainASCII reports whether s can stand between quotes as it is, as a URL nearly always can.
func isPlainASCII(s []byte) bool {
	if len(s) < 8 {
		return !slices.ContainsFunc(s, func(c byte) bool { return special(c) || c >= utf8.RuneSelf })
	}
	word := binary.LittleEndian.Uint64(s[len(s)-8:])
	found := specials(word) | word
	for ; len(s) > 8 && found&highs == 0; s = s[8:] {
		word = binary.LittleEndian.Uint64(s)
		found |= specials(word) | word
	}
	return found&highs == 0
}

// appendQuoted adds s as a JSON string, escaping only what JSON demands.
func appendQuoted(b, s []byte) []byte {
	if b = append(b, '"'); isPlainASCII(s) {
		return append(append(b, s...), '"')
	}
	if !utf8.Valid(s) {
		s = bytes.ToValidUTF8(s, []byte("\uFFFD"))
	}
	for b = slices.Grow(b, len(s)+len(s)/8); len(s) >= 2*blockSize; s = s[blockSize:] {
		b = appendQuotedBlock(b, (*[2 * blockSize]byte)(s))
	}
	for {
		b = slices.Grow(b, len(s)+longestEscape)
		n := copyOrdinary(b[len(b):cap(b)], s)
		b = b[:len(b)+n]
		if n == len(s) {
			return append(b, '"')
		}
		b, s = appendEscape(b, s[n]), s[n+1:]
	}
}

func appendEscape(b []byte, c byte) []byte {
	if escapes[c] != 0 {
		return append(b, '\\', escapes[c])
	}
	return append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
}

// appendQuotedBlock adds the first half of s. The second is there to be read past.
func appendQuotedBlock(b []byte, s *[2 * blockSize]byte) []byte {
	b = slices.Grow(b, (longestEscape+1)*blockSize)
	from := 0
	for m := marks((*block)(s[:])); ; m &= m - 1 {
		next := bits.TrailingZeros64(m)
		move((*block)(b[len(b):cap(b)]), (*block)(s[from:]))
		if b = b[:len(b)+next-from]; m == 0 {
			return b
		}
		b, from = appendEscape(b, s[next]), next+1
	}
}

// appendUnquoted adds the text of the JSON string whose opening quote stood
// just before s, and returns how much of s that was, closing quote included.
// It returns -1 for a malformed string.
func appendUnquoted(b, s []byte) ([]byte, int) {
	at := len(b)
	b = slices.Grow(b, len(s))[:at+len(s)]
	for read := 0; ; {
		written, n := unquoteBlocks(b[at:], s[read:])
		at, read = at+written, read+n
		n = copyOrdinary(b[at:], s[read:])
		at, read = at+n, read+n
		if read < len(s) && s[read] == '"' {
			return b[:at], read + 1
		}
		r, n := unescape(s[read:])
		if n == 0 {
			return b[:at], -1
		}
		at, read = at+utf8.EncodeRune(b[at:], r), read+n
	}
}

// unescape returns the character for the escape that s starts with, and the escape's length, or 0.
func unescape(s []byte) (rune, int) {
	if len(s) >= 2 && s[0] == '\\' && unescapes[s[1]] != 0 {
		return rune(unescapes[s[1]]), 2
	}
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, longestEscape
	}
	low, _ := codeUnit(s[longestEscape:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return r, longestEscape
	}
	return r, 2 * longestEscape
}

func codeUnit(s []byte) (rune, bool) {
	if len(s) < longestEscape || string(s[:2]) != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(string(s[2:longestEscape]), 16, 16)
	return rune(n), err == nil
}

// unquoteBlocks stops near the end of src, or before anything but text and short escapes.
func unquoteBlocks(dst, src []byte) (written, read int) {
	for len(src)-read >= 3*blockSize {
		s, d := (*[3 * blockSize]byte)(src[read:]), (*[3 * blockSize]byte)(dst[written:])
		var from, to uint8 // both stay below 128, which the compiler cannot know
		for m := marks((*block)(s[:])); ; {
			next := uint8(bits.TrailingZeros64(m))
			move((*block)(d[to&127:]), (*block)(s[from&127:]))
			if m == 0 {
				rest := max(int(next)-int(from), 0) // an escape may have ended beyond the block
				written, read = written+int(to)+rest, read+int(from)+rest
				break
			}
			to += next - from
			if s[next] != '\\' || unescapes[s[next+1]] == 0 {
				return written + int(to), read + int(next)
			}
			d[to&127] = unescapes[s[next+1]]
			from, to, m = next+2, to+1, m&^(3<<(next&63))
		}
	}
	return written, read
}
