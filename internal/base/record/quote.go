package record

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"pipecrawl/internal/base/simd"
)

// Package simd takes the bulk of a long string, and the loops here the rest.
// encoding/json defines the result; a fuzz test holds them equal to it.

const (
	longestEscape = len(`\u0000`)
	hex           = "0123456789abcdef"
)

// view gives a string's bytes for reading, without a copy.
func view(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// appendQuoted adds s as a JSON string, escaping only what JSON demands.
func appendQuoted(b, s []byte) []byte {
	b = append(b, '"')
	if n, ascii := simd.Ordinary(s); ascii && n == len(s) { // as a URL nearly always is
		return append(append(b, s...), '"')
	}
	if !utf8.Valid(s) {
		s = bytes.ToValidUTF8(s, []byte("\uFFFD"))
	}
	for b = slices.Grow(b, len(s)+len(s)/8); ; {
		written, read := simd.Escape(b[len(b):cap(b)], s)
		b, s = b[:len(b)+written], s[read:]
		n, _ := simd.Ordinary(s)
		b = append(b, s[:n]...)
		if n == len(s) {
			return append(b, '"')
		}
		b, s = appendEscape(b, s[n]), s[n+1:]
	}
}

// Fit cuts a text to what takes no more than room bytes between its quotes.
func Fit(text []byte, room int) []byte {
	if len(text)*longestEscape <= room {
		return text
	}
	var quoted []byte
	kept := 0
	for step := 16 << 10; kept < len(text) && step >= utf8.UTFMax; {
		end := min(kept+step, len(text))
		for least := end - (utf8.UTFMax - 1); end > least && end < len(text) && !utf8.RuneStart(text[end]); {
			end--
		}
		quoted = appendQuoted(quoted[:0], text[kept:end])
		if len(quoted)-len(`""`) > room {
			step /= 2
		} else {
			kept, room = end, room-(len(quoted)-len(`""`))
		}
	}
	return text[:kept]
}

func appendEscape(b []byte, c byte) []byte {
	if simd.Escapes[c] != 0 {
		return append(b, '\\', simd.Escapes[c])
	}
	return append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
}

// appendUnquoted adds the text of the JSON string whose opening quote stood
// just before s, and returns how much of s that was, closing quote included.
// It returns -1 for a malformed string.
func appendUnquoted(b, s []byte) ([]byte, int) {
	at := len(b)
	b = slices.Grow(b, len(s))[:at+len(s)]
	for read := 0; ; {
		written, n := simd.Unescape(b[at:], s[read:])
		at, read = at+written, read+n
		n, _ = simd.Ordinary(s[read:])
		copy(b[at:], s[read:read+n])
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
	if len(s) >= 2 && s[0] == '\\' && simd.Unescapes[s[1]] != 0 {
		return rune(simd.Unescapes[s[1]]), 2
	}
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, longestEscape
	}
	low, _ := codeUnit(s[longestEscape:])
	r = utf16.DecodeRune(r, low)
	if r == utf8.RuneError {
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

// AppendString adds a JSON string, as it is written in records.
func AppendString(b []byte, s string) []byte { return appendQuoted(b, view(s)) }
