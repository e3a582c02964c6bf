package trap

import (
	"hash/fnv"
	"math"
	"slices"
)

const sketchSize = 96 // gives a count to about a tenth

// A sketch counts distinct URLs in little room, by keeping their least hashes, in order.
type sketch []uint32

func sumOf(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text))
	return h.Sum64()
}

func hashOf(url string) uint32 {
	sum := sumOf(url)
	return uint32((sum ^ sum>>32) * 0x9e3779b97f4a7c15 >> 32) // FNV alone leaves neighbours close
}

func (s sketch) with(hash uint32) sketch {
	i, found := slices.BinarySearch(s, hash)
	if found || i == sketchSize {
		return s
	}
	return slices.Insert(s[:min(len(s), sketchSize-1)], i, hash)
}

func (s sketch) union(other sketch) sketch {
	s = slices.Clone(s)
	for _, hash := range other {
		s = s.with(hash)
	}
	return s
}

func (s sketch) count() float64 {
	if len(s) < sketchSize {
		return float64(len(s))
	}
	return (sketchSize - 1) * math.MaxUint32 / float64(s[sketchSize-1])
}
