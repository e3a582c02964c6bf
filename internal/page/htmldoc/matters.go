package htmldoc

import "strings"

// What stops skimming. These tests may say yes too often, but never no.

// attributeMatters looks around an "=" for an attribute that counts on any element, or on a plain anchor.
func (s *scanner) attributeMatters(at int) bool {
	body, start := s.body, at
	if body[at-1]|0x20 == 'e' && !s.IDs && !s.Assets && body[max(at-len("role"), 0)]|0x20 != 'r' {
		return false // as for every title=
	}
	for isLetter(body[start-1]) && at-start <= len("style") {
		start--
	}
	if c := body[start-1]; classes[c]&endsName == 0 && c != '"' && c != '\'' {
		return false
	}
	switch name, _ := readName(body, start, isEquals); name {
	case "id":
		id, _ := readValue(body[:min(len(body), at+longestMount)], at)
		return s.IDs || isMount(id) || strings.Contains(id, "&#")
	case "name":
		return s.IDs
	case "style":
		limit := min(len(body), at+longestStyle)
		style, end := readValue(body[:limit], at)
		return s.Assets && (end >= limit || strings.ContainsAny(style, "(&@"))
	case "role":
		return !strings.HasPrefix(body[at:], `="tab`) // tabs and tables open no region
	default:
		return name == "rel"
	}
}

// wordMatters looks around an "e" in a tag for a word that may take its element out of the content.
func wordMatters(body string, at int) bool {
	for _, word := range [...]string{"hidden", "cookie", "consent"} {
		if start := at - strings.IndexByte(word, 'e'); start >= 0 && body[start]|0x20 == word[0] && strings.EqualFold(body[start:start+len(word)], word) {
			return true
		}
	}
	return false
}

const longestStyle = 256 // that is looked through here

// elements are those whose tags the parser always acts on while it skims.
const elements = `/a a app-root area aside audio base button dialog embed footer frame h1 header html iframe image img input link
	main meta nav noembed noscript object plaintext script source style svg td template textarea th title track use video xmp`

const openingSize = 4

// openings has a bit for each way in which something that matters may start.
// The bit is set for the bytes that it allows in each place. Some bits always
// count, and some outside of any region; those of a container's tags count within a scope that it has opened.
var openings, alwaysWatched, watchedIfUnmarked, cellOpenings, watchFor = func() (t [openingSize][256]uint64, always, unmarked, cells uint64, byName map[string]uint64) {
	bit := uint64(1)
	add := func(allows func(place int, c byte) bool) uint64 {
		if bit == 0 {
			panic("htmldoc: more than 64 openings")
		}
		for place := range t {
			for c := range t[place] {
				if allows(place, byte(c)) {
					t[place][c] |= bit
				}
			}
		}
		defer func() { bit <<= 1 }()
		return bit
	}
	add(func(place int, c byte) bool { return place != 0 || c == '&' })
	add(func(place int, c byte) bool { // "<" without a name
		return place == 0 && c == '<' || place == 1 && !isLetter(c) && c != '/' || place > 1
	})
	add(func(place int, c byte) bool { // "</" without one
		return place < 2 && c == "</"[place] || place == 2 && !isLetter(c) || place > 2
	})
	tags := map[string]uint64{}
	addTag := func(name string) uint64 {
		opening := ("<" + name)[:min(len(name)+1, openingSize)]
		if tags[opening] == 0 {
			tags[opening] = add(func(place int, c byte) bool {
				if place < len(opening) {
					return c == opening[place] || isLetter(c) && c|0x20 == opening[place]
				}
				return place > len(opening) || classes[c]&endsName != 0
			})
		}
		return tags[opening]
	}
	for name := range strings.FieldsSeq(elements) {
		addTag(name)
	}
	always, byName = bit-1, map[string]uint64{}
	for name := range strings.FieldsSeq(containers) {
		byName[name] = addTag(name) | addTag("/"+name)
	}
	for name := range strings.FieldsSeq(named) {
		unmarked |= addTag(name)
	}
	return t, always, unmarked, addTag("td") | addTag("th"), byName
}()

func matters(b *[openingSize]byte, watched uint64) bool {
	return openings[0][b[0]]&openings[1][b[1]]&openings[2][b[2]]&openings[3][b[3]]&watched != 0
}
