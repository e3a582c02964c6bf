package sitemap

import (
	"os"
	"path/filepath"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/table"
)

// ResultOf returns the result of pages or plain URLs that belong to no crawl.
func ResultOf(in *record.Reader) (*result.Result, error) {
	return result.OfRecords(func(visit func(*record.Record) error) error { return eachRecord(in, visit) })
}

// Write turns a result into urls.txt, sitemap.xml and left-out.csv in dir. It replaces no file with an empty list.
func Write(r *result.Result, dir string, format Format, warn Warn) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if r.Pages == 0 {
		warn("no URL to list: none answered 2xx; %s and %s are left as they were", crawldir.URLList, crawldir.Sitemap)
		return nil
	}
	defer lockDir(dir)()
	listed := newListing()
	defer listed.close()
	if err := writeLists(r, dir, listed); err != nil {
		return err
	}
	total, err := listed.write(place{dir, crawldir.Sitemap}, format, warn)
	if err == nil && total == 0 {
		warn("no page to list: %s has the reason for each; %s is left as it was", crawldir.LeftOut, crawldir.Sitemap)
	}
	return err
}

// writeLists writes urls.txt and left-out.csv, and gives the sitemap's pages to the listing.
func writeLists(r *result.Result, dir string, listed *listing) error {
	urls, err := durable.Create(filepath.Join(dir, crawldir.URLList), 0o666)
	if err != nil {
		return err
	}
	defer urls.Discard()
	path := filepath.Join(dir, crawldir.LeftOut)
	leftOut, err := durable.Create(path, 0o666)
	if err != nil {
		return err
	}
	defer leftOut.Discard()
	rows, wanted := table.NewWriter(leftOut), r.Dir != "" || isRegular(path)
	_ = rows.Row("url", "reason", "instead") // Commit returns the error of any write
	alternates := translations{result: r, lookups: map[string]*result.Lookup{}}
	err = r.Each(func(e *result.Entry) error {
		if !e.Listed() {
			return nil
		}
		_, _ = urls.WriteString(e.URL + "\n")
		if e.LeftOut == result.Length {
			listed.refuse(e.URL)
		}
		if e.LeftOut != "" {
			wanted = true
			return rows.Row(e.URL, e.LeftOut, e.Instead)
		}
		named, err := alternates.of(e)
		if err != nil {
			return err
		}
		return listed.add(e.URL, e.LastChange, named)
	})
	if err != nil {
		return err
	}
	if err := urls.Commit(); err != nil || !wanted {
		return err
	}
	return leftOut.Commit()
}
