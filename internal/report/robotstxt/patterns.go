package robotstxt

import (
	"hash/crc32"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/crawldir"
)

// A pattern is an endless space of URLs, known by some of them.
type pattern struct {
	name, proof string
	targets     []string // that no chosen rule forbids yet
	all         int      // of those at first
	obstacle    *Harm    // to its best rule
}

const (
	mostPatterns = 100
	mostTargets  = 30 // of each
)

// endlessPatterns returns those of an origin for which the site made up a page, each with that URL and a sample of the held ones.
func endlessPatterns(c *report.Crawl, origin string) (all []*pattern, _ error) {
	held, err := c.HeldPatterns()
	if err != nil {
		return nil, err
	}
	named := map[string]*pattern{}
	for _, h := range held {
		if h.Proof != "" && !weburl.IsRoute(h.Proof) && weburl.Origin(h.Proof) == origin && len(all) < mostPatterns {
			p := &pattern{name: h.Pattern, proof: "the site made up a page for " + weburl.Target(h.Proof), targets: []string{weburl.Target(h.Proof)}}
			all, named[h.Pattern] = append(all, p), p
		}
	}
	if len(all) == 0 {
		return nil, nil
	}
	// The sample is those with the least sums, so that it is spread and the same in each run.
	bySum := func(a, b string) int { return int(crc32.ChecksumIEEE([]byte(a))) - int(crc32.ChecksumIEEE([]byte(b))) }
	return all, trap.EachHeld(c.Path(crawldir.Seen), func(link *record.Record) error {
		if p := named[link.Pattern]; p != nil && weburl.Origin(link.URL) == origin {
			i, _ := slices.BinarySearchFunc(p.targets[1:], weburl.Target(link.URL), bySum)
			p.targets = slices.Insert(p.targets, 1+i, strings.Clone(weburl.Target(link.URL)))
			p.targets = p.targets[:min(len(p.targets), mostTargets)]
		}
		return nil
	})
}
