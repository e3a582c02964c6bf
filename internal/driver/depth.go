package driver

import (
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

const sortMemory = 16 << 20

// depthCut reports whether --max-depth kept some URL out. A link that is too
// deep says nothing by itself: the last level's menus lead to pages long seen.
func (c *Crawl) depthCut() (cut bool, err error) {
	if c.options.MaxDepth == nil {
		return false, nil
	}
	tooDeep := sortedset.NewSorter(sortMemory, string(c.dir))
	defer func() { _ = tooDeep.Close() }() // its files have no name
	err = c.links(func(link *record.Record) error {
		if link.Skip != record.SkipDepth {
			return nil
		}
		return tooDeep.Add([]byte(link.URL), nil)
	})
	if err != nil {
		return false, err
	}
	set, err := sortedset.Open(c.dir.Path(crawldir.Seen), "")
	if err != nil {
		return false, err
	}
	defer set.Close()
	seen, urls := set.Finder(), tooDeep.Cursor()
	for urls.Next() {
		if found, err := seen.Has(urls.Key()); err != nil || !found {
			return true, err
		}
	}
	return false, urls.Err()
}
