package summary

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Sample is a count, and the first few of what was counted in sorted order,
// so that the same crawl names the same ones whatever the timing was.
type Sample struct {
	Count int
	First []string
}

const sampleSize = 3

func (s *Sample) add(url string) {
	s.Count++
	if i, found := slices.BinarySearch(s.First, url); !found && i < sampleSize {
		s.First = slices.Insert(s.First, i, strings.Clone(url))
		s.First = s.First[:min(len(s.First), sampleSize)]
	}
}

// Counts says how often each of a few values occurred.
type Counts[K cmp.Ordered] map[K]int

// Ranked returns the values, the most frequent first.
func (c Counts[K]) Ranked() []K {
	return slices.SortedFunc(maps.Keys(c), func(a, b K) int { return cmp.Or(c[b]-c[a], cmp.Compare(a, b)) })
}

// Total is the sum of the counts.
func (c Counts[K]) Total() (n int) {
	for _, count := range c {
		n += count
	}
	return n
}
