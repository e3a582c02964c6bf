package crawldb

import (
	"cmp"
	"context"

	"pipecrawl/internal/base/weburl"
)

// A Stop is a URL on a chain of links, with the link that led to it.
type Stop struct {
	URL                string
	Kind, Anchor, Skip string // of the link; empty at the first stop
	Outbound           bool
	Inlinks            int
	Sitemap            string // the one that lists it, if any does

	Status          int
	Error, Detail   string
	Verdict         string // "" if it was not requested
	FinalURL        string
	FinalStatus     int
	FinalError      string
	Fetched, IsSeed bool

	LeftOut, Instead string // why our sitemap lacks it, and what stands there for it
}

// Chain returns the shortest chain of links from a start URL to url, else the
// shortest from a sitemap's entry. It is empty if the crawl never met the URL.
func (db *DB) Chain(ctx context.Context, url string) ([]Stop, error) {
	found, err := db.ids(ctx, Q(`SELECT id FROM url WHERE url = ?1 AND domain IS NULL UNION ALL
		SELECT u.id FROM domain d JOIN url u ON u.id BETWEEN d.first_url AND d.last_url WHERE d.domain = ?2 AND u.url = ?1`,
		url, weburl.Domain(url)))
	if len(found) == 0 {
		return nil, err
	}
	path, err := db.searchBack(ctx, found[0])
	if err != nil {
		return nil, err
	}
	chain, from := make([]Stop, len(path)), 0
	for i, id := range path {
		if err := db.readStop(ctx, &chain[i], id, from); err != nil {
			return nil, err
		}
		from = id
	}
	return chain, nil
}

func (db *DB) ids(ctx context.Context, q Query) ([]int, error) {
	return All(ctx, db, q, func(id *int) []any { return []any{id} })
}

// searchBack goes breadth first against the links. It does not trust the pages'
// depths, which are no longer the least once held URLs have been released.
func (db *DB) searchBack(ctx context.Context, target int) ([]int, error) {
	towards := map[int]int{target: 0}
	var seed, entry int // the nearest start URL, and the nearest entry of a sitemap
	note := func(id int, isSeed, isListed bool) {
		if isSeed {
			seed = cmp.Or(seed, id)
		} else if isListed {
			entry = cmp.Or(entry, id)
		}
	}
	var stop Stop
	err := db.readStop(ctx, &stop, target, 0)
	note(target, stop.IsSeed, stop.Sitemap != "")

	for queue := []int{target}; len(queue) > 0 && seed == 0 && err == nil; queue = queue[1:] {
		var source int
		var isSeed, isListed bool
		// A link that is not followed can only be the last, to a URL that no followed link names.
		q := Q(`SELECT p.id, p.depth = 0, p.id IN (SELECT id FROM listed) FROM url t LEFT JOIN link l ON l.target = t.id
			JOIN page p ON p.id = coalesce(l.source, t.source) WHERE t.id = ?1 AND (l.skip IS NULL OR ?1 NOT IN (SELECT id FROM page))`, queue[0])
		err = db.Each(ctx, q, []any{&source, &isSeed, &isListed}, func() error {
			if _, met := towards[source]; !met {
				towards[source], queue = queue[0], append(queue, source)
				note(source, isSeed, isListed)
			}
			return nil
		})
	}
	var path []int
	for id := cmp.Or(seed, entry, target); id != 0; id = towards[id] {
		path = append(path, id)
	}
	return path, err
}

func (db *DB) readStop(ctx context.Context, s *Stop, id, from int) error {
	q := Q(`SELECT u.url, coalesce(l.kind, u.kind), coalesce(l.anchor, u.anchor), coalesce(l.skip, e.skip),
			u.domain IS NOT NULL, u.inlinks, e.sitemap,
			a.status, a.error, a.detail, a.verdict, a.final_url, a.final_status, a.final_error, p.id IS NOT NULL, p.depth = 0,
			o.reason, o.instead
		FROM url u LEFT JOIN link l ON l.target = u.id AND l.source = ?2 LEFT JOIN listed e ON e.id = u.id
			LEFT JOIN answer a ON a.id = u.id LEFT JOIN page p ON p.id = u.id LEFT JOIN left_out o ON o.id = u.id WHERE u.id = ?1`, id, from)
	into := []any{&s.URL, &s.Kind, &s.Anchor, &s.Skip, &s.Outbound, &s.Inlinks, &s.Sitemap,
		&s.Status, &s.Error, &s.Detail, &s.Verdict, &s.FinalURL, &s.FinalStatus, &s.FinalError, &s.Fetched, &s.IsSeed,
		&s.LeftOut, &s.Instead}
	return db.Each(ctx, q, into, func() error { return nil })
}

// Followed reports whether any page has a link to url that a crawl goes on along.
func (db *DB) Followed(ctx context.Context, url string) (bool, error) {
	found, err := db.ids(ctx, Q(`SELECT 1 FROM internal_links WHERE url = ? AND skip IS NULL LIMIT 1`, url))
	return len(found) > 0, err
}
