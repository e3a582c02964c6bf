package htmldoc

import (
	"encoding/binary"
	"net/url"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/same"
)

// A page's core is what it says of its own: the words of its title, the words
// of its main text outside links, and the sources of the images there. Words
// with a digit are left out, and so are echoes of the page's URL. Two pages of
// an endless calendar or search have the same core, as have two "not found"
// pages; two pages of a gallery have not.
//
// Only the start of a long text is read word by word. Of the rest, the number of words counts.
const (
	coreWords  = 100
	readWords  = 140 // among which to find those
	coreImages = 8
)

// core holds the memory in which coreHash works.
type core struct {
	words  []word
	echoes []word // the words of the URL
	parts  []span // of echoes: each segment, and each name and value of the query
	text   []byte
}

func (p *Parser) coreHash(pageURL string) string {
	c := &p.core
	c.words = appendWords(c.words[:0], p.doc.Facts.Title, 0, readWords)
	inTitle := len(c.words)
	readTo := p.readMainWords(inTitle + readWords)

	path := c.readEchoes(pageURL)
	b, kept := append(c.text[:0], 0), 0
	for i := 0; i < len(c.words) && kept < coreWords; i++ {
		if n := c.echoAt(i, path); n > 0 {
			i += n - 1
		} else if w := c.words[i]; !w.hasDigit {
			b = binary.LittleEndian.AppendUint32(b, w.sum)
			if i >= inTitle {
				kept++
			}
			if kept == coreWords {
				readTo = w.end
			}
		}
	}
	b = binary.AppendUvarint(b, uint64(p.wordsAfter(readTo)))

	images := 0
	for _, image := range p.images {
		if images < coreImages && p.doc.isMain(image.part) {
			b, images = append(append(b, image.source...), 0), images+1
		}
	}
	c.text = b
	return same.Hash(b)
}

// readMainWords adds words of the main text outside links, and returns how far into the visible text it has read.
func (p *Parser) readMainWords(limit int) int {
	c, links := &p.core, p.linkTexts
	for _, part := range p.mainParts {
		for at := part.start; at < part.end; {
			for len(links) > 0 && links[0].end <= at {
				links = links[1:]
			}
			link := span{part.end, part.end}
			if len(links) > 0 && links[0].start < part.end {
				link = links[0]
			}
			c.words = appendWords(c.words, view(p.visible[:link.start]), at, limit)
			if len(c.words) == limit {
				return c.words[limit-1].end
			}
			at = link.end
		}
	}
	return len(p.visible)
}

// wordsAfter counts the words of the main text that follow a place in the visible text.
func (p *Parser) wordsAfter(at int) int {
	if at == len(p.visible) {
		return 0
	}
	before := 0
	for _, part := range p.mainParts {
		before += min(part.end, at) - min(part.start, at)
	}
	return p.measure.wordsAfter(before)
}

// readEchoes sets the parts of the URL that a text may repeat. If the text has the whole
// path, it returns that, and a segment alone is no echo: "/no/such/page" leaves "Page not found" whole.
func (c *core) readEchoes(pageURL string) (wholePath span) {
	c.echoes, c.parts = c.echoes[:0], c.parts[:0]
	path, query, _ := strings.Cut(weburl.Target(pageURL), "?")
	for _, written := range []string{unescape(path), path} {
		start := len(c.echoes)
		c.echoes = appendWords(c.echoes, written, 0, readWords)
		wholePath = span{start, len(c.echoes)}
		if c.has(wholePath) {
			path = ""
			break
		}
		wholePath = span{}
	}
	for part := range strings.FieldsFuncSeq(path+"&"+query, func(r rune) bool { return r == '/' || r == '&' || r == '=' }) {
		c.addPart(unescape(part))
		if strings.Contains(part, "%") {
			c.addPart(part)
		}
	}
	slices.SortStableFunc(c.parts, func(a, b span) int { return b.size() - a.size() })
	return wholePath
}

func (c *core) addPart(text string) {
	start := len(c.echoes)
	c.echoes = appendWords(c.echoes, text, 0, 3*readWords)
	if len(c.echoes) > start {
		c.parts = append(c.parts, span{start, len(c.echoes)})
	}
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

func (c *core) has(path span) bool {
	for i := range c.words {
		if c.words[i].afterSlash && c.repeats(i, path) {
			return true
		}
	}
	return false
}

// echoAt returns how many words from the i-th on repeat a part of the URL.
func (c *core) echoAt(i int, wholePath span) int {
	if c.words[i].afterSlash && c.repeats(i, wholePath) {
		return wholePath.size()
	}
	for _, part := range c.parts {
		if c.words[i].sum == c.echoes[part.start].sum && c.repeats(i, part) {
			return part.size()
		}
	}
	return 0
}

func (c *core) repeats(i int, part span) bool {
	return part.size() > 0 && i+part.size() <= len(c.words) &&
		slices.EqualFunc(c.words[i:i+part.size()], c.echoes[part.start:part.end], func(a, b word) bool { return a.sum == b.sum })
}
