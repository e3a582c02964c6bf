package crawldb

import (
	"bytes"
	"cmp"
	"database/sql/driver"
	"encoding/binary"
	"errors"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
)

// A merger turns the sorted mentions into rows.
type merger struct {
	*loader
	urls, answers, entries, links, anchors, domains *table

	key     []byte // of the current URL
	url     urlState
	domain  domainState
	highest int64 // of the ids in urls
}

type urlState struct {
	id                                   int64
	boxedID                              driver.Value // id, made an interface once for all its links
	inlinks, references                  int64
	source                               int64 // of its last link
	isPage, answered, listed             bool
	nofollow, template, templateNofollow int64   // of its references
	only                                 linkRow // its outbound link, until there is a second
}

// A linkRow is a link without its target.
type linkRow struct{ source, kind, anchor, rel, skip, template driver.Value }

func newMerger(l *loader, in *inserter) *merger {
	return &merger{
		loader: l,
		urls:   in.table("url"), answers: in.table("answer"), entries: in.table("listed"),
		links: in.table("link"), anchors: in.table("further_anchor"), domains: in.table("domain"),
	}
}

func (m *merger) run() error {
	if err := m.mentions.sorter.Each(m.add); err != nil {
		return err
	}
	return errors.Join(m.endURL(), m.endDomain())
}

func (m *merger) add(key, value []byte) error {
	what, n, rest := value[0], binary.BigEndian.Uint32(value[1:]), fields(value[5:])
	if !bytes.Equal(key, m.key) {
		if err := m.endURL(); err != nil {
			return err
		}
		if err := m.beginURL(key, what == isPage, n); err != nil {
			return err
		}
	}
	switch what {
	case isPage, isChecked:
		return m.addAnswer(rest.number(), rest.text(), rest.text(), rest.text(), rest.text(), rest.number(), rest.text(), rest.text(), rest.number(), rest.text())
	case isListed:
		return m.addEntry(rest)
	}
	return m.addLink(n, what == isExternal, rest)
}

func (m *merger) beginURL(key []byte, isPage bool, page uint32) (err error) {
	m.key = append(m.key[:0], key...)
	m.url = urlState{id: m.firstID + int64(page), isPage: isPage}
	if !isPage {
		m.used.url++
		m.url.id = m.used.url
	}
	m.url.boxedID = m.url.id
	if name := key[:bytes.IndexByte(key, 0)]; string(name) != m.domain.name {
		err = m.endDomain()
		m.domain = domainState{name: string(name)}
	}
	return err
}

// addAnswer takes the columns from status on.
func (m *merger) addAnswer(columns ...driver.Value) error {
	if m.url.answered {
		return nil
	}
	m.url.answered = true
	return m.answers.add(append([]driver.Value{m.url.boxedID, m.used.crawl}, columns...)...)
}

func (m *merger) addEntry(f fields) error {
	if m.url.listed {
		return nil
	}
	m.url.listed = true
	return m.entries.add(m.url.boxedID, m.used.crawl, f.text(), f.text(), f.text())
}

func (m *merger) addLink(page uint32, external bool, f fields) (err error) {
	u, source := &m.url, m.firstID+int64(page)
	if source == u.source {
		return nil // a page has one link to a URL
	}
	u.source = source
	if source != u.id {
		u.inlinks++
	}
	kind, anchor, rel, skip := f.next(), f.next(), f.next(), f.next()
	if texts := f.text(); texts != nil {
		if err := m.anchors.add(u.boxedID, source, texts); err != nil {
			return err
		}
	}
	row := linkRow{source, kindValue(kind), text(anchor), text(rel), text(skip), nil}
	switch {
	case u.isPage && source != u.id && len(skip) == 0 && string(kind) != record.KindAsset:
		m.ranker.Link(page, uint32(u.id-m.firstID))
	case string(skip) == record.SkipInvalid:
		err = m.addAnswer(nil, record.ErrorInvalid, nil, nil, verdict.Dead, nil, nil, nil, nil, nil)
	case external && !u.isPage:
		inTemplate := m.template.hasLink(m.domain.name, anchor, f.next())
		row.template = flag(inTemplate)
		m.addReference(page, inTemplate, withheld(rel))
	}
	if u.references == 1 && u.inlinks == 1 {
		u.only = row
		return nil
	}
	if u.only.source != nil {
		err, u.only = m.storeLink(u.only), linkRow{}
	}
	return cmp.Or(err, m.storeLink(row))
}

func (m *merger) storeLink(l linkRow) error {
	return m.links.add(m.url.boxedID, l.source, l.kind, l.anchor, l.rel, l.skip, l.template)
}

// kindValue leaves the usual kind to the views, which saves a string in every row.
func kindValue(kind []byte) driver.Value {
	if string(kind) == record.KindA {
		return nil
	}
	return text(kind)
}

func (m *merger) endURL() error {
	u, d := &m.url, &m.domain
	if u.id == 0 {
		return nil
	}
	var domain driver.Value
	url := m.key[len(d.name)+1:]
	if u.references > 0 {
		domain = d.id
		if err := m.endOutbound(url); err != nil {
			return err
		}
	}
	// SQLite gives the id after the highest by itself, and then need not search for its place.
	id := u.boxedID
	if u.id == m.highest+1 && !u.isPage {
		id = nil
	}
	m.highest = max(m.highest, u.id)
	return m.urls.add(id, string(url), domain, u.inlinks, u.only.source, u.only.kind, u.only.anchor, u.only.rel, u.only.template)
}
