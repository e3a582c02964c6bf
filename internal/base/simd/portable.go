//go:build !amd64 || purego

package simd

func mark(c *Classes, masks []Masks, text []byte)  { markPortable(c, masks, text) }
func keep(dst, text []byte, masks []uint64) int    { return keepPortable(dst, text, masks) }
func escape(dst, src []byte) (written, read int)   { return escapePortable(dst, src) }
func unescape(dst, src []byte) (written, read int) { return unescapePortable(dst, src) }
