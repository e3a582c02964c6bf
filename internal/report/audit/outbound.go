package audit

import (
	"database/sql/driver"

	"pipecrawl/internal/result"
)

// misleadingLinks is the query for the links to outbound URLs that work, and mislead in one way.
func misleadingLinks(how string) string {
	return linksTo(`SELECT a.id, m.detail FROM answer a CROSS JOIN url u ON u.id = a.id CROSS JOIN misleading m ON m.url = u.url
		WHERE (SELECT count(*) FROM misleading) AND m.how = '`+how+`'`, "(SELECT location FROM answer WHERE id = s.id) IS NULL")
}

func (r *run) findMisleading() error {
	entries, err := r.crawl.Result()
	if err != nil || !entries.Outbound {
		return err
	}
	hops := entries.NewLookup()
	return r.db.Insert(r.ctx, "misleading", func(add func(...driver.Value) error) error {
		return entries.Each(func(e *result.Entry) error {
			how, detail, err := hops.Misleads(e)
			if how == "" || err != nil {
				return err
			}
			return add(e.URL, how, detail)
		})
	})
}
