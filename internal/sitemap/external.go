package sitemap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"pipecrawl/internal/record"
	"pipecrawl/internal/sortedset"
)

// The files that External writes.
const (
	externalURLs    = "external.csv"
	externalDomains = "domains.csv"
	externalSitemap = "external-sitemap.xml"
)

// External writes what a site links out to into dir: each outbound URL, each
// domain, and a sitemap of the pages that link out. A reference is one pair of
// a page and an outbound URL. All is counted from sorted streams, so neither
// the order of the links nor their repeats matter, and none is held in memory.
func External(in *record.Reader, dir string, format Format, warn Warn) error {
	return external(in, dir, format, warn, newAliases(aliasMemory))
}

func external(in *record.Reader, dir string, format Format, warn Warn, names *aliases) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	o := outbound{references: sortedset.NewSorter(2*sortMemory, ""), domains: newDomains(), pages: newListing(), names: names}
	defer func() { _ = o.references.Close() }() // holds nothing that lasts
	defer o.domains.close()
	defer o.pages.close()

	if err := eachRecord(in, o.add); err != nil {
		return err
	}
	defer lockDir(dir)()
	if err := writeTable(filepath.Join(dir, externalURLs), "url,domain,pages,first_page", o.writeURLs); err != nil {
		return err
	}
	if err := writeTable(filepath.Join(dir, externalDomains), "domain,references,urls,pages", o.domains.write); err != nil {
		return err
	}
	to := place{dir, externalSitemap}
	if listed, err := o.pages.write(to, format, warn); err != nil || listed > 0 {
		return err
	}
	return to.remove() // the protocol has no empty sitemap
}

// outbound gathers references.
type outbound struct {
	references *sortedset.Sorter // URL → its page's name, then depthSize bytes of depth
	domains    *domains
	pages      *listing
	names      *aliases

	from, page string // of the last link: as written, and its name
	key, value []byte
}

// The depth follows a zero byte, which no URL holds, so that one page's values sort together.
const depthSize = 1 + 4

func (o *outbound) add(link *record.Record) error {
	if !link.External || link.Kind == record.KindSitemap {
		return nil
	}
	if link.From == "" {
		return malformed{errors.New(`the outbound link has no "from"`)}
	}
	if link.From != o.from {
		if err := o.turnTo(link.From); err != nil {
			return err
		}
	}
	if err := o.domains.addPage(o.domains.of(link.URL), o.page); err != nil {
		return err
	}
	o.key = append(o.key[:0], link.URL...)
	o.value = binary.BigEndian.AppendUint32(append(append(o.value[:0], o.page...), 0), uint32(link.Depth))
	return o.references.Add(o.key, o.value)
}

func (o *outbound) turnTo(from string) error {
	page, err := canonical(from)
	if err != nil {
		return malformed{fmt.Errorf(`"from": %w`, err)}
	}
	o.from, o.page = from, o.names.name(page)
	return o.pages.add(page, "")
}

// A target is an outbound URL while its references go by.
type target struct {
	url, last []byte // last is the page of the reference before
	pages     int
	first     string // the least page of the least depth
	depth     uint32
}

func (t *target) add(reference []byte, names *aliases) {
	page, depth := reference[:len(reference)-depthSize], binary.BigEndian.Uint32(reference[len(reference)-4:])
	if t.pages == 0 || depth < t.depth || depth == t.depth && names.page(page) < t.first {
		t.first, t.depth = names.page(page), depth
	}
	if t.pages == 0 || !bytes.Equal(page, t.last) {
		t.last = append(t.last[:0], page...)
		t.pages++
	}
}

func (o *outbound) writeURLs(out *table) error {
	var t target
	finish := func() error {
		if t.pages == 0 {
			return nil
		}
		url := string(t.url)
		domain := o.domains.of(url)
		if err := out.row(url, domain.name, strconv.Itoa(t.pages), t.first); err != nil {
			return err
		}
		domain.references, domain.urls = domain.references+uint64(t.pages), domain.urls+1
		return nil
	}
	err := o.references.Each(func(url, reference []byte) (err error) {
		if !bytes.Equal(url, t.url) {
			err = finish()
			t.url, t.pages = append(t.url[:0], url...), 0
		}
		t.add(reference, o.names)
		return err
	})
	if err != nil {
		return err
	}
	return finish()
}
