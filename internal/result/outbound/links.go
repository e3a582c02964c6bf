package outbound

import (
	"bytes"
	"encoding/binary"
	"errors"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/sortedset"
)

const sortMemory = 16 << 20

// Links calls visit for each link record, in any order and with any repeats.
type Links func(visit func(*record.Record) error) error

// Write puts the tables of the outbound links into dir, and calls page for each page that links out.
func Write(links Links, dir string, page func(url string) error) error {
	c, err := NewCounter("")
	if err != nil {
		return err
	}
	defer c.Close()
	t := NewTables(c, "")
	defer t.Close()
	if err := c.Count(links, "", t.AddURL, t.AddDomain); err != nil {
		return err
	}
	if err := t.Write(dir); err != nil {
		return err
	}
	return c.EachPage(page)
}

// Count sorts the outbound links and counts them, for a Counter that has no
// pages yet. It gives the domains in order of name, each after its URLs.
func (c *Counter) Count(links Links, tempDir string, url func(url, domain []byte, pages int, first uint32) error, domain func(Domain) error) error {
	references, runs := sortedset.NewSorter(2*sortMemory, tempDir), sortedset.NewSorter(sortMemory/8, tempDir)
	defer func() { _, _ = references.Close(), runs.Close() }() // only scratch space
	numbers, err := sortLinks(links, references, runs)
	if err != nil {
		return err
	}
	if err := errors.Join(c.numberPages(runs, numbers), c.EndPages()); err != nil {
		return err
	}
	var last []byte
	turnTo := func(key []byte) error {
		name, target, _ := bytes.Cut(last, []byte{0})
		pages, first := c.EndURL()
		if pages == 0 {
			return nil
		}
		if err := url(target, name, pages, first); err != nil || bytes.HasPrefix(key, last[:len(name)+1]) {
			return err
		}
		return domain(c.EndDomain(string(name)))
	}
	err = references.Each(func(key, run []byte) (err error) {
		if !bytes.Equal(key, last) {
			err = turnTo(key)
			last = append(last[:0], key...)
		}
		c.Add(numbers[binary.BigEndian.Uint32(run)])
		return err
	})
	if err != nil {
		return err
	}
	return turnTo(nil)
}

// sortLinks names each run of links from one page by a number, which halves
// what the sort must move. It returns room for the page of each run.
func sortLinks(links Links, references, runs *sortedset.Sorter) (numbers []uint32, err error) {
	var from string
	var key, run []byte // run is a depth and the run's number
	domains := weburl.Domains{}
	err = links(func(link *record.Record) error {
		if !link.External || link.Kind == record.KindSitemap {
			return nil
		}
		if link.From != from || run == nil {
			from, run = link.From, binary.BigEndian.AppendUint64(run[:0], uint64(link.Depth)<<32|uint64(len(numbers)))
			numbers = append(numbers, 0)
			if err := runs.Add([]byte(from), run); err != nil {
				return err
			}
		}
		key = append(append(append(key[:0], domains.Of(link.URL)...), 0), link.URL...)
		return references.Add(key, run[4:])
	})
	return numbers, err
}

func (c *Counter) numberPages(runs *sortedset.Sorter, numbers []uint32) error {
	var last []byte
	return runs.Each(func(url, run []byte) (err error) {
		if !bytes.Equal(url, last) || len(c.pages) == 0 {
			last = append(last[:0], url...)
			err = c.AddPage(url, int(binary.BigEndian.Uint32(run)))
		}
		numbers[binary.BigEndian.Uint32(run[4:])] = uint32(len(c.pages) - 1)
		return err
	})
}
