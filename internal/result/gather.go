package result

import (
	"encoding/binary"
	"errors"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

const sortMemory = 16 << 20

// A gathering sorts all that is said of each URL. Under the URL it has
//
//	inSitemap, and the date there     for each of the site's own sitemaps that lists it
//	1 + rank, a number, the entry     for each record; the number puts a later one first
type gathering struct {
	Totals
	sorter *sortedset.Sorter
	count  uint32
	value  []byte
	oldest int // of the pages' versions of the facts
}

const inSitemap byte = 0

func newGathering(tempDir string) *gathering {
	return &gathering{sorter: sortedset.NewSorter(sortMemory, tempDir), oldest: record.FactsVersion}
}

func (g *gathering) close() { _ = g.sorter.Close() } // only scratch space

func ofCrawl(crawl *crawldir.Snapshot, scope string, spent OpenSpent) maker {
	return func(add sortedset.Add) (Totals, error) {
		g := newGathering(crawl.TempDir())
		defer g.close()
		g.Scope, g.Finished, g.State = scope, crawl.Finished, StateOf(crawl) // before the reading, since the outbound check may be running
		g.Cut = crawl.Outcome == crawldir.MaxPages || crawl.DepthCut
		if len(crawl.Sites) > 0 {
			g.Start = crawl.Sites[0]
		}
		if err := g.addCrawl(crawl); err != nil {
			return Totals{}, err
		}
		j, err := newJudge(crawl, scope, spent)
		if err != nil {
			return Totals{}, err
		}
		defer j.close()
		return g.judgedBy(j)(add)
	}
}

// OfRecords returns the temporary result of pages or plain URLs that belong to no crawl.
func OfRecords(each func(visit func(*record.Record) error) error) (*Result, error) {
	g := newGathering("")
	defer g.close()
	err := each(func(page *record.Record) error {
		if page.External {
			return nil
		}
		return g.add(&Entry{Record: *page})
	})
	if err != nil {
		return nil, err
	}
	return temporary("", g.judgedBy(new(judge)))
}

func (g *gathering) judgedBy(j *judge) maker {
	return relate(g.Totals, g.oldest, j.earlier, func(visit func(*Entry) error) error { return g.each(j, visit) })
}

func (g *gathering) addCrawl(crawl *crawldir.Snapshot) error {
	return errors.Join(
		crawl.EachRecord(crawldir.Pages, func(level int, page *record.Record) error { return g.add(&Entry{Record: *page, Level: level}) }),
		crawl.Checked(g.addChecked),
		crawl.Records(crawldir.Held, func(link *record.Record) error {
			return g.add(&Entry{Record: record.Record{URL: link.URL, Error: record.ErrorUnchecked}, Source: Held})
		}),
		crawl.Listed(func(entry *record.Record) error {
			if entry.Rel == record.RelPublished {
				return nil
			}
			return g.sorter.Add([]byte(entry.URL), append([]byte{inSitemap}, entry.Lastmod...))
		}),
		crawl.Unread(func(*record.Record) error {
			g.Unread = true
			return nil
		}),
	)
}

// addChecked counts each checked URL once, by the last of its hops.
func (g *gathering) addChecked(hop *record.Record) error {
	e := &Entry{Record: *hop, Source: Checked}
	e.External = true
	err := g.add(e)
	if !g.Outbound {
		g.Outbound, g.Checks = true, map[string]int{}
	}
	if judged := e.OwnVerdict(); judged != verdict.Redirect {
		g.Checks[judged]++
	}
	return err
}

func (g *gathering) add(e *Entry) error {
	convertPage(&e.Record)
	e.IDs, e.Fragments, e.Body = nil, nil, nil
	if e.FactsVersion > 0 {
		g.oldest = min(g.oldest, e.FactsVersion)
	}
	g.count--
	g.value = e.append(binary.BigEndian.AppendUint32(append(g.value[:0], 1+e.rank()), g.count))
	return g.sorter.Add([]byte(e.URL), g.value)
}

// each calls visit with the entry that counts for each URL, as the judge leaves it.
func (g *gathering) each(j *judge, visit func(*Entry) error) error {
	var current string
	var dates []string
	var done bool
	return g.sorter.Each(func(url, value []byte) error {
		if string(url) != current {
			current, dates, done = string(url), dates[:0], false
		}
		if value[0] == inSitemap {
			dates = append(dates, string(value[1:]))
		}
		if value[0] == inSitemap || done {
			return nil
		}
		done = true
		e, err := decodeEntry(value[5:])
		if err != nil {
			return err
		}
		if err := j.judge(e, dates); err != nil {
			return err
		}
		return visit(e)
	})
}
