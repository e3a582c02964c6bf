package crawldb

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/graph"
	"pipecrawl/internal/result/outbound"
	"pipecrawl/internal/store/sortedset"
)

const mentionSortMemory = 32 << 20

// ids are the last that were given out.
type ids struct{ crawl, url, domain int64 }

// A loader puts one crawl into the database. It knows a page by its number,
// which is its place in order of URL.
type loader struct {
	crawl   *report.Crawl
	used    *ids
	firstID int64 // of page number 0
	tempDir string

	fingerprint string // taken first, since the outbound check may be running

	judgedOnly bool // see WithJudged
	omitted    int

	parsed   int // pages that were read for links
	mentions mentions
	ranker   *graph.Ranker
	outbound *outbound.Counter
	tables   *outbound.Tables // nil unless they are wanted
	template *template
}

// load leaves the outbound tables, if they are wanted, to a goroutine of the group.
func (db *DB) load(ctx context.Context, l *loader, useTables func(*report.Crawl, *outbound.Tables) error, group *errgroup.Group) (err error) {
	if l.outbound, err = outbound.NewCounter(l.tempDir); err != nil {
		return err
	}
	if useTables != nil {
		l.tables = outbound.NewTables(l.outbound, l.tempDir)
	}
	if err := db.insert(ctx, func(in *inserter) error { return l.fill(ctx, in) }); err != nil {
		l.close()
		return err
	}
	group.Go(func() error {
		defer l.close()
		if useTables == nil {
			return nil
		}
		return useTables(l.crawl, l.tables)
	})
	return nil
}

func (l *loader) close() {
	l.outbound.Close()
	if l.tables != nil {
		l.tables.Close()
	}
}

func (l *loader) fill(ctx context.Context, in *inserter) (err error) {
	l.mentions = mentions{sorter: sortedset.NewSorter(mentionSortMemory, l.tempDir), domains: weburl.Domains{}, known: map[string]bool{}}
	defer func() { _ = l.mentions.sorter.Close() }() // only scratch space
	if err := l.loadPages(in.table("page"), in.table("left_out")); err != nil {
		return err
	}
	l.template = newTemplate(l.parsed)
	if l.ranker, err = graph.NewRanker(int(l.used.url+1-l.firstID), l.tempDir); err != nil {
		return err
	}
	defer l.ranker.Close()
	links := func() error { return l.mentionLinks(ctx) }
	for _, step := range []func() error{l.mentionListed, links, newMerger(l, in).run} {
		if err := step(); err != nil {
			return err
		}
	}
	return errors.Join(l.loadRanks(in.table("rank")), l.loadCrawl(in.table("crawls")))
}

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
	return t.add(l.used.crawl, c.Site(), text(c.Start), c.State(), text(started), int64(l.template.sitewide), text(l.fingerprint))
}
