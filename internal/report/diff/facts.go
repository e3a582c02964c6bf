package diff

import (
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/result"
)

// A fact is a field of a page that is compared.
type fact struct {
	name string
	of   func(*record.Record) any // nil if the record does not show it
}

var facts = []fact{
	{"noindex", func(p *record.Record) any { return p.NoIndex }},
	{"title", func(p *record.Record) any { return p.Title }},
	{"description", func(p *record.Record) any { return p.Description }},
	{"h1", func(p *record.Record) any { return p.H1 }},
	{"canonical", func(p *record.Record) any { return p.Canonical }},
	{"main_hash", func(p *record.Record) any { return p.MainHash }},
	{"targets", func(p *record.Record) any { return p.Targets }},
	{"bytes", func(p *record.Record) any {
		if size := same.Size(p); size > 0 {
			return size
		}
		return nil
	}},
}

func (c *comparison) compareFacts(old, now *result.Entry, facts []fact) error {
	if c.new.onOwnHost(old.Canonical) == c.new.onOwnHost(now.Canonical) {
		old.Canonical = now.Canonical // the same path, on one of the two hosts
	}
	d := Difference{URL: now.URL, Change: Changed, Old: map[string]any{}, New: map[string]any{}}
	for _, f := range facts {
		switch was, is := f.of(&old.Record), f.of(&now.Record); {
		case old.HTML() && now.HTML() && !record.Comparable(f.name, &old.Record, &now.Record):
			c.summary.notCompared[f.name] = true
		case was != is && was != nil && is != nil:
			d.Old[f.name], d.New[f.name] = was, is
		}
	}
	if len(d.New) == 0 {
		return nil
	}
	return c.add(d)
}
