package sitemap

import (
	"cmp"
	"os"
	"path/filepath"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
	"pipecrawl/internal/store/table"
)

// Why the sitemap lacks a URL of urls.txt, besides the reasons that verdict names.
const (
	reasonHeld      = "held"
	reasonDuplicate = "duplicate"
	reasonLength    = "length"
)

// Write turns pages, or plain URLs, into urls.txt, sitemap.xml and left-out.csv
// in dir. Crawls are those that the pages come from, if any: they know more of
// a page than its record says. It replaces no file with an empty list, and
// nothing before the input has ended.
func Write(in *record.Reader, dir string, format Format, warn Warn, crawls ...*crawldir.Snapshot) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	known, err := openEvidence(crawls)
	if err != nil {
		return err
	}
	defer known.close()
	s := newSelection(known)
	defer s.close()

	if err := s.read(in); err != nil {
		return err
	}
	if s.urls == 0 {
		warn("no URL to list: none answered 2xx; %s and %s are left as they were", crawldir.URLList, crawldir.Sitemap)
		return nil
	}
	if err := s.decide(); err != nil {
		return err
	}
	defer lockDir(dir)()
	return s.write(dir, format, warn)
}

func (s *selection) write(dir string, format Format, warn Warn) error {
	listed := newListing()
	defer listed.close()
	leftOut := newSorter() // URL → reason, instead
	defer closeSorter(leftOut)
	urls, err := durable.Create(filepath.Join(dir, crawldir.URLList), 0o666)
	if err != nil {
		return err
	}
	defer urls.Discard()

	alternates, missing := seekIn(s.alternates), 0
	err = s.eachDecided(func(p *page) error {
		_, _ = urls.WriteString(p.url + "\n") // Commit returns its error
		if p.reason == "" && listed.admits(p.url) {
			modified, err := s.known.lastmod(p)
			if err != nil {
				return err
			}
			return listed.add(p.url, modified, alternates.all(p.url))
		}
		missing++
		return leftOut.Add([]byte(p.url), join(cmp.Or(p.reason, reasonLength), p.next))
	})
	if err = cmp.Or(err, alternates.Err()); err != nil {
		return err
	}
	if err := urls.Commit(); err != nil {
		return err
	}
	if path := filepath.Join(dir, crawldir.LeftOut); missing > 0 || len(s.known.crawls) > 0 || isRegular(path) {
		if err := writeLeftOut(path, leftOut); err != nil {
			return err
		}
	}
	total, err := listed.write(place{dir, crawldir.Sitemap}, format, warn)
	if err == nil && total == 0 {
		warn("no page to list: %s has the reason for each; %s is left as it was", crawldir.LeftOut, crawldir.Sitemap)
	}
	return err
}

func writeLeftOut(path string, rows *sortedset.Sorter) error {
	return table.WriteFile(path, "url,reason,instead", func(w *table.Writer) error {
		return rows.Each(func(url, value []byte) error {
			cells := split(value)
			return w.Row(string(url), cells[0], cells[1])
		})
	})
}
