package summary

import (
	"bytes"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

const (
	sortMemory = 8 << 20
	// mostRecent skipped URLs are remembered, so that those of a template are not sorted once for each page.
	mostRecent = 1 << 14
)

// readSkipped finds the URLs that were not read because all links to them are
// skipped. It decodes no other link, unless one may name a dead URL.
func (s *Summary) readSkipped() error {
	urls := sortedset.NewSorter(sortMemory, report.TempDir(s.Path()))
	defer func() { _ = urls.Close() }() // only scratch space
	recent := map[report.Key]bool{}
	wanted := `skip":"`
	if len(s.dead.unnamed) > 0 {
		wanted = "{"
	}
	err := s.EachRecordWith(crawldir.Links, wanted, func(_ int, link *record.Record) error {
		s.dead.addLink(link)
		if link.Skip == "" || link.External {
			return nil
		} else if link.Skip == record.SkipFragment {
			s.Routes.add(link.URL)
			return nil
		}
		key := report.KeyOf(link.URL) + report.KeyOf(link.Skip)
		if recent[key] || s.wasRead(link.URL) {
			return nil
		}
		if len(recent) == mostRecent {
			clear(recent)
		}
		recent[key] = true
		return urls.Add([]byte(link.URL), []byte(link.Skip))
	})
	if err != nil {
		return err
	}
	var last []byte
	return urls.Each(func(url, skip []byte) error {
		if !bytes.Equal(url, last) {
			last = append(last[:0], url...)
			sample := s.NotFollowed[string(skip)]
			sample.add(string(url))
			s.NotFollowed[string(skip)] = sample
		}
		return nil
	})
}

func (s *Summary) wasRead(url string) bool {
	_, found := slices.BinarySearch(s.read, report.KeyOf(url))
	return found
}
