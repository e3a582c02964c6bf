package crawldb

import "bytes"

// A domainState is what the merger knows of the current domain, besides what the outbound counter does.
type domainState struct {
	name                                           string
	id, firstURL, lastURL                          int64
	sitewide, nofollow, template, templateNofollow int64
}

func (m *merger) addReference(page uint32, inTemplate, nofollow bool) {
	u, d := &m.url, &m.domain
	if d.id == 0 {
		m.used.domain++
		d.id, d.firstURL = m.used.domain, m.url.id
	}
	u.references++
	m.outbound.Add(page)
	if nofollow {
		u.nofollow++
	}
	if inTemplate {
		u.template++
	}
	if inTemplate && nofollow {
		u.templateNofollow++
	}
}

// withheld reports whether a link's rel says that the site does not vouch for it.
func withheld(rel []byte) bool {
	for word := range bytes.FieldsSeq(rel) {
		if bytes.EqualFold(word, []byte("nofollow")) || bytes.EqualFold(word, []byte("sponsored")) || bytes.EqualFold(word, []byte("ugc")) {
			return true
		}
	}
	return false
}

func (m *merger) endOutbound(url []byte) error {
	u, d := &m.url, &m.domain
	pages, first := m.outbound.EndURL()
	if pages >= m.template.sitewide {
		d.sitewide += u.references
	}
	if m.template.hasURL(url, pages) {
		u.template, u.templateNofollow, u.only.template = u.references, u.nofollow, flag(true)
	}
	d.lastURL = u.id
	d.nofollow += u.nofollow
	d.template += u.template
	d.templateNofollow += u.templateNofollow
	if m.tables == nil {
		return nil
	}
	return m.tables.AddURL(url, m.key[:len(d.name)], pages, first)
}

func (m *merger) endDomain() error {
	d := m.domain
	if d.id == 0 {
		return nil
	}
	n := m.outbound.EndDomain(d.name)
	err := m.domains.add(d.id, m.used.crawl, d.name, d.firstURL, d.lastURL, int64(n.References), int64(n.URLs), int64(n.Pages),
		d.sitewide, d.nofollow, d.template, d.templateNofollow)
	if err != nil || m.tables == nil {
		return err
	}
	return m.tables.AddDomain(n)
}
