// Package report owns what every report on a crawl must agree on: what a crawl
// is called, when it is finished, and its result. The reports themselves are in the packages below it.
package report

import (
	"io"
	"path/filepath"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/result"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/crawldir"
)

// A Crawl is a crawl directory as it stood at one moment.
type Crawl struct {
	*crawldir.Snapshot
	Start string // the first start URL, or "" if the crawl has none yet

	result *result.Result
}

// Open reads the crawl directories at paths. One that is named twice counts once.
func Open(paths ...string) ([]*Crawl, error) {
	var crawls []*Crawl
	for _, path := range paths {
		path = filepath.Clean(path)
		if slices.ContainsFunc(crawls, func(c *Crawl) bool { return string(c.Dir) == path }) {
			continue
		}
		snapshot, err := crawldir.Read(path)
		if err != nil {
			return nil, err
		}
		crawls = append(crawls, &Crawl{Snapshot: snapshot, Start: start(snapshot)})
	}
	return crawls, nil
}

// start prefers where the first start URL led. A crawl of seeds alone has none, and takes its first seed.
func start(s *crawldir.Snapshot) string {
	if urls := slices.Concat(s.Sites, s.Settings.Starts); len(urls) > 0 {
		return urls[0]
	}
	var first record.Record
	_ = s.Each(crawldir.Frontier, func(_ int, r *record.Reader) error {
		_ = r.Next(&first) // without a seed the URL stays ""
		return io.EOF      // only the first level is read
	})
	return first.URL
}

// Site names the crawl: its start URL's site, else its directory.
func (c *Crawl) Site() string {
	if c.Start == "" {
		return filepath.Base(string(c.Dir))
	}
	return weburl.Site(c.Start)
}

// Written reports whether the crawl has also written its outputs.
func (c *Crawl) Written() bool { return c.Step == crawldir.StepDone }

// State is one word for how far the crawl is: its outcome, else "unfinished".
func (c *Crawl) State() string {
	if !c.Ended() {
		return "unfinished"
	}
	return c.Outcome
}

// HeldPatterns returns the patterns that have URLs waiting, the largest first.
func (c *Crawl) HeldPatterns() ([]trap.HeldPattern, error) {
	if c.Levels == 0 {
		return nil, nil
	}
	return trap.Held(c.Path(crawldir.Seen))
}

// Result returns the crawl's result, which stays open.
func (c *Crawl) Result() (_ *result.Result, err error) {
	if c.result == nil {
		c.result, err = result.Of(c.Snapshot, trap.OpenSpent)
	}
	return c.result, err
}
