package audit

import (
	"bufio"
	"bytes"
	"database/sql/driver"
	"encoding/binary"
	"os"

	"pipecrawl/internal/page/minhash"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
)

const (
	leastAlike = 90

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
	sketch minhash.Sketch
}

// A nearSearch compares only pages whose sketches share a band, which a sort brings together.
type nearSearch struct {
	pages    []sketchedPage
	sketches *os.File // by place
	bands    *sortedset.Sorter
}

func (r *run) findNearDuplicates() error {
	sketches, err := durable.Scratch(r.tempDir)
	if err != nil {
		return err
	}
	s := &nearSearch{sketches: sketches, bands: sortedset.NewSorter(sortMemory, r.tempDir)}
	defer func() { _, _ = sketches.Close(), s.bands.Close() }() // only scratch space
	if err := s.read(r); err != nil {
		return err
	}
	if err := s.compare(); err != nil {
		return err
	}
	return r.db.Insert(r.ctx, "near", s.list)
}

// read takes one of each set of exact copies, which have a check of their own.
func (s *nearSearch) read(r *run) error {
	var id int
	var written string
	var key []byte
	out := bufio.NewWriter(s.sketches)
	q := crawldb.Q("SELECT id, sketch FROM page WHERE id IN (SELECT min(id) FROM readable GROUP BY text) AND sketch IS NOT NULL ORDER BY id")
	err := r.db.Each(r.ctx, q, []any{&id, &written}, func() error {
		sketch, ok := minhash.Parse(written)
		if !ok {
			return nil
		}
		place := binary.BigEndian.AppendUint32(nil, uint32(len(s.pages)))
		s.pages = append(s.pages, sketchedPage{id: uint32(id)})
		for n, band := range sketch.Bands() {
			key = append(append(key[:0], band...), n)
			if err := s.bands.Add(key, place); err != nil {
				return err
			}
		}
		_, err := out.Write(sketch[:])
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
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
	_, err := s.sketches.ReadAt(c.sketch[:], int64(c.place)*minhash.Size)
	return err
}

// match pairs c with the first page that is like it. A page keeps its earliest partner.
func (s *nearSearch) match(c *candidate, earlier []candidate) bool {
	for i := range earlier {
		if alike := c.sketch.Alike(&earlier[i].sketch); alike >= leastAlike {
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

// list gives each page with its partner and the first page of its group.
func (s *nearSearch) list(add func(...driver.Value) error) error {
	for place, p := range s.pages {
		if p.alike == 0 {
			continue
		}
		first := p.other
		for s.pages[first].other < first {
			first = s.pages[first].other
		}
		if err := add(int64(p.id), int64(s.pages[p.other].id), int64(p.alike), int64(s.pages[min(first, uint32(place))].id)); err != nil {
			return err
		}
	}
	return nil
}
