package simd

import "math/bits"

// In HTML one byte in twenty needs an escape in JSON, nearly always a quote or
// a line end. Escape and Unescape take such text, and leave the caller the
// rest: any other escape, and the last blocks of a string.

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// Escapes and Unescapes map a byte to the letter that stands for it behind a backslash, and back.
var (
	Escapes   = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}
	Unescapes = [256]byte{'"': '"', '\\': '\\', 'n': '\n', 'r': '\r', 't': '\t', '/': '/', 'b': '\b', 'f': '\f'}
)

// Ordinary returns how many of the leading bytes of s can stand in a JSON string
// as they are. If ascii is true, they are all ASCII; if not, they may be.
func Ordinary(s []byte) (n int, ascii bool) {
	var seen uint64
	for ; n+8 <= len(s); n += 8 {
		word := wordAt(s, n)
		seen |= word
		if specials(word) != 0 {
			return n + bits.TrailingZeros64(specials(word))/8, seen&highs == 0
		}
	}
	for ; n < len(s) && s[n] >= ' ' && s[n] != '"' && s[n] != '\\'; n++ {
		seen |= uint64(s[n])
	}
	return n, seen&highs == 0
}

// specials has the high bit set in each byte of word that is not ordinary.
func specials(word uint64) uint64 {
	low := word &^ highs
	// Flipping this bit puts the quote just above the control codes.
	plain := (low ^ ones*2 + ones*(0x80-'!')) & (low ^ ones*'\\' + ones*0x7f)
	return ^(plain | word) & highs
}

// Escape writes a start of src to dst as it stands in a JSON string, and returns the lengths of both.
func Escape(dst, src []byte) (written, read int) { return escape(dst, src) }

// Unescape is the reverse of Escape. It never stops within an escape, or goes past a closing quote.
func Unescape(dst, src []byte) (written, read int) {
	return unescape(dst, src[:min(len(src), len(dst))])
}

// Both portable forms mark the special bytes of a block without a branch, and
// move the stretches between the marks with copies of a fixed size.

func escapePortable(dst, src []byte) (written, read int) {
	for ; len(src)-read >= 2*BlockSize && len(dst)-written >= 4*BlockSize; read += BlockSize {
		s, d := (*[2 * BlockSize]byte)(src[read:]), (*[4 * BlockSize]byte)(dst[written:])
		from, to := 0, 0
		for m := specialsOf((*block)(s[:])); ; m &= m - 1 {
			next := bits.TrailingZeros64(m)
			move((*block)(d[to:]), (*block)(s[from:]))
			to += next - from
			if m == 0 {
				break
			}
			if Escapes[s[next]] == 0 {
				return written + to, read + next
			}
			d[to], d[to+1] = '\\', Escapes[s[next]]
			from, to = next+1, to+2
		}
		written += to
	}
	return written, read
}

func unescapePortable(dst, src []byte) (written, read int) {
	for len(src)-read >= 3*BlockSize {
		s, d := (*[3 * BlockSize]byte)(src[read:]), (*[3 * BlockSize]byte)(dst[written:])
		var from, to uint8 // both stay below 128, which the compiler cannot know
		for m := specialsOf((*block)(s[:])); ; {
			next := uint8(bits.TrailingZeros64(m))
			move((*block)(d[to&127:]), (*block)(s[from&127:]))
			if m == 0 {
				rest := max(int(next)-int(from), 0) // an escape may have ended beyond the block
				written, read = written+int(to)+rest, read+int(from)+rest
				break
			}
			to += next - from
			if s[next] != '\\' || Unescapes[s[next+1]] == 0 {
				return written + int(to), read + int(next)
			}
			d[to&127] = Unescapes[s[next+1]]
			from, to, m = next+2, to+1, m&^(3<<(next&63))
		}
	}
	return written, read
}

func specialsOf(b *block) uint64 {
	of := func(i int) uint64 { return specials(wordAt(b[:], i)) * 0x0002040810204081 >> 56 << i }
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
