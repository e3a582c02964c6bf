package crawldb

import (
	"context"
	"errors"
	"time"

	"pipecrawl/internal/graph"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/outbound"
	"pipecrawl/internal/sortedset"
	"pipecrawl/internal/weburl"
)

const (
	pageSortMemory    = 8 << 20
	mentionSortMemory = 32 << 20

	// leastSitewide keeps a site of a few pages from having its every link taken for a template's.
	leastSitewide = 5
)

// ids are the last that were given out.
type ids struct{ crawl, url, domain int64 }

// A loader puts one crawl into the database. It knows a page by its number,
// which is its place in order of URL.
type loader struct {
	crawl   *report.Crawl
	used    *ids
	firstID int64 // of page number 0
	tempDir string

	numbers  []uint32 // of each page, in the order of the crawl's files
	parsed   int      // pages that were read for links
	mentions mentions
	ranker   *graph.Ranker
	outbound *outbound.Counter
}

func (db *DB) load(ctx context.Context, c *report.Crawl, used *ids, tempDir string) error {
	l := &loader{crawl: c, used: used, firstID: used.url + 1, tempDir: tempDir}
	l.mentions = mentions{sorter: sortedset.NewSorter(mentionSortMemory, tempDir), domains: weburl.Domains{}}
	defer func() { _ = l.mentions.sorter.Close() }() // only scratch space

	if err := db.insert(ctx, func(in *inserter) error { return l.fill(ctx, in) }); err != nil {
		return err
	}
	return db.exec(ctx, followRedirects, l.firstID)
}

func (l *loader) fill(ctx context.Context, in *inserter) (err error) {
	if l.outbound, err = outbound.NewCounter(l.tempDir); err != nil {
		return err
	}
	defer l.outbound.Close()
	if err := l.loadPages(in.table("page")); err != nil {
		return err
	}
	if l.ranker, err = graph.NewRanker(len(l.numbers), l.tempDir); err != nil {
		return err
	}
	defer l.ranker.Close()
	for _, step := range []func() error{func() error { return l.mentionLinks(ctx) }, l.mentionChecked, l.mentionListed, newMerger(l, in).run} {
		if err := step(); err != nil {
			return err
		}
	}
	return errors.Join(l.loadRanks(in.table("rank")), l.loadCrawl(in.table("crawls")))
}

// sitewide is how many pages an outbound URL must be on to count as part of the site's template.
func (l *loader) sitewide() int64 { return int64(max((l.parsed+1)/2, leastSitewide)) }

func (l *loader) loadRanks(t *table) error {
	ranks, err := l.ranker.Ranks()
	for i := 0; i < len(ranks) && err == nil; i++ {
		err = t.add(l.firstID+int64(i), ranks[i])
	}
	return err
}

func (l *loader) loadCrawl(t *table) error {
	c, started := l.crawl, ""
	if !c.Started.IsZero() {
		started = c.Started.UTC().Format(time.RFC3339)
	}
	return t.add(l.used.crawl, c.Site(), text(c.Start), c.State(), text(started), l.sitewide(), text(fingerprint(c)))
}
