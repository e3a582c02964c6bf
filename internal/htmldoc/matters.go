package htmldoc

import "strings"

// What stops skimming. These tests may say yes too often, but never no.

// attributeMatters looks around an "=" for a rel, or for an id that may mark where an application lives.
func attributeMatters(body string, at int) bool {
	start := at
	for isLetter(body[start-1]) && at-start <= len("rel") {
		start--
	}
	if c := body[start-1]; classes[c]&endsName == 0 && c != '"' && c != '\'' {
		return false
	}
	if name := body[start:at]; !strings.EqualFold(name, "id") {
		return strings.EqualFold(name, "rel")
	}
	id, _ := readValue(body[:min(len(body), at+longestMount)], at)
	return isMount(id) || strings.Contains(id, "&")
}

// elements are all those whose tags the parser acts on while it skims.
const elements = `/a a app-root area audio base embed frame html iframe image img input link meta noembed noscript
	object plaintext script source style svg template textarea title track use video xmp`

const openingSize = 4

// openings has a bit for each way in which something that matters may start.
// The bit is set for the bytes that it allows in each place.
var openings = func() (t [openingSize][256]uint64) {
	bit := uint64(1)
	add := func(allows func(place int, c byte) bool) {
		for place := range t {
			for c := range t[place] {
				if allows(place, byte(c)) {
					t[place][c] |= bit
				}
			}
		}
		bit <<= 1
	}
	add(func(place int, c byte) bool { return place != 0 || c == '&' })
	add(func(place int, c byte) bool { // "<" without a name
		return place == 0 && c == '<' || place == 1 && !isLetter(c) && c != '/' || place > 1
	})
	add(func(place int, c byte) bool { // "</" without one
		return place < 2 && c == "</"[place] || place == 2 && !isLetter(c) || place > 2
	})
	for name := range strings.FieldsSeq(elements) {
		opening := "<" + name
		add(func(place int, c byte) bool {
			if place < len(opening) {
				return c == opening[place] || isLetter(c) && c|0x20 == opening[place]
			}
			return place > len(opening) || classes[c]&endsName != 0
		})
	}
	return t
}()

func matters(b *[openingSize]byte) bool {
	return openings[0][b[0]]&openings[1][b[1]]&openings[2][b[2]]&openings[3][b[3]] != 0
}
