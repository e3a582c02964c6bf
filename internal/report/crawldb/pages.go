package crawldb

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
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
	err = sorter.Each(func(url, value []byte) error {
		place, level, line := binary.BigEndian.Uint32(value), binary.BigEndian.Uint32(value[4:]), value[8:]
		if string(url) == page.URL { // several URLs of a --list may redirect to one
			l.numbers[place] = uint32(l.used.url - l.firstID)
			return nil
		}
		if err := page.Decode(line); err != nil {
			return err
		}
		l.used.url++
		l.numbers[place] = uint32(l.used.url - l.firstID)
		if page.OK() && page.HTML() {
			l.parsed++
		}
		return errors.Join(l.addPage(t, int64(level), &page), l.outbound.AddPage(url, page.Depth), l.mentions.answer(isPage, l.numbers[place], &page))
	})
	return errors.Join(err, l.outbound.EndPages())
}

func (l *loader) addPage(t *table, level int64, p *record.Record) error {
	var orphan driver.Value // unknown, unless every link was followed
	if l.crawl.Exhaustive() {
		orphan = p.Orphan && verdict.Listed(p)
	}
	row := []driver.Value{l.used.url, l.used.crawl, level, int64(p.Depth), orphan, l.indexable(p), p.CheckedOnly()}
	for i := range record.Columns {
		row = append(row, record.Columns[i].Value(p))
	}
	return t.add(row...)
}

// withFacts gives each of record.Columns a column in the table page, and in the view pages if that does not name it.
func withFacts(schema string) string {
	view := schema[strings.Index(schema, "VIEW pages"):strings.Index(schema, "{other facts}")]
	var columns, others string
	for _, f := range record.Columns {
		if f.Type == record.Number || f.Type == record.Flag {
			columns += ", " + f.Name + " INTEGER NOT NULL"
		} else {
			columns += ", " + f.Name + " TEXT"
		}
		if !strings.Contains(view, "p."+f.Name+",") {
			others += ", p." + f.Name
		}
	}
	return strings.NewReplacer("{fact columns}", columns, "{other facts}", others).Replace(schema)
}
