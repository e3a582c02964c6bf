package htmlreport

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r2"

	"pipecrawl/internal/report/graph"
)

const (
	mapWidth    = 1000
	mostSites   = 80
	mostMarks   = 100
	perGroup    = 5 // domains that characterise a group of sites
	colours     = 8
	longestName = 28
	markHeight  = 24
	letterWidth = 7.8 // enough for the labels' font, whichever it is
)

// A siteMap is the embedding, drawn: a labelled mark for each site, and for
// the domains that set each group of sites apart.
type siteMap struct {
	Width, Height int
	Marks         []mark
	Sites, Of     int
}

type mark struct {
	Name, Label string
	Crawled     bool
	Colour      int // 0 for a site of no group
	r2.Vec          // of the dot; the label is to its right
}

// drawMap returns nil if no two sites have anything in common.
func drawMap(e *graph.Embedding) *siteMap {
	nodes := chooseSites(e)
	if len(nodes) == 0 {
		return nil
	}
	groups := e.Groups(nodes)
	m := &siteMap{Width: mapWidth, Sites: len(nodes), Of: e.Sites}
	nodes, groups = addDomains(e, nodes, groups)
	m.Height = 300 + 8*len(nodes)
	for i, point := range e.Flatten(nodes) {
		n := e.Nodes[nodes[i]]
		name := n.Name
		if n.Site != "" {
			name = n.Site
		}
		m.Marks = append(m.Marks, mark{name, shorten(decodedHost(name)), n.Site != "", min(groups[i], (groups[i]+colours-1)%colours+1), point})
	}
	m.fit()
	m.spread()
	return m
}

// chooseSites takes the sites with the most domains, except those that are near no
// other: with them, all the rest would be drawn close together.
func chooseSites(e *graph.Embedding) (chosen []int) {
	sites, domains := make([]int, e.Sites), make([]int, e.Sites)
	for i := range sites {
		sites[i] = i
	}
	for _, edge := range e.Edges {
		domains[edge.From]++
	}
	slices.SortStableFunc(sites, func(a, b int) int { return domains[b] - domains[a] })
	sites = sites[:min(len(sites), 4*mostSites)]
	for i, group := range e.Groups(sites) {
		if group > 0 && len(chosen) < mostSites {
			chosen = append(chosen, sites[i])
		}
	}
	return chosen
}

// addDomains adds, for each group, the most linked of the domains that mainly its sites link to.
func addDomains(e *graph.Embedding, nodes, groups []int) ([]int, []int) {
	type pair struct{ group, domain int }
	groupOf, links := make([]int, e.Sites), map[pair]int{}
	for i, site := range nodes {
		groupOf[site] = groups[i]
	}
	total := make([]int, len(e.Nodes))
	for _, edge := range e.Edges {
		if group := groupOf[edge.From]; group > 0 {
			links[pair{group, edge.To}] += edge.References
			total[edge.To] += edge.References
		}
	}
	count := slices.Max(groups)
	each := min(perGroup, (mostMarks-len(nodes))/max(count, 1))
	for group := 1; group <= count; group++ {
		for domain, taken := e.Sites, 0; domain < len(e.Vectors) && e.Nodes[domain].LinkedBy > 1 && taken < each; domain++ {
			if 3*links[pair{group, domain}] > 2*total[domain] {
				nodes, groups, taken = append(nodes, domain), append(groups, group), taken+1
			}
		}
	}
	return nodes, groups
}

func shorten(name string) string {
	if letters := []rune(name); len(letters) > longestName {
		name = string(letters[:longestName-1]) + "…"
	}
	return clip(name)
}

func (k *mark) width() float64 { return 26 + letterWidth*float64(len([]rune(k.Label))) }

// fit turns the points' longest extent to the horizontal, and stretches them over the map.
func (m *siteMap) fit() {
	var xx, xy, yy float64 // Flatten's points are centred
	for _, k := range m.Marks {
		xx, xy, yy = xx+k.X*k.X, xy+k.X*k.Y, yy+k.Y*k.Y
	}
	xs, ys := make([]float64, len(m.Marks)), make([]float64, len(m.Marks))
	for i, k := range m.Marks {
		turned := r2.Rotate(k.Vec, -math.Atan2(2*xy, xx-yy)/2, r2.Vec{})
		xs[i], ys[i] = turned.X, turned.Y
	}
	least := (floats.Max(xs) - floats.Min(xs)) / 3 // a flat spread stays flat
	for i := range m.Marks {
		m.Marks[i].X = 60 + (mapWidth-300)*place(xs[i], xs, 1e-9)
		m.Marks[i].Y = 60 + float64(m.Height-120)*place(ys[i], ys, least+1e-9)
	}
}

// place returns where x lies among all, from 0 to 1, if they span at least so much.
func place(x float64, all []float64, least float64) float64 {
	low, high := floats.Min(all), floats.Max(all)
	return 0.5 + (x-(low+high)/2)/max(high-low, least)
}

// spread moves each mark, sites first, to the nearest spot where its label is clear of those before it.
func (m *siteMap) spread() {
	const goldenAngle = 2.39996
	for i := range m.Marks {
		k, home := &m.Marks[i], m.Marks[i].Vec
		for step := 0.0; step < 40_000; step++ {
			radius := 3 * math.Sqrt(step)
			k.Vec = r2.Vec{X: math.Round(home.X + 2*radius*math.Cos(step*goldenAngle)), Y: math.Round(home.Y + radius*math.Sin(step*goldenAngle))}
			if m.holds(k) && !slices.ContainsFunc(m.Marks[:i], k.touches) {
				break
			}
		}
	}
}

func (m *siteMap) holds(k *mark) bool {
	return k.X >= markHeight && k.X+k.width() <= mapWidth && k.Y >= markHeight && k.Y <= float64(m.Height-markHeight)
}

func (k *mark) touches(other mark) bool {
	return math.Abs(k.Y-other.Y) < markHeight && k.X < other.X+other.width() && other.X < k.X+k.width()
}
