package summary

import (
	"bytes"
	"hash/maphash"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

const (
	sortMemory = 8 << 20
	// mostRecent skipped URLs are remembered, so that those of a template are not sorted once for each page.
	mostRecent = 1 << 14
)

// A key is a hash of a URL. It is valid only within one process.
type key uint64

var seed = maphash.MakeSeed()

func keyOf(url string) key { return key(maphash.String(seed, url)) }

// readSkipped finds the URLs that were not read because all links to them are
// skipped. It decodes no other link, unless one may name a dead URL.
func (s *Summary) readSkipped() error {
	urls := sortedset.NewSorter(sortMemory, s.TempDir())
	defer func() { _ = urls.Close() }() // only scratch space
	recent := map[key]bool{}
	wanted := `skip":"`
	if len(s.unnamed) > 0 {
		wanted = "{"
	}
	err := s.EachRecordWith(crawldir.Links, wanted, func(_ int, link *record.Record) error {
		if err := s.addDeadLink(link); err != nil || link.Skip == "" || link.External && link.Skip != record.SkipAction {
			return err
		} else if link.Skip == record.SkipFragment {
			s.Routes.add(link.URL)
			return nil
		}
		skipped := keyOf(link.URL) + keyOf(link.Skip)
		if recent[skipped] || s.wasRead(link.URL) {
			return nil
		}
		if len(recent) == mostRecent {
			clear(recent)
		}
		recent[skipped] = true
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
	_, found := slices.BinarySearch(s.read, keyOf(url))
	return found
}
