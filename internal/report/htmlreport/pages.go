package htmlreport

import (
	"context"
	"html/template"
	"strconv"

	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report/crawldb"
)

// mostLinkedRows is the longest table of URLs that has links, which double a row's size.
const mostLinkedRows = 2000

// A urlTable has a row for each URL that was requested, as far as there is room.
type urlTable struct {
	Body, Views template.HTML
	Rows, Of    int
}

// fill returns the bytes used. The URLs nearest to the start come first.
func (t *urlTable) fill(ctx context.Context, db *crawldb.DB, o origin, room int) (int, error) {
	const leastRow = 50 // bytes
	var url, title, fault, location, canonical string
	var status, depth, inlinks, words int
	var indexable, noindex bool
	m := &markup{origin: o}
	q := crawldb.Q(`SELECT url, title, error, location, canonical, status, depth, inlinks, words, indexable, noindex FROM pages
		WHERE id IN (SELECT id FROM page ORDER BY depth, id LIMIT ?) ORDER BY depth, id`, room/leastRow+1)
	err := db.Each(ctx, q, []any{&url, &title, &fault, &location, &canonical, &status, &depth, &inlinks, &words, &indexable, &noindex}, func() error {
		if len(m.html) >= room {
			return errFull
		}
		t.Rows++
		m.tags("<tr><td>")
		if t.Of <= mostLinkedRows {
			m.link(url)
		} else {
			m.url(url)
		}
		m.wrap("<small>", title, "</small>").tags("<td>")
		if fault != "" {
			m.text(verdict.Answer(status, fault))
		} else {
			m.tags(strconv.Itoa(status))
		}
		m.wrap("<small>to ", location, "</small>").tags("<td>")
		switch {
		case indexable:
			m.tags("yes")
		case noindex:
			m.tags("noindex")
		case canonical != "" && canonical != url:
			m.wrap("no<small>canonical: ", canonical, "</small>")
		default:
			m.tags("no")
		}
		for _, n := range []int{depth, inlinks, words} {
			m.tags("<td>").tags(strconv.Itoa(n))
		}
		return nil
	})
	t.Body = m.done()
	if err == errFull {
		err = nil
	}
	return len(m.html), err
}
