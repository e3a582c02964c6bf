package crawldb

import (
	"context"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

// A mention is anything that a crawl says about a URL, as an entry for the sort:
//
//	key:   domain, a zero byte, URL
//	value: what it is (a byte), a number (4 bytes, big-endian), fields (each a length and its text)
//
// So the mentions of a URL come together, and in the order of these constants.
const (
	isPage     byte = iota // the page's number; the texts of a row of answer
	isChecked              // zero; the same fields
	isListed               // zero; sitemap, lastmod, skip
	isInternal             // the linking page's number; kind, anchor, rel, skip, anchors, place
	isExternal             // the same
)

type mentions struct {
	sorter     *sortedset.Sorter
	domains    weburl.Domains
	domain     string          // of the last
	known      map[string]bool // the domains of the pages and of the sitemaps' entries
	key, value []byte
}

func (m *mentions) add(what byte, n uint32, r *record.Record, fields ...string) error {
	m.domain = ""
	if r.Skip != record.SkipInvalid {
		m.domain = m.domains.Of(r.URL)
	}
	if what == isPage || what == isListed {
		m.known[m.domain] = true
	}
	m.key = append(append(append(m.key[:0], m.domain...), 0), r.URL...)
	m.value = binary.BigEndian.AppendUint32(append(m.value[:0], what), n)
	for _, field := range fields {
		m.value = append(binary.AppendUvarint(m.value, uint64(len(field))), field...)
	}
	return m.sorter.Add(m.key, m.value)
}

func (m *mentions) answer(what byte, n uint32, e *result.Entry) error {
	location, end := "", e.End
	if e.Redirect() && e.Error != record.ErrorChallenge {
		location = e.Location
	}
	if len(end.Path) == 0 {
		end = result.End{Verdict: end.Verdict}
	}
	return m.add(what, n, &e.Record, strconv.Itoa(e.Status), e.Error, e.Detail, location, end.Verdict,
		strconv.Itoa(len(end.Path)), strings.Join(end.Path, " "), end.URL(), strconv.Itoa(end.Status), end.Error)
}

// fields are those of a mention that are still to be read.
type fields []byte

func (f *fields) next() []byte {
	size, n := binary.Uvarint(*f)
	field := (*f)[n : n+int(size)]
	*f = (*f)[n+int(size):]
	return field
}

func (f *fields) text() driver.Value { return text(f.next()) }

func (f *fields) number() driver.Value {
	n, _ := strconv.Atoi(string(f.next()))
	return number(n)
}

func (l *loader) mentionLinks(ctx context.Context) error {
	var page uint32
	var from string
	defer l.template.end()
	mention := func(level int, link *record.Record) error {
		if link.From != from || from == "" {
			var found bool
			if page, found = l.outbound.Find(link.From); !found {
				return fmt.Errorf("%s holds links of %q, which is not among its pages; crawl again with --fresh",
					l.crawl.Level(level, crawldir.Links), link.From)
			} else if ctx.Err() != nil {
				return ctx.Err()
			}
			from = strings.Clone(link.From)
		}
		if l.judgedOnly && l.mentions.unknown(link) {
			l.omitted++
			return nil
		}
		what := isInternal
		if link.External {
			what = isExternal
		}
		err := l.mentions.add(what, page, link, link.Kind, link.Anchor, link.Rel, link.Skip, link.AnchorsJSON(), link.Place)
		l.template.add(page, l.mentions.domain, link)
		return err
	}
	return l.crawl.Each(crawldir.Links, func(level int, links *record.Reader) error {
		return links.EachLink(func(link *record.Record) error { return mention(level, link) })
	})
}

// unknown reports whether a link can have no verdict or finding, as long as outbound links are unchecked.
func (m *mentions) unknown(link *record.Record) bool {
	return link.External && link.Kind == record.KindA && link.Skip != record.SkipInvalid &&
		!m.known[m.domains.Of(link.URL)] && !weburl.IsLoopback(link.URL)
}

func (l *loader) mentionListed() error {
	return l.crawl.Listed(func(entry *record.Record) error {
		return l.mentions.add(isListed, 0, entry, entry.From, entry.Lastmod, entry.Skip)
	})
}
