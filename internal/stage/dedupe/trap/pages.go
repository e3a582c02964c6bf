package trap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strings"

	"pipecrawl/internal/base/record"
)

// A page is a repeat if an earlier one had exactly its title and main text. Where
// a page may be part of an endless space it is enough that they share the
// core_hash, which ignores numbers, links and words of the URL.

const (
	sumSize     = 8
	coreKeySize = 1 + sumSize

	recentPages = 400     // of a shape, which say whether it repeats
	mostRepeats = 1 << 18 // of one batch, whose links are told from others
)

// coreKey starts the key under which the set knows a page's text.
func coreKey(b []byte, page *record.Record) []byte {
	return binary.BigEndian.AppendUint64(append(b, textPrefix), sumOf(page.CoreHash))
}

// hasText is false for an application's shell, which is the same on all its pages.
func hasText(page *record.Record) bool {
	return page.CoreHash != "" && (page.Rendered || !page.NeedsJS)
}

// Learn takes as evidence the pages whose links the batch brings. Call it before Offer.
func (g *Gate) Learn(pages *record.Reader) error {
	err := pages.Each(func(page *record.Record) error {
		if !hasText(page) {
			g.key = g.key[:0]
		} else {
			g.key = binary.BigEndian.AppendUint64(coreKey(g.key[:0], page), sumOf(page.Title+cmp.Or(page.MainHash, page.Hash)))
		}
		g.value = append(append(append(g.value[:0], page.URL...), ' '), page.From...)
		if !page.OK() {
			g.value = g.value[:len(page.URL)]
		}
		return g.pages.Add(g.key, g.value)
	})
	if err != nil {
		return err
	}
	for _, s := range g.Shapes {
		for s.Pages > recentPages {
			s.Pages, s.Repeats = s.Pages/2, s.Repeats/2
		}
	}
	if err := g.pages.Each(g.learnPage); err != nil {
		return err
	}
	return g.pages.Close()
}

// learnPage takes the pages in order of their texts' keys.
func (g *Gate) learnPage(key, value []byte) error {
	url, from, ok := strings.Cut(string(value), " ")
	s := g.shapeOf(url)
	s.Pages++
	if s.Pages == 1 {
		s.Repeats = 0 // it was presumed
	}
	if len(key) == 0 {
		g.noteOriginal(s, from, ok && yearOf(url) == 0)
		return nil
	}
	if bytes.HasPrefix(g.lastText, key[:coreKeySize]) && g.lastShape != s {
		g.alike[[2]*shape{g.lastShape, s}] = true
	}
	repeat, err := g.knowsText(key[:coreKeySize], url)
	if !repeat {
		g.patternOf(s).Next.Distinct++
	} else if from == "" || !mayBeEndless(s, g.shapeOfPage(from), url, from) {
		repeat, err = g.knowsText(key, url)
	}
	g.lastText, g.lastShape = append(g.lastText[:0], key...), s
	if repeat || nests(url) {
		g.noteRepeat(s, url)
	} else {
		g.noteOriginal(s, from, true)
	}
	return err
}

// mayBeEndless reports whether a page has a date, or has no serial number and was found on a page of its own
// kind. Other pages, such as the items of a listing, may rightly differ in no more than a name or a number.
func mayBeEndless(s, supplier *shape, url, from string) bool {
	if s.serial() || s.dated() {
		return s.dated()
	}
	path, query, hasQuery := strings.Cut(url, "?")
	fromPath, fromQuery, _ := strings.Cut(from, "?")
	return supplier == s || 2*supplier.From[s.id] > supplier.Known || hasQuery && (path == fromPath || query == fromQuery) || nesting(url) > 1
}

// knowsText reports whether an earlier page had the key, and else files it under this one.
func (g *Gate) knowsText(key []byte, url string) (bool, error) {
	if bytes.HasPrefix(g.lastText, key) {
		return true, nil
	}
	if known, err := g.seen.Has(key); known || err != nil {
		return known, err
	}
	return false, g.texts.Add(key, signature(url))
}

// signature tells the first page with a text from those that repeat it.
func signature(url string) []byte { return binary.BigEndian.AppendUint32(nil, hashOf(url)) }

func (g *Gate) noteRepeat(s *shape, url string) {
	s.Repeats++
	p := g.patternOf(s)
	p.repeats++
	p.cost++
	if nests(url) || nesting(url) > 2 {
		p.cost += nestedCost
	}
	if len(g.repeats) < mostRepeats {
		g.repeats[sumOf(url)] = true
	}
}

// noteOriginal credits the page's own pattern, and counts it for the shape that led to it.
func (g *Gate) noteOriginal(s *shape, from string, counts bool) {
	if counts && from != "" {
		g.patternOf(s).credit++
		g.originals[[2]*shape{g.shapeOfPage(from), s}]++
	}
}
