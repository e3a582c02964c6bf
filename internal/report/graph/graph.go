// Package graph owns the mathematics of links: PageRank over a site's pages,
// and the graph of which site links to which domain, with its embeddings.
package graph

import (
	"cmp"
	"slices"
)

// A Site is a crawled site and the domains that it links to.
type Site struct {
	Site, Domain string
	Links        []Link
}

// A Link is all that a site has of links to one domain.
type Link struct {
	Domain            string
	References, Pages int
}

// A Graph says which crawled site links to which domain.
type Graph struct {
	Nodes []Node // the crawled sites, then the other domains, those that most sites link to first
	Edges []Edge
	Sites int
}

// A Node is a crawled site or a linked domain, or both.
type Node struct {
	Name       string
	Site       string // "" unless it was crawled
	LinkedBy   int    // sites
	References int
}

// An Edge joins two nodes, by their places in Nodes.
type Edge struct{ From, To, References, Pages int }

// LinksPerSite is how many domains to take from each of so many sites, for a graph of bounded size.
func LinksPerSite(sites int) int { return min(max(100_000/sites, 20), 5000) }

// New returns the graph of the sites. A site is named by its domain, so that the
// links of the others lead to it, unless another crawled site has that domain too.
// Of two crawls of one site the first counts.
func New(sites []Site) *Graph {
	sites = distinct(sites)
	g := &Graph{Sites: len(sites)}
	perDomain, linked := map[string]int{}, map[string]Node{}
	for _, s := range sites {
		perDomain[s.Domain]++
		for _, l := range s.Links {
			n := linked[l.Domain]
			linked[l.Domain] = Node{Name: l.Domain, LinkedBy: n.LinkedBy + 1, References: n.References + l.References}
		}
	}
	for _, s := range sites {
		name := s.Site
		if perDomain[s.Domain] == 1 {
			name = s.Domain
		}
		g.Nodes = append(g.Nodes, Node{name, s.Site, linked[name].LinkedBy, linked[name].References})
		delete(linked, name)
	}
	for _, n := range linked {
		g.Nodes = append(g.Nodes, n)
	}
	slices.SortFunc(g.Nodes[g.Sites:], func(a, b Node) int {
		return cmp.Or(b.LinkedBy-a.LinkedBy, b.References-a.References, cmp.Compare(a.Name, b.Name))
	})
	g.addEdges(sites)
	return g
}

// distinct sorts the sites, so that nothing depends on the order in which they were named.
func distinct(sites []Site) []Site {
	sites = slices.SortedStableFunc(slices.Values(sites), func(a, b Site) int { return cmp.Compare(a.Site, b.Site) })
	return slices.CompactFunc(sites, func(a, b Site) bool { return a.Site == b.Site })
}

func (g *Graph) addEdges(sites []Site) {
	place := make(map[string]int, len(g.Nodes))
	for i, n := range g.Nodes {
		place[n.Name] = i
	}
	for from, s := range sites {
		for _, l := range s.Links {
			g.Edges = append(g.Edges, Edge{from, place[l.Domain], l.References, l.Pages})
		}
	}
}

// Find returns the place of the node that has the first of the names, or -1.
func (g *Graph) Find(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(g.Nodes, func(n Node) bool { return name != "" && (n.Name == name || n.Site == name) }); i >= 0 {
			return i
		}
	}
	return -1
}
