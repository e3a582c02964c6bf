package same

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
)

const (
	leastAlike = 90 // percent

	// mostCompared bounds the work for a band that many pages share, such as one from a paragraph that they all have.
	mostCompared = 32
)

// A sketchedPage is known by its place in a nearSearch, which is in order of URL.
type sketchedPage struct {
	id, other uint32
	alike     uint8
}

type candidate struct {
	place  uint32
	sketch sketch
}

// A nearSearch compares only pages whose sketches share a band, which a sort brings together.
type nearSearch struct {
	pages    []sketchedPage
	sketches *os.File      // by place
	out      *bufio.Writer // to that file
	bands    *sortedset.Sorter
}

// Near reports whether a page has no more of its own than a few words, compared with another.
func Near(page, other *record.Record) bool {
	switch fewer := min(page.Words, other.Words); {
	case page.Title != other.Title:
		return false
	case Content(page) == Content(other), record.Records(page.FactsVersion, "words") && page.Words < fewWords:
		return true
	case max(page.Words, other.Words)-fewer > max(fewWords/2, fewer*(100-leastAlike)/100):
		return false
	}
	a, hasSketch := parseSketch(page.Sketch)
	if b, ok := parseSketch(other.Sketch); hasSketch && ok && a.alike(&b) >= leastAlike {
		return true
	}
	shared := sharedPassages(page, other)
	return shared > 0 && 2*shared >= min(len(passages(page)), len(passages(other)))
}

// A NearPair is a page with one that is nearly the same, and the first page of their group.
type NearPair struct{ ID, Other, First, Percent int }

// FindNear calls found for each page that is nearly the same as another. Each gives the pages in order,
// by an id and their sketch, and only one of those that have the same main text.
func FindNear(tempDir string, each func(add func(id int, sketch string) error) error, found func(NearPair) error) error {
	sketches, err := durable.Scratch(tempDir)
	if err != nil {
		return err
	}
	s := &nearSearch{sketches: sketches, out: bufio.NewWriter(sketches), bands: sortedset.NewSorter(2*sortMemory, tempDir)}
	defer func() { _, _ = sketches.Close(), s.bands.Close() }() // only scratch space
	if err := errors.Join(each(s.add), s.out.Flush()); err != nil {
		return err
	}
	if err := s.compare(); err != nil {
		return err
	}
	return s.list(found)
}

func (s *nearSearch) add(id int, written string) error {
	sketch, ok := parseSketch(written)
	if !ok {
		return nil
	}
	place := binary.BigEndian.AppendUint32(nil, uint32(len(s.pages)))
	s.pages = append(s.pages, sketchedPage{id: uint32(id)})
	var key []byte
	for n, band := range sketch.bands() {
		key = append(append(key[:0], band...), n)
		if err := s.bands.Add(key, place); err != nil {
			return err
		}
	}
	_, err := s.out.Write(sketch[:])
	return err
}

func (s *nearSearch) compare() error {
	var band []byte
	var earlier []candidate // with that band, and like none before them
	unread := false         // the sketch of the first is read only if a second comes
	return s.bands.Each(func(key, value []byte) error {
		c := candidate{place: binary.BigEndian.Uint32(value)}
		if !bytes.Equal(key, band) {
			band, earlier, unread = append(band[:0], key...), append(earlier[:0], c), true
			return nil
		}
		if unread {
			if err := s.load(&earlier[0]); err != nil {
				return err
			}
			unread = false
		}
		if err := s.load(&c); err != nil || s.match(&c, earlier) {
			return err
		}
		earlier = append(earlier[max(len(earlier)+1-mostCompared, 0):], c)
		return nil
	})
}

func (s *nearSearch) load(c *candidate) error {
	_, err := s.sketches.ReadAt(c.sketch[:], int64(c.place)*bins)
	return err
}

// match pairs c with the first page that is like it. A page keeps its earliest partner.
func (s *nearSearch) match(c *candidate, earlier []candidate) bool {
	for i := range earlier {
		if alike := c.sketch.alike(&earlier[i].sketch); alike >= leastAlike {
			s.pages[c.place].pair(earlier[i].place, alike)
			s.pages[earlier[i].place].pair(c.place, alike)
			return true
		}
	}
	return false
}

// pair stops at 99%, since the texts are known to differ.
func (p *sketchedPage) pair(other uint32, alike int) {
	if p.alike == 0 || other < p.other {
		p.other, p.alike = other, uint8(min(alike, 99))
	}
}

func (s *nearSearch) list(found func(NearPair) error) error {
	for place, p := range s.pages {
		if p.alike == 0 {
			continue
		}
		first := p.other
		for s.pages[first].other < first {
			first = s.pages[first].other
		}
		if err := found(NearPair{int(p.id), int(s.pages[p.other].id), int(s.pages[min(first, uint32(place))].id), int(p.alike)}); err != nil {
			return err
		}
	}
	return nil
}
