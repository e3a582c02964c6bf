//go:build !purego

package simd

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// For each mask of eight bytes, a shuffle. One gathers the bytes that are
// marked; the other puts a ninth byte, the backslash, before each of them.
var gathers, spreads = shuffles()

func shuffles() (gathers [256][8]byte, spreads [256][16]byte) {
	for mask := range 256 {
		gather, spread := gathers[mask][:0], spreads[mask][:0]
		for i := range byte(8) {
			if mask>>i&1 == 1 {
				gather, spread = append(gather, i), append(spread, 8)
			}
			spread = append(spread, i)
		}
	}
	return gathers, spreads
}

func mark(c *Classes, masks []Masks, text []byte) {
	if hasAVX2 {
		markAVX2(c, masks, text)
	} else {
		markPortable(c, masks, text)
	}
}

func keep(dst, text []byte, masks []uint64) int {
	if hasAVX2 {
		return keepAVX2(dst, text, masks, &gathers)
	}
	return keepPortable(dst, text, masks)
}

func escape(dst, src []byte) (written, read int) {
	if hasAVX2 {
		return escapeAVX2(dst, src, &spreads)
	}
	return escapePortable(dst, src)
}

func unescape(dst, src []byte) (written, read int) {
	if hasAVX2 {
		return unescapeAVX2(dst, src, &gathers)
	}
	return unescapePortable(dst, src)
}

//go:noescape
func markAVX2(c *Classes, masks []Masks, text []byte)

//go:noescape
func keepAVX2(dst, text []byte, masks []uint64, gathers *[256][8]byte) int

//go:noescape
func escapeAVX2(dst, src []byte, spreads *[256][16]byte) (written, read int)

//go:noescape
func unescapeAVX2(dst, src []byte, gathers *[256][8]byte) (written, read int)
