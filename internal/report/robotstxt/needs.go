// Package robotstxt owns what a robots.txt may forbid without harm to a crawled site, and the rules that shut out its endless patterns.
//
// A rule does harm if it forbids a page of our sitemap, a file that such a page loads, or a URL that is on every way to such a page.
package robotstxt

import (
	"fmt"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/robots"
	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/crawldir"
)

// Why a URL must stay allowed.
const (
	isPage  = "page"
	isAsset = "asset"
	isWay   = "way"
)

// A Harm is a URL that is needed and would be forbidden.
type Harm struct {
	URL  string `json:"url"`
	Kind string `json:"kind"`
	Rule string `json:"rule"`
	For  string `json:"for,omitempty"` // a page that loads it, or to which it is the only way
}

type node struct {
	url          string
	target       string // "" if it is on another origin, for which the file does not count
	need         string // isPage, isAsset or ""
	neededBy     int32
	links, loads []int32
}

// A Site is the links of a crawl, and its robots.txt.
type Site struct {
	crawl  *report.Crawl
	origin string
	text   []byte
	nodes  []node
	starts []int32
	ids    map[string]int32
}

// Open reads a crawl whose links have run out.
func Open(c *report.Crawl) (*Site, error) {
	if c.Outcome == "" || c.Outcome == crawldir.MaxPages || c.DepthCut {
		return nil, fmt.Errorf("%s has not found all of its site, so no rule can be shown to be harmless; let it finish, without --max-pages and --max-depth", c.Path())
	}
	r, err := c.Result()
	if err != nil {
		return nil, err
	}
	s := &Site{crawl: c, origin: weburl.Origin(c.Start), ids: map[string]int32{}}
	if s.text, err = result.RobotsTxt(c.Snapshot, c.Start); err != nil {
		return nil, err
	}
	err = r.Each(func(e *result.Entry) error {
		if e.Source != result.Crawled {
			return nil
		}
		id := s.id(e.URL)
		if e.InSitemap() {
			s.nodes[id].need = isPage
		}
		if e.Depth == 0 {
			s.starts = append(s.starts, id)
		}
		for _, url := range e.AlsoLoaded {
			loaded := s.id(url)
			s.nodes[id].loads = append(s.nodes[id].loads, loaded)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := c.EachRecord(crawldir.Links, func(_ int, link *record.Record) error { s.addLink(link); return nil }); err != nil {
		return nil, err
	}
	s.markAssets()
	return s, nil
}

func (s *Site) id(url string) int32 {
	id, known := s.ids[url]
	if !known {
		n := node{url: strings.Clone(url)}
		if weburl.Origin(url) == s.origin {
			n.target = weburl.Target(n.url)
		}
		id, s.ids[n.url], s.nodes = int32(len(s.nodes)), int32(len(s.nodes)), append(s.nodes, n)
	}
	return id
}

func (s *Site) addLink(link *record.Record) {
	from, known := s.ids[link.From]
	if link.External || !known {
		return
	}
	if link.Kind == record.KindAsset || link.Kind == record.KindFrame {
		to := s.id(link.URL)
		s.nodes[from].loads = append(s.nodes[from].loads, to)
	}
	if to, crawled := s.ids[link.URL]; crawled && link.Skip == "" && link.Kind != record.KindAsset {
		s.nodes[from].links = append(s.nodes[from].links, to)
	}
}

// markAssets marks what the sitemap's pages load, and what that loads.
func (s *Site) markAssets() {
	var mark func(id, page int32)
	mark = func(id, page int32) {
		for _, to := range s.nodes[id].loads {
			if n := &s.nodes[to]; n.need == "" {
				n.need, n.neededBy = isAsset, page
				mark(to, page)
			}
		}
	}
	for id := range s.nodes {
		if s.nodes[id].need == isPage {
			mark(int32(id), int32(id))
		}
	}
}

// KnowsAssets reports whether the crawl recorded the files that pages load.
func (s *Site) KnowsAssets() bool { return s.crawl.Settings.Assets }

func allows(rules *robots.Rules, n *node) bool {
	if n.target == "" {
		return true
	}
	allowed, _ := rules.Check(n.target)
	return allowed
}

const unreached = -1

// ways returns for each URL the one before it on a shortest way from a start URL, which is its own.
func (s *Site) ways(rules *robots.Rules) []int32 {
	before := slices.Repeat([]int32{unreached}, len(s.nodes))
	for _, id := range s.starts {
		before[id] = id
	}
	for queue := slices.Clone(s.starts); len(queue) > 0; queue = queue[1:] {
		if n := &s.nodes[queue[0]]; allows(rules, n) {
			for _, to := range n.links {
				if before[to] == unreached {
					before[to], queue = queue[0], append(queue, to)
				}
			}
		}
	}
	return before
}

// harms calls visit, until it returns false, for what the next rules take away and today's leave.
func (s *Site) harms(today, next *robots.Rules, visit func(Harm) bool) {
	harm := func(n *node, kind string, page int32) bool {
		h := Harm{URL: n.url, Kind: kind}
		if _, h.Rule = next.Check(n.target); kind != isPage {
			h.For = s.nodes[page].url
		}
		return visit(h)
	}
	for i := range s.nodes {
		if n := &s.nodes[i]; n.need != "" && !allows(next, n) && allows(today, n) && !harm(n, n.need, n.neededBy) {
			return
		}
	}
	old, now, done := s.ways(today), s.ways(next), map[int32]bool{}
	for id := range int32(len(s.nodes)) {
		if s.nodes[id].need != isPage || old[id] == unreached || now[id] != unreached || !allows(next, &s.nodes[id]) {
			continue
		}
		way := id
		for now[way] == unreached {
			way = old[way]
		}
		if n := &s.nodes[way]; n.need == "" && !done[way] && !harm(n, isWay, id) {
			return
		}
		done[way] = true
	}
}

// Try returns the harm that another robots.txt would do, as an agent reads it.
func (s *Site) Try(text []byte, agent string) (all []Harm) {
	s.harms(robots.Parse(s.text, agent), robots.Parse(text, agent), func(h Harm) bool {
		all = append(all, h)
		return true
	})
	slices.SortFunc(all, func(a, b Harm) int { return strings.Compare(a.URL, b.URL) })
	return all
}
