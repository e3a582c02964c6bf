package record

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// Every byte of every page is quoted once and unquoted once, so both loops
// move eight bytes a step and look closer only where one of them is special.
// encoding/json defines the result; a fuzz test holds them equal to it.

const (
	ones          = 0x0101010101010101
	highs         = 0x8080808080808080
	longestEscape = len(`\u0000`)
	hex           = "0123456789abcdef"
)

var (
	escapes   = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}
	unescapes = [256]byte{'"': '"', '\\': '\\', 'n': '\n', 'r': '\r', 't': '\t', '/': '/'}
)

// ordinary counts the leading bytes of word that are no quote, backslash or control code.
func ordinary(word uint64) int {
	quote, backslash := word^(ones*'"'), word^(ones*'\\')
	special := ((word - ones*' ') | (quote - ones) | (backslash - ones)) &^ word & highs
	return bits.TrailingZeros64(special) / 8
}

func special(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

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

// appendQuoted adds s as a JSON string, escaping only what JSON demands.
func appendQuoted(b, s []byte) []byte {
	if !utf8.Valid(s) {
		s = bytes.ToValidUTF8(s, []byte("\uFFFD"))
	}
	b = append(b, '"')
	for {
		b = slices.Grow(b, len(s)+longestEscape)
		n := copyOrdinary(b[len(b):cap(b)], s)
		b = b[:len(b)+n]
		if n == len(s) {
			return append(b, '"')
		}
		if c := s[n]; escapes[c] != 0 {
			b = append(b, '\\', escapes[c])
		} else {
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		s = s[n+1:]
	}
}

// appendUnquoted adds the text of the JSON string whose opening quote stood
// just before s, and returns how much of s that was, closing quote included.
// It returns -1 for a string that only the plain path can read or refuse.
func appendUnquoted(b, s []byte) ([]byte, int) {
	at := len(b)
	b = slices.Grow(b, len(s))[:at+len(s)]
	for i := 0; ; at, i = at+1, i+2 {
		n := copyOrdinary(b[at:], s[i:])
		at, i = at+n, i+n
		switch {
		case i < len(s) && s[i] == '"':
			return b[:at], i + 1
		case i+1 >= len(s) || s[i] != '\\' || unescapes[s[i+1]] == 0:
			return b[:at], -1
		}
		b[at] = unescapes[s[i+1]]
	}
}
