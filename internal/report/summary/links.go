package summary

import (
	"encoding/binary"
	"slices"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/sortedset"
)

const (
	topDomains = 10
	// tallySize bounds the domains counted in memory; beyond it they go to the sort.
	tallySize  = 1 << 16
	sortMemory = 16 << 20
)

// Links holds the figures that take a reading of every link.
type Links struct {
	Internal   int
	References int // pairs of a page and an outbound URL
	Skipped    Counts[string]
	Domains    int
	Top        []Domain
}

// A Domain is one that the site links to.
type Domain struct {
	Name       string
	References int
}

// Ratio is the number of outbound references per internal URL.
func Ratio(references, internalURLs int) float64 {
	if internalURLs == 0 {
		return 0
	}
	return float64(references) / float64(internalURLs)
}

func readLinks(c *report.Crawl) (*Links, error) {
	l := &Links{Skipped: Counts[string]{}}
	t := tally{size: tallySize, counts: map[string]int{}, spilled: sortedset.NewSorter(sortMemory, report.TempDir(c.Path()))}
	defer func() { _ = t.spilled.Close() }() // only scratch space
	domains := report.Domains{}
	err := c.EachRecord(crawldir.Links, func(_ int, link *record.Record) error {
		if link.External {
			l.References++
			return t.add(domains.Of(link.URL))
		}
		if l.Internal++; link.Skip != "" {
			l.Skipped[link.Skip]++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l, t.each(l.addDomain)
}

// addDomain takes the domains in sorted order, which settles ties.
func (l *Links) addDomain(d Domain) {
	l.Domains++
	i := len(l.Top)
	for i > 0 && l.Top[i-1].References < d.References {
		i--
	}
	l.Top = slices.Insert(l.Top, i, d)
	l.Top = l.Top[:min(len(l.Top), topDomains)]
}

// A tally counts any number of domains in bounded memory.
type tally struct {
	size    int
	counts  map[string]int
	spilled *sortedset.Sorter
}

func (t *tally) add(domain string) error {
	if t.counts[domain]++; len(t.counts) < t.size {
		return nil
	}
	return t.spill()
}

func (t *tally) spill() error {
	defer clear(t.counts)
	for domain, n := range t.counts {
		if err := t.spilled.Add([]byte(domain), binary.AppendUvarint(nil, uint64(n))); err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) each(visit func(Domain)) error {
	if err := t.spill(); err != nil {
		return err
	}
	var d Domain
	err := t.spilled.Each(func(name, count []byte) error {
		if d.References > 0 && d.Name != string(name) {
			visit(d)
			d.References = 0
		}
		n, _ := binary.Uvarint(count)
		d = Domain{string(name), d.References + int(n)}
		return nil
	})
	if d.References > 0 {
		visit(d)
	}
	return err
}
