package weburl

import (
	"slices"
	"strings"
)

// The guards that need no memory. A relative link that nests, or a link that
// adds to its own query, makes URLs that repeat themselves or grow for ever.
const (
	trapLength   = 3000 // bytes; links that people share stay near 2,000
	trapSegments = 40
	trapRepeats  = 5 // of one word in a path, or of one parameter with its value
)

func isTrap(url string) bool {
	if len(url) > trapLength {
		return true
	}
	path, query, _ := strings.Cut(Target(url), "?")
	path = strings.TrimSuffix(path[1:], "/")
	n := 1 + strings.Count(path, "/")
	return n > trapSegments || n > 3 && mayLoop(path) && loops(strings.Split(path, "/")) || repeatsParameter(query)
}

// mayLoop spares most paths a closer look: in a loop, three segments agree in length and last byte.
func mayLoop(path string) bool {
	var once, twice uint64
	for {
		n := strings.IndexByte(path, '/')
		if n < 0 {
			n = len(path)
		}
		mark := uint64(1)
		if n > 0 {
			mark <<= (n*11 + int(path[n-1])) % 64
		}
		if twice&mark != 0 || n == len(path) {
			return twice&mark != 0
		}
		once, twice, path = once|mark, twice|once&mark, path[n+1:]
	}
}

// loops passes over numbers: dates, tiles and numbered trees repeat them for good reasons.
func loops(segments []string) bool {
	for i, segment := range segments {
		repeats := 1
		for j := i + 1; j < len(segments); j++ {
			if segments[j] != segment || isNumber(segment) {
				continue
			}
			repeats++
			if repeats == trapRepeats || cycles(segments[i:], j-i) {
				return true
			}
		}
	}
	return false
}

// cycles reports whether the first n segments stand three times in a row, or a single one four times.
func cycles(segments []string, n int) bool {
	end := max(3*n, 4)
	return end <= len(segments) && slices.Equal(segments[:end-n], segments[n:end])
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func repeatsParameter(query string) bool {
	if strings.Count(query, "&") < trapRepeats-1 {
		return false
	}
	counts := map[string]int{}
	for pair := range strings.SplitSeq(query, "&") {
		// An empty field of a form is sent as often as the form has it.
		counts[pair]++
		if counts[pair] == trapRepeats && !strings.HasSuffix(pair, "=") {
			return true
		}
	}
	return false
}
