package trap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"

	"pipecrawl/internal/record"
)

// A page is a repeat if an earlier one had its core_hash, which is blind to
// numbers, to links and to echoes of the URL. Pages with serial numbers may
// rightly differ in no more than those, and are repeats only as exact copies.

const (
	sumSize      = 8
	coreKeySize  = 1 + sumSize
	exactKeySize = coreKeySize + sumSize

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
	var last []byte
	var lastShape *shape
	err = g.pages.Each(func(key, value []byte) error {
		url, from, ok := bytes.Cut(value, []byte(" "))
		s := g.shapeOf(string(url))
		if s.Pages++; s.Pages == 1 {
			s.Repeats = 0 // it was presumed
		}
		if len(key) == 0 {
			g.noteOriginal(s, string(from), ok && yearOf(string(url)) == 0)
			return nil
		}
		if bytes.HasPrefix(last, key[:coreKeySize]) && lastShape != s {
			g.alike[[2]*shape{lastShape, s}] = true
		}
		repeat, err := g.isRepeat(s, key, last, url)
		if last, lastShape = append(last[:0], key...), s; repeat || nests(string(url)) {
			g.noteRepeat(s, string(url))
		} else {
			g.noteOriginal(s, string(from), true)
		}
		return err
	})
	return errors.Join(err, g.pages.Close())
}

func (g *Gate) isRepeat(s *shape, key, last, url []byte) (bool, error) {
	known, err := g.knowsText(key[:coreKeySize], last, url)
	if !known {
		g.patternOf(s).Next.Distinct++
	}
	if err != nil || !known || !s.serial() {
		return known, err
	}
	return g.knowsText(key[:exactKeySize], last, url)
}

// knowsText reports whether an earlier page had the key, and else files it under this one.
func (g *Gate) knowsText(key, last, url []byte) (bool, error) {
	if bytes.HasPrefix(last, key) {
		return true, nil
	}
	if known, err := g.seen.Has(key); known || err != nil {
		return known, err
	}
	return false, g.texts.Add(key, signature(string(url)))
}

// signature tells the first page with a text from those that repeat it.
func signature(url string) []byte { return binary.BigEndian.AppendUint32(nil, hashOf(url)) }

func (g *Gate) noteRepeat(s *shape, url string) {
	s.Repeats++
	p := g.patternOf(s)
	p.repeats++
	if p.cost++; nests(url) || pathNests(url) {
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
