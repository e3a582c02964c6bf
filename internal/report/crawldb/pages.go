package crawldb

import (
	"database/sql/driver"
	"errors"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/result"
)

// loadPages numbers the pages in order of URL, so that the database does not
// depend on the order in which the answers came.
func (l *loader) loadPages(pages, leftOut *table) error {
	r, err := l.crawl.Result()
	if err != nil {
		return err
	}
	err = r.Each(func(e *result.Entry) error {
		switch e.Source {
		case result.Held:
			return nil
		case result.Checked:
			l.judgedOnly = false
			return l.mentions.answer(isChecked, 0, e)
		}
		l.used.url++
		if e.OK() && e.HTML() {
			l.parsed++
		}
		if e.LeftOut != "" {
			if err := leftOut.add(l.used.url, e.LeftOut, text(e.Instead)); err != nil {
				return err
			}
		}
		return errors.Join(l.addPage(pages, e), l.outbound.AddPage([]byte(e.URL), e.Depth), l.mentions.answer(isPage, uint32(l.used.url-l.firstID), e))
	})
	return errors.Join(err, l.outbound.EndPages())
}

func (l *loader) addPage(t *table, e *result.Entry) error {
	var orphan driver.Value // unknown, unless every link was followed
	if l.crawl.Exhaustive() {
		orphan = e.Orphan && e.Listed()
	}
	p := &e.Record
	row := []driver.Value{l.used.url, l.used.crawl, int64(e.Level), int64(e.Depth), orphan, e.Indexable(), e.CheckedOnly(),
		text(same.Content(p)), e.LikeCanonical, record.Records(e.FactsVersion, "words")}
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
