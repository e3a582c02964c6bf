package same

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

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

// A nearSearch compares only pages whose sketches share a band, which a sort brings together.
type nearSearch struct {
	sketches *durable.Mapped      // by place
	bands    [2]*sortedset.Sorter // the even and the odd ones, which are compared side by side

	pairing sync.Mutex
	pages   []sketchedPage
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
	sketches, err := durable.NewMapped(tempDir)
	if err != nil {
		return err
	}
	defer sketches.Close()
	even, odd := sortedset.NewSorter(sortMemory, tempDir), sortedset.NewSorter(sortMemory, tempDir)
	defer func() { _, _ = even.Close(), odd.Close() }() // only scratch space
	s := &nearSearch{sketches: sketches, bands: [2]*sortedset.Sorter{even, odd}}
	if err := errors.Join(each(s.add), sketches.Map()); err != nil {
		return err
	}
	var group errgroup.Group
	for _, bands := range s.bands {
		group.Go(func() error { return s.compare(bands) })
	}
	if err := group.Wait(); err != nil {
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
		if err := s.bands[n%2].Add(key, place); err != nil {
			return err
		}
	}
	_, err := s.sketches.Append(sketch[:])
	return err
}

func (s *nearSearch) compare(bands *sortedset.Sorter) error {
	var band []byte
	var earlier []uint32 // the places with that band, and like none before them
	return bands.Each(func(key, value []byte) error {
		if !bytes.Equal(key, band) {
			band, earlier = append(band[:0], key...), earlier[:0]
		}
		if place := binary.BigEndian.Uint32(value); !s.match(place, earlier) {
			earlier = append(earlier[max(len(earlier)+1-mostCompared, 0):], place)
		}
		return nil
	})
}

func (s *nearSearch) sketch(place uint32) *sketch {
	return (*sketch)(s.sketches.Bytes[int(place)*bins:])
}

// match pairs a page with the first that is like it. A page keeps its earliest partner.
func (s *nearSearch) match(place uint32, earlier []uint32) bool {
	for _, other := range earlier {
		if alike := s.sketch(place).alike(s.sketch(other)); alike >= leastAlike {
			s.pairing.Lock()
			s.pages[place].pair(other, alike)
			s.pages[other].pair(place, alike)
			s.pairing.Unlock()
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
