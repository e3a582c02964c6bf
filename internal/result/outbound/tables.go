package outbound

import (
	"encoding/binary"
	"path/filepath"
	"strconv"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
	"pipecrawl/internal/store/table"
)

// Tables sorts a Counter's results into external.csv, by URL, and domains.csv, the most referenced first.
type Tables struct {
	counter       *Counter
	urls, domains *sortedset.Sorter
	value         []byte
}

// NewTables returns empty tables. An empty tempDir is the system's.
func NewTables(c *Counter, tempDir string) *Tables {
	return &Tables{counter: c, urls: sortedset.NewSorter(sortMemory, tempDir), domains: sortedset.NewSorter(sortMemory/4, tempDir)}
}

// Close gives back the memory and the disk space.
func (t *Tables) Close() { _, _ = t.urls.Close(), t.domains.Close() }

// AddURL adds a row with what Counter.EndURL returned.
func (t *Tables) AddURL(url, domain []byte, pages int, first uint32) error {
	t.value = append(binary.BigEndian.AppendUint64(t.value[:0], uint64(pages)<<32|uint64(first)), domain...)
	return t.urls.Add(url, t.value)
}

// AddDomain adds a row.
func (t *Tables) AddDomain(d Domain) error {
	rank := append(binary.BigEndian.AppendUint64(nil, ^uint64(d.References)), d.Name...)
	return t.domains.Add(rank, []byte(strconv.Itoa(d.References)+" "+strconv.Itoa(d.URLs)+" "+strconv.Itoa(d.Pages)))
}

// EachPage calls visit for each page that links out.
func (t *Tables) EachPage(visit func(url string) error) error { return t.counter.EachPage(visit) }

// Write replaces the two files in dir.
func (t *Tables) Write(dir string) error {
	err := table.WriteFile(filepath.Join(dir, crawldir.OutboundURLs), "url,domain,pages,first_page", func(out *table.Writer) error {
		return t.urls.Each(func(url, value []byte) error {
			pages, first := binary.BigEndian.Uint32(value), binary.BigEndian.Uint32(value[4:])
			return out.Row(string(url), string(value[8:]), strconv.Itoa(int(pages)), weburl.Mask(t.counter.Page(first)))
		})
	})
	if err != nil {
		return err
	}
	return table.WriteFile(filepath.Join(dir, crawldir.OutboundDomains), "domain,references,urls,pages", func(out *table.Writer) error {
		return t.domains.Each(func(rank, counts []byte) error {
			return out.Row(append([]string{string(rank[8:])}, strings.Fields(string(counts))...)...)
		})
	})
}
