package sortedset

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// URLs share long beginnings, which a comparison sort reads again for every
// comparison, each time from a cold place in memory. This is a radix sort that
// copies the next few bytes of each key into its slot and sorts the slots.
// slices.SortFunc defines the result; a property test holds the two equal.

const (
	wordBytes = 7  // the eighth byte of a word says how many of them the key has
	fewSlots  = 48 // up to here, insertion is faster than counting
)

func (b *buffer) sort() { b.sortFrom(b.slots, 0) }

// sortFrom sorts slots whose keys agree in their first depth bytes.
func (b *buffer) sortFrom(slots []slot, depth int) {
	if len(slots) < 2 {
		return
	}
	if b.loadWords(slots, depth) {
		depth += b.sharedFrom(slots, depth)
		b.loadWords(slots, depth)
	}
	sortWords(slots)
	for len(slots) > 0 {
		n := 1
		for n < len(slots) && slots[n].word == slots[0].word {
			n++
		}
		if n > 1 && byte(slots[0].word) > wordBytes {
			b.sortFrom(slots[:n], depth+wordBytes)
		} else if n > 1 {
			slices.SortFunc(slots[:n], func(x, y slot) int { return bytes.Compare(b.value(x), b.value(y)) })
		}
		slots = slots[n:]
	}
}

// loadWords reports whether the words are all alike. Nothing in its loop waits
// for the key before, so the processor fetches many at once.
func (b *buffer) loadWords(slots []slot, depth int) (alike bool) {
	var differ uint64
	for i := range slots {
		slots[i].word = word(b.key(slots[i])[depth:])
		differ |= slots[i].word ^ slots[0].word
	}
	return differ == 0
}

// sharedFrom counts the bytes after depth that all the keys have in common.
func (b *buffer) sharedFrom(slots []slot, depth int) int {
	common := b.key(slots[0])[depth:]
	for i := 1; i < len(slots) && len(common) > 0; i++ {
		common = common[:shared(common, b.key(slots[i])[depth:])]
	}
	return len(common)
}

// shared is the length of the common beginning of a and b.
func shared(a, b []byte) int {
	n, i := min(len(a), len(b)), 0
	for ; i+8 <= n; i += 8 {
		if differ := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); differ != 0 {
			return i + bits.TrailingZeros64(differ)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

// word orders as the beginning of key does.
func word(key []byte) uint64 {
	if len(key) > wordBytes {
		return binary.BigEndian.Uint64(key)&^0xff | (wordBytes + 1)
	}
	w := uint64(len(key))
	for i, c := range key {
		w |= uint64(c) << (56 - 8*i)
	}
	return w
}

// sortWords deals the slots into buckets by the first eight bits in which their words differ.
func sortWords(slots []slot) {
	if len(slots) <= fewSlots {
		insertWords(slots)
		return
	}
	var differ uint64
	for _, s := range slots {
		differ |= s.word ^ slots[0].word
	}
	if differ == 0 {
		return
	}
	start := uint32(0)
	for _, end := range deal(slots, uint(max(bits.Len64(differ)-8, 0))) {
		if end-start > 1 {
			sortWords(slots[start:end])
		}
		start = end
	}
}

// deal orders the slots, in place, by eight bits of their words, and returns where each bucket ends.
func deal(slots []slot, shift uint) (ends [256]uint32) {
	shift &= 63
	for _, s := range slots {
		ends[byte(s.word>>shift)]++
	}
	var next [256]uint32
	for i := 1; i < len(ends); i++ {
		next[i] = ends[i-1]
		ends[i] += ends[i-1]
	}
	for i, end := range ends {
		// Each swap puts one slot in its place, and none waits for the one before it.
		for next[i] < end {
			for at := next[i]; at < end; at++ {
				to := &next[byte(slots[at].word>>shift)]
				slots[at], slots[*to] = slots[*to], slots[at]
				*to++
			}
		}
	}
	return ends
}

func insertWords(slots []slot) {
	for i := 1; i < len(slots); i++ {
		s, j := slots[i], i
		for ; j > 0 && slots[j-1].word > s.word; j-- {
			slots[j] = slots[j-1]
		}
		slots[j] = s
	}
}
