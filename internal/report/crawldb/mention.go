package crawldb

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/verdict"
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
	isPage     byte = iota // the page's number; status, error, detail, location, verdict
	isChecked              // a number that puts the newest first; the same fields
	isListed               // zero; sitemap, lastmod, skip
	isLeftOut              // zero; reason, instead
	isInternal             // the linking page's number; kind, anchor, rel, skip, place
	isExternal             // the same
)

type mentions struct {
	sorter     *sortedset.Sorter
	domains    weburl.Domains
	domain     string // of the last
	key, value []byte
}

func (m *mentions) add(what byte, n uint32, r *record.Record, fields ...string) error {
	m.domain = ""
	if r.Skip != record.SkipInvalid {
		m.domain = m.domains.Of(r.URL)
	}
	m.key = append(append(append(m.key[:0], m.domain...), 0), r.URL...)
	m.value = binary.BigEndian.AppendUint32(append(m.value[:0], what), n)
	for _, field := range fields {
		m.value = append(binary.AppendUvarint(m.value, uint64(len(field))), field...)
	}
	return m.sorter.Add(m.key, m.value)
}

func (m *mentions) answer(what byte, n uint32, page *record.Record) error {
	judge, location := verdict.Of, ""
	if what == isChecked {
		judge = verdict.OfOutbound
	}
	if page.Redirect() && page.Error != record.ErrorChallenge {
		location = page.Location
	}
	return m.add(what, n, page, strconv.Itoa(page.Status), page.Error, page.Detail, location, judge(page))
}

// fields are those of a mention that are still to be read.
type fields []byte

func (f *fields) next() []byte {
	size, n := binary.Uvarint(*f)
	field := (*f)[n : n+int(size)]
	*f = (*f)[n+int(size):]
	return field
}

// mentionLinks needs no index of the pages: the journal keeps links in the order of their pages.
func (l *loader) mentionLinks(ctx context.Context) error {
	place, from := -1, ""
	defer l.template.end()
	mention := func(level int, link *record.Record) error {
		for link.From != from || place < 0 {
			place++
			if place == len(l.numbers) {
				return fmt.Errorf("%s holds links of %q, which is not among its pages; crawl again with --fresh",
					l.crawl.Level(level, crawldir.Links), link.From)
			} else if ctx.Err() != nil {
				return ctx.Err()
			}
			from = l.outbound.Page(l.numbers[place])
		}
		what := isInternal
		if link.External {
			what = isExternal
		}
		err := l.mentions.add(what, l.numbers[place], link, link.Kind, link.Anchor, link.Rel, link.Skip, link.Place)
		l.template.add(l.numbers[place], l.mentions.domain, link)
		return err
	}
	return l.crawl.Each(crawldir.Links, func(level int, links *record.Reader) error {
		return links.EachLink(func(link *record.Record) error { return mention(level, link) })
	})
}

// mentionChecked lets the last answer of a URL count: one that redirects to
// itself for a cookie, or that ends a loop, is there twice.
func (l *loader) mentionChecked() error {
	var n uint32
	return l.crawl.Checked(func(hop *record.Record) error {
		n--
		return l.mentions.answer(isChecked, n, hop)
	})
}

func (l *loader) mentionListed() error {
	return l.crawl.Listed(func(entry *record.Record) error {
		return l.mentions.add(isListed, 0, entry, entry.From, entry.Lastmod, entry.Skip)
	})
}

func (l *loader) mentionLeftOut() error {
	return l.crawl.LeftOut(func(url, reason, instead string) error {
		return l.mentions.add(isLeftOut, 0, &record.Record{URL: url}, reason, instead)
	})
}
