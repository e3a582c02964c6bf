package driver

import (
	"io"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

func (c *Crawl) prepareSitemaps(plan *Plan) error {
	plan.links = c.dir.Path(crawldir.SitemapEntries)
	plan.add(toRead, "resume", c.dir.Path(crawldir.SitemapWork))
	plan.add(toRead, "unread", c.dir.Path(crawldir.SitemapsUnread))
	return nil
}

func (c *Crawl) commitSitemaps() error {
	if err := durable.Sync(c.dir.Path(crawldir.SitemapEntries)); err != nil {
		return err
	}
	c.at.SitemapsRead = true
	return c.commitFrontier()
}

// prepareFiles lists, as orphans, the HTML files of --root that no URL has led to.
func (c *Crawl) prepareFiles(*Plan) error {
	crawl, err := crawldir.Read(string(c.dir))
	if err != nil {
		return err
	}
	limits := c.options.Scope()
	limits.Sites = c.at.Sites
	scope, err := limits.Scope(nil)
	if err != nil {
		return err
	}
	recorded := func(note func(url string) error) error {
		return crawl.Records(crawldir.Pages, func(page *record.Record) error { return note(page.URL) })
	}
	return c.writeInput(func(w io.Writer) error {
		return c.root.Orphans(string(c.dir), recorded, func(url string) error {
			if _, _, skip := scope.Classify(url, 1); skip != "" {
				return nil
			}
			file := record.Record{URL: url, Depth: 1, From: c.root.URL(), Orphan: true}
			_, err := w.Write(file.Append(nil))
			return err
		})
	})
}

// prepareNofollow lists the links that are to be checked although they are not
// followed. They come last, so that a plain link to the same URL comes first.
func (c *Crawl) prepareNofollow(*Plan) error {
	return c.writeInput(func(w io.Writer) error {
		var line []byte
		return c.links(func(link *record.Record) error {
			if !link.Check || link.Skip == "" {
				return nil
			}
			link.Skip = ""
			line = link.Append(line[:0])
			_, err := w.Write(line)
			return err
		})
	})
}
