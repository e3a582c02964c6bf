package sitemap

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/sortedset"
)

// plainPath returns a URL's site and path without what servers commonly ignore:
// scheme, "www.", letter case, a page's extension, an index file, a trailing slash, and the query.
func plainPath(url string) string {
	path, _, _ := strings.Cut(weburl.Target(url), "?")
	path = strings.ToLower(path)
	for _, extension := range []string{".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", ".cfm"} {
		if stem, found := strings.CutSuffix(path, extension); found {
			path = strings.TrimSuffix(stem, "/default")
			break
		}
	}
	return weburl.Site(url) + strings.TrimRight(strings.TrimSuffix(path, "/index"), "/")
}

func sameButForOrigin(a, b string) bool {
	return weburl.Site(a) == weburl.Site(b) && weburl.Target(a) == weburl.Target(b)
}

// spellingOf returns what the URLs of one page have in common, or "" if the record does not show its text.
func spellingOf(rec *record.Record) string {
	if rec.Hash == "" && rec.Title == "" {
		return ""
	}
	query := ""
	if rec.Hash == "" || isShell(rec) { // the text does not show what the query changes
		_, query, _ = strings.Cut(rec.URL, "?")
	}
	sum := sha256.Sum256(join(plainPath(rec.URL), query, rec.Hash, rec.Title))
	return hex.EncodeToString(sum[:12])
}

// isShell reports whether a page's text is not there until scripts have run.
func isShell(rec *record.Record) bool { return rec.NeedsJS && !rec.Rendered }

// foldSpellings keeps one URL of each page: one that the site's own sitemap
// lists, then the most linked, then the shortest.
func (s *selection) foldSpellings() error {
	spellings, ranked := newSorter(), newSorter()
	defer closeSorter(spellings)
	defer closeSorter(ranked)
	err := s.eachCanonical(func(p *page) error {
		if p.reason != "" || p.spelling == "" {
			return nil
		}
		unlisted := "1"
		if p.entry {
			unlisted = "0"
		}
		return spellings.Add([]byte(p.spelling), join(unlisted, p.url))
	})
	if err == nil {
		err = s.rank(spellings, ranked)
	}
	if err != nil {
		return err
	}

	var spelling, first string
	return ranked.Each(func(key, value []byte) error {
		url := split(value)[1]
		if string(key) != spelling {
			spelling, first = string(key), url
			return nil
		}
		return s.duplicates.Add([]byte(url), []byte(first))
	})
}

// maxRivals is for how many URLs one reading of the crawl's links counts.
const maxRivals = 100_000

// A rival is a URL that shares its spelling with another.
type rival struct {
	spelling, unlisted string
	links              int
}

// rank adds the URLs that share a spelling to ranked, with values that sort the best first.
func (s *selection) rank(spellings, ranked *sortedset.Sorter) error {
	rivals := map[string]*rival{}
	var lastKey, lastValue []byte // lastValue is empty once it has become a rival
	err := spellings.Each(func(key, value []byte) error {
		if !bytes.Equal(key, lastKey) {
			lastKey, lastValue = append(lastKey[:0], key...), append(lastValue[:0], value...)
			return nil
		}
		for _, v := range [][]byte{lastValue, value} {
			if fields := split(v); len(v) > 0 {
				rivals[fields[1]] = &rival{spelling: string(key), unlisted: fields[0]}
			}
		}
		lastValue = lastValue[:0]
		if len(rivals) < maxRivals {
			return nil
		}
		defer clear(rivals)
		return s.rankRivals(rivals, ranked)
	})
	if err != nil || len(rivals) == 0 {
		return err
	}
	return s.rankRivals(rivals, ranked)
}

func (s *selection) rankRivals(rivals map[string]*rival, ranked *sortedset.Sorter) error {
	err := s.known.eachLink(func(link *record.Record) error {
		if r := rivals[link.URL]; r != nil && link.URL != link.From {
			r.links++
		}
		return nil
	})
	if err != nil {
		return err
	}
	for url, r := range rivals {
		scheme, rest, _ := strings.Cut(url, ":") // https goes before http, though it is longer
		order := fmt.Sprintf("%s%010d%010d%t", r.unlisted, math.MaxInt32-r.links, len(rest), scheme == "http")
		if err := ranked.Add([]byte(r.spelling), join(order, url)); err != nil {
			return err
		}
	}
	return nil
}
