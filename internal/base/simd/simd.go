// Package simd owns the loops that every byte of every page goes through.
//
// Those for long texts have a portable form, which works on eight bytes at a
// time, and one in assembly for processors with AVX2, which works on 32.
// Tests hold both equal to a loop over single bytes, or to encoding/json. The
// build tag purego leaves the assembly out.
package simd

import (
	"encoding/binary"
	"math/bits"
)

// BlockSize is how many bytes one mask stands for: bit i for byte i.
const BlockSize = 64

type block = [BlockSize]byte

// Classes are eight sets of bytes.
type Classes struct {
	// A byte is in the classes whose bits both its halves have.
	low, high [16]byte
	whole     [256]byte
}

// Masks say which bytes of a block are in each class.
type Masks [8]uint64

// NewClasses takes the members of each class. A class must have every
// combination of its members' high and low four bits, as "aAbB" has and "aB" has not.
func NewClasses(members [8]string) *Classes {
	c := new(Classes)
	for class, bytes := range members {
		for _, b := range []byte(bytes) {
			c.low[b&15] |= 1 << class
			c.high[b>>4] |= 1 << class
			c.whole[b] |= 1 << class
		}
	}
	for b, classes := range c.whole {
		if c.low[b&15]&c.high[b>>4] != classes {
			panic("simd: a class lacks a combination of its members' halves")
		}
	}
	return c
}

// Mark fills masks from as many blocks of text.
func (c *Classes) Mark(masks []Masks, text []byte) {
	mark(c, masks, text[:len(masks)*BlockSize])
}

func markPortable(c *Classes, masks []Masks, text []byte) {
	for i := range masks {
		b, m := (*block)(text[i*BlockSize:]), &masks[i]
		for j := range m {
			w, t := (*[8]byte)(b[8*j:]), &c.whole
			m[j] = transpose(uint64(t[w[0]]) | uint64(t[w[1]])<<8 | uint64(t[w[2]])<<16 | uint64(t[w[3]])<<24 |
				uint64(t[w[4]])<<32 | uint64(t[w[5]])<<40 | uint64(t[w[6]])<<48 | uint64(t[w[7]])<<56)
		}
		// Byte k of word j now belongs in byte j of word k.
		for _, j := range [...]int{0, 1, 2, 3} {
			m[j], m[j+4] = exchange(m[j], m[j+4], 32, 0x00000000ffffffff)
		}
		for _, j := range [...]int{0, 1, 4, 5} {
			m[j], m[j+2] = exchange(m[j], m[j+2], 16, 0x0000ffff0000ffff)
		}
		for _, j := range [...]int{0, 2, 4, 6} {
			m[j], m[j+1] = exchange(m[j], m[j+1], 8, 0x00ff00ff00ff00ff)
		}
	}
}

// transpose makes bit k of byte j bit j of byte k.
func transpose(x uint64) uint64 {
	t := (x ^ x>>7) & 0x00aa00aa00aa00aa
	x ^= t ^ t<<7
	t = (x ^ x>>14) & 0x0000cccc0000cccc
	x ^= t ^ t<<14
	t = (x ^ x>>28) & 0x00000000f0f0f0f0
	return x ^ t ^ t<<28
}

// exchange swaps the bits of b in mask with those of a that stand higher by shift.
func exchange(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
	t := (a>>shift ^ b) & mask
	return a ^ t<<shift, b ^ t
}

// Keep copies to dst the bytes of text whose bits are set in masks, and returns
// how many they are. Dst must have room for all the blocks.
func Keep(dst, text []byte, masks []uint64) int {
	size := len(masks) * BlockSize
	return keep(dst[:size], text[:size], masks)
}

func keepPortable(dst, text []byte, masks []uint64) (n int) {
	for i, m := range masks {
		for b := (*block)(text[i*BlockSize:]); m != 0; m &= m - 1 {
			dst[n] = b[bits.TrailingZeros64(m)%BlockSize]
			n++
		}
	}
	return n
}

func wordAt(b []byte, i int) uint64 { return binary.LittleEndian.Uint64(b[i:]) }
