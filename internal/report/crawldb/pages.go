package crawldb

import (
	"cmp"
	"database/sql/driver"
	"encoding/binary"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/record"
	"pipecrawl/internal/sortedset"
)

// loadPages numbers the pages in order of URL, so that the database does not
// depend on the order in which the answers came.
func (l *loader) loadPages(t *table) error {
	sorter := sortedset.NewSorter(pageSortMemory, l.tempDir)
	defer func() { _ = sorter.Close() }() // only scratch space

	var count uint32
	var value []byte
	err := l.crawl.EachRecord(crawldir.Pages, func(level int, page *record.Record) error {
		value = binary.BigEndian.AppendUint32(value[:0], count)
		value = page.Append(binary.BigEndian.AppendUint32(value, uint32(level)))
		count++
		return sorter.Add([]byte(page.URL), value[:len(value)-1])
	})
	if err != nil {
		return err
	}

	l.numbers = make([]uint32, count)
	var page record.Record
	return sorter.Each(func(_, value []byte) error {
		place, level, line := binary.BigEndian.Uint32(value), binary.BigEndian.Uint32(value[4:]), value[8:]
		if err := page.Decode(line); err != nil {
			return err
		}
		l.used.url++
		l.numbers[place] = uint32(l.used.url - l.firstID)
		if page.OK() && page.HTML() {
			l.parsed++
		}
		return cmp.Or(l.addPage(t, int64(level), &page), l.mentions.answer(isPage, l.numbers[place], &page))
	})
}

func (l *loader) addPage(t *table, level int64, p *record.Record) error {
	var orphan driver.Value // unknown, unless every link was followed
	if l.crawl.Exhaustive() {
		orphan = p.Orphan && p.OK() && p.Kind != record.KindAsset
	}
	return t.add(l.used.url, l.used.crawl, level, int64(p.Depth),
		text(p.Kind), text(p.Type), int64(p.Bytes), int64(p.MS), text(p.At),
		text(p.Title), text(p.Description), text(p.Lang), text(p.Canonical), p.NoIndex, text(p.Hash),
		int64(p.Links), int64(p.ExternalLinks), orphan,
		p.NeedsJS, p.Rendered, p.Truncated)
}
