package driver

import (
	"maps"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/crawldir"
)

// For returns a checked request's options for another directory and other start URLs.
func (r *Request) For(dir string, starts []record.Record) (*Request, error) {
	other := *r
	other.Dir, other.given, other.lists = dir, maps.Clone(r.given), maps.Clone(r.lists)
	delete(other.given, crawldir.Starts)
	delete(other.lists, crawldir.StartList)

	var urls []string
	for _, start := range starts {
		urls = append(urls, withCredentials(start.URL, start.User))
	}
	return &other, other.takeStarts(urls)
}

// Over returns the options that hold when the request meets those saved.
func (r *Request) Over(saved crawldir.Settings) crawldir.Settings {
	options := crawldir.Options{}
	maps.Copy(options, saved.Saved)
	maps.Copy(options, r.given)
	maps.DeleteFunc(options, func(_ string, values []string) bool { return len(values) == 0 })
	return options.Settings()
}

// HasWork reports whether a run would crawl, write or publish anything.
func (c *Crawl) HasWork() bool { return !c.Run.Idle || c.options.Publish != "" }
