package sitemap

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"pipecrawl/internal/sortedset"
	"pipecrawl/internal/weburl"
)

// maxHosts is how many hosts are remembered at a time. It bounds memory, not the result.
const maxHosts = 50_000

// What is known of a domain: the first byte of a value in domains.facts.
const (
	factCounts = iota // some of its references and URLs, eight bytes each
	factPage          // a page that links to it
)

// domains counts references, URLs and pages by domain.
type domains struct {
	facts      *sortedset.Sorter // domain → fact
	hosts      map[string]*domain
	key, value []byte
	err        error // of forget
}

// A domain holds what one of its hosts has gathered since it was last forgotten.
type domain struct {
	name             string
	references, urls uint64
	lastPage         string
}

func newDomains() *domains {
	return &domains{facts: sortedset.NewSorter(sortMemory, ""), hosts: map[string]*domain{}}
}

func (d *domains) close() { _ = d.facts.Close() } // holds nothing that lasts

// of returns the URL's domain, which may be added to until the next call.
func (d *domains) of(url string) *domain {
	known := d.hosts[weburl.Host(url)]
	if known == nil {
		if len(d.hosts) == maxHosts {
			d.forget()
		}
		root := weburl.Origin(url) + "/" // a copy, which keeps no whole record alive
		known = &domain{name: weburl.Domain(root)}
		d.hosts[weburl.Host(root)] = known
	}
	return known
}

// forget hands the counts in memory over to the sort.
func (d *domains) forget() {
	for _, known := range d.hosts {
		if known.urls > 0 && d.err == nil {
			d.value = binary.BigEndian.AppendUint64(append(d.value[:0], factCounts), known.references)
			d.value = binary.BigEndian.AppendUint64(d.value, known.urls)
			d.err = d.facts.Add([]byte(known.name), d.value)
		}
	}
	clear(d.hosts)
}

// addPage spares the sort the repeats that it can see; a page's links mostly come together.
func (d *domains) addPage(to *domain, page string) error {
	if to.lastPage == page {
		return nil
	}
	to.lastPage = page
	d.key, d.value = append(d.key[:0], to.name...), append(append(d.value[:0], factPage), page...)
	return d.facts.Add(d.key, d.value)
}

// write puts out a row for each domain: the most referenced first, then by name.
func (d *domains) write(out *table) error {
	if d.forget(); d.err != nil {
		return d.err
	}
	ranked := sortedset.NewSorter(sortMemory, "")
	defer func() { _ = ranked.Close() }() // holds nothing that lasts
	err := d.each(func(t *totals) error {
		rank := append(binary.BigEndian.AppendUint64(nil, ^t.references), t.name...)
		return ranked.Add(rank, []byte(decimal(t.references)+" "+decimal(t.urls)+" "+decimal(t.pages)))
	})
	if err != nil {
		return err
	}
	return ranked.Each(func(rank, counts []byte) error {
		return out.row(append([]string{string(rank[8:])}, strings.Fields(string(counts))...)...)
	})
}

func decimal(n uint64) string { return strconv.FormatUint(n, 10) }

// totals are those of one domain while its facts go by.
type totals struct {
	name, last              []byte // last is the fact before
	references, urls, pages uint64
}

func (t *totals) add(fact []byte) {
	if fact[0] == factCounts {
		t.references += binary.BigEndian.Uint64(fact[1:])
		t.urls += binary.BigEndian.Uint64(fact[9:])
	} else if !bytes.Equal(fact, t.last) {
		t.last = append(t.last[:0], fact...)
		t.pages++
	}
}

func (d *domains) each(visit func(*totals) error) error {
	var t totals
	err := d.facts.Each(func(name, fact []byte) (err error) {
		if !bytes.Equal(name, t.name) {
			if t.urls > 0 {
				err = visit(&t)
			}
			t = totals{name: append(t.name[:0], name...), last: t.last[:0]}
		}
		t.add(fact)
		return err
	})
	if err != nil || t.urls == 0 {
		return err
	}
	return visit(&t)
}
