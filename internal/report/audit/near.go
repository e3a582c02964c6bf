package audit

import (
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/report/crawldb"
)

// findNearDuplicates takes one of the pages that have the same main text: if they are copies, another check finds them.
func (r *run) findNearDuplicates() error {
	each := func(add func(id int, sketch string) error) error {
		var id int
		var sketch string
		q := crawldb.Q(`SELECT id, sketch FROM page WHERE sketch IS NOT NULL AND id IN (
			SELECT min(d.id) FROM readable d CROSS JOIN page p ON p.id = d.id GROUP BY p.main_hash) ORDER BY id`)
		return r.db.Each(r.ctx, q, []any{&id, &sketch}, func() error { return add(id, sketch) })
	}
	return same.FindNear(r.tempDir, each, func(p same.NearPair) error {
		return r.exec("INSERT INTO near VALUES (?, ?, ?, ?)", p.ID, p.Other, p.Percent, p.First)
	})
}
