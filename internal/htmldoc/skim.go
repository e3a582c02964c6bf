package htmldoc

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"
)

// Most of a page is text and tags that say nothing to a crawler, such as
// <td class="x">. Skimming passes those in one tight loop, and leaves anything
// else to the scanner, as it does the last bytes of the page.

// inert holds the names of such tags, each as a little-endian word, in the slot of its hash.
var inert = func() (slots [256]uint64) {
	for name := range strings.FieldsSeq(`div span p code pre b i em strong small sup br hr wbr
		ul ol li dl dt dd table tbody tr td th h1 h2 h3 h4 h5 h6 section nav button tt var`) {
		word := wordAt(name+"\x00\x00\x00\x00\x00\x00\x00", 0)
		slots[slot(word)] = word
	}
	return slots
}()

func slot(name uint64) uint8 { return uint8(name * 0x9e3779b97f4a7c15 >> 56) }

func wordAt(s string, at int) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s), len(s))[at:])
}

// skims reports whether text and inert tags now change nothing but the visible text.
func (s *state) skims() bool { return !s.anchor && !s.noscript && !s.signs.inMount && s.templates == 0 }

func (s *scanner) skim(at int) int {
	// With half the buffer free and that much to read, the loop need not look for room.
	if s.visible.n > len(s.visible.pending)/2 {
		s.visible.sum()
	}
	body := s.body[:min(len(s.body), at+len(s.visible.pending)/2)]
	pending, n := &s.visible.pending, uint(s.visible.n)
	for uint(at) < uint(len(body)) {
		c := body[at]
		if count := skimmed[c]; count <= 1 {
			pending[n%uint(len(pending))] = c
			n += uint(count)
			at++
		} else if end := inertTag(s.body, at); end > 0 {
			at = end
		} else {
			break
		}
	}
	s.visible.n = int(n)
	return at
}

// skimmed is counts, but more than 1 for what starts markup or a reference.
var skimmed = func() [256]uint8 {
	t := counts
	t['<'], t['&'] = 2, 2
	return t
}()

// inertTag returns the end of an inert tag written in the usual way, or 0.
func inertTag(body string, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if at+len("</")+8 > len(body) || body[at] != '<' {
		return 0
	}
	if at++; body[at] == '/' {
		at++
	}
	word := wordAt(body, at)
	space, angle := word^(ones*' '), word^(ones*'>')
	length := bits.TrailingZeros64(((space-ones)|(angle-ones))&^word&highs) / 8
	if name := word & (1<<(8*length&63) - 1); name == 0 || inert[slot(name)] != name {
		return 0
	}
	if at += length; body[at] == '>' {
		return at + 1
	}
	return inertAttributes(body, at)
}

// inertAttributes passes a run of ` name="value"`. An id may mark where an application lives.
func inertAttributes(body string, at int) int {
	for at < len(body) && body[at] == ' ' {
		start := at + 1
		for at = start; at < len(body) && (body[at]-'a' < 26 || body[at] == '-'); {
			at++
		}
		if at == start || body[start:at] == "id" || !strings.HasPrefix(body[at:], `="`) {
			return 0
		}
		at = indexFrom(body, at+len(`="`), '"') + 1
	}
	if at < len(body) && body[at] == '>' {
		return at + 1
	}
	return 0
}
