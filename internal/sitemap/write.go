package sitemap

import (
	"io"
	"os"
	"path/filepath"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/durable"
	"pipecrawl/internal/lastmod"
	"pipecrawl/internal/record"
	"pipecrawl/internal/sortedset"
	"pipecrawl/internal/verdict"
)

// Write turns pages, or plain URLs, into urls.txt and sitemap.xml in dir. It
// replaces neither with an empty one, and nothing before the input has ended.
func Write(in *record.Reader, dir string, format Format, warn Warn) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	urls, pages := sortedset.NewSorter(sortMemory, ""), newListing()
	defer func() { _ = urls.Close() }() // holds nothing that lasts
	defer pages.close()

	found := 0
	err := eachRecord(in, func(rec *record.Record) error {
		if !verdict.Listed(rec) {
			return nil
		}
		found++
		if verdict.Indexable(rec) {
			if err := pages.add(rec.URL, lastmodOf(rec)); err != nil {
				return err
			}
		}
		return urls.Add([]byte(rec.URL), nil)
	})
	if err != nil {
		return err
	}
	if found == 0 {
		warn("no URL to list: none answered 2xx; %s and %s are left as they were", crawldir.URLList, crawldir.Sitemap)
		return nil
	}
	defer lockDir(dir)()
	if err := writeURLList(filepath.Join(dir, crawldir.URLList), urls); err != nil {
		return err
	}
	listed, err := pages.write(place{dir, crawldir.Sitemap}, format, warn)
	if err == nil && listed == 0 {
		warn("no page to list: none is indexable HTML or PDF and its own canonical; %s is left as it was", crawldir.Sitemap)
	}
	return err
}

func writeURLList(path string, urls *sortedset.Sorter) error {
	return durable.Write(path, 0o666, func(list io.Writer) error {
		return eachLast(urls, func(url, _ []byte) error {
			_, err := list.Write(append(url, '\n'))
			return err
		})
	})
}

// lastmodOf prefers no date to a stale one: a page's Lastmod may come from our own last sitemap.
func lastmodOf(rec *record.Record) string {
	if verdict.Requested(rec) {
		return lastmod.Credible(rec)
	}
	return lastmod.Normal(rec.Lastmod)
}
