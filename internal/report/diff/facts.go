package diff

import "pipecrawl/internal/base/record"

// A fact is a field of a page that is compared.
type fact struct {
	name     string
	of       func(*record.Record) any
	mainText bool // format 1 does not have it
}

var facts = []fact{
	{"noindex", func(p *record.Record) any { return p.NoIndex }, false},
	{"title", func(p *record.Record) any { return p.Title }, false},
	{"description", func(p *record.Record) any { return p.Description }, false},
	{"h1", func(p *record.Record) any { return p.H1 }, true},
	{"canonical", func(p *record.Record) any { return p.Canonical }, false},
	{"main_hash", func(p *record.Record) any { return p.MainHash }, true},
}

func (c *comparison) compareFacts(old, now *record.Record, facts []fact) error {
	if c.new.onOwnHost(old.Canonical) == c.new.onOwnHost(now.Canonical) {
		old.Canonical = now.Canonical // the same path, on one of the two hosts
	}
	d := Difference{URL: now.URL, Change: Changed, Old: map[string]any{}, New: map[string]any{}}
	for _, f := range facts {
		if was, is := f.of(old), f.of(now); was != is && (!f.mainText || c.old.MainText) {
			d.Old[f.name], d.New[f.name] = was, is
		}
	}
	if len(d.New) == 0 {
		return nil
	}
	return c.add(d)
}
