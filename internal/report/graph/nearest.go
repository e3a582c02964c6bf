package graph

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Related is the least similarity at which two sites count as related.
const Related = 0.05

// Similarity is the cosine of two nodes' vectors, to four decimals.
func (e *Embedding) Similarity(a, b int) float64 {
	return math.Round(floats.Dot(e.Vectors[a], e.Vectors[b])*1e4)/1e4 + 0 // adding 0 turns -0 into 0
}

// A Neighbour is a node, seen from another.
type Neighbour struct {
	Node       int
	Similarity float64
}

// Nearest returns every other crawled site and so many linked domains, nearest
// first. A domain that one site alone links to is left out: it would only
// repeat that site's place.
func (e *Embedding) Nearest(node, domains int) []Neighbour {
	var all, nearest []Neighbour
	for i := range e.Vectors {
		if i != node && (i < e.Sites || domains > 0 && e.Nodes[i].LinkedBy > 1) {
			all = append(all, Neighbour{i, e.Similarity(node, i)})
		}
	}
	slices.SortStableFunc(all, func(a, b Neighbour) int { return cmp.Compare(b.Similarity, a.Similarity) })
	for _, n := range all {
		if n.Node >= e.Sites {
			domains--
			if domains < 0 {
				continue
			}
		}
		nearest = append(nearest, n)
	}
	return nearest
}

// Groups numbers the sites so that those which belong together share a number;
// a site that is near no other gets 0. Each site joins its nearest, and any that
// is about as near from both sides.
func (e *Embedding) Groups(sites []int) []int {
	const aboutAsNear = 0.7
	best := make([]float64, len(sites))
	for i, a := range sites {
		for _, b := range sites {
			if a != b {
				best[i] = max(best[i], e.Similarity(a, b))
			}
		}
	}
	groups, count := make([]int, len(sites)), 0
	var addToGroup func(i int)
	addToGroup = func(i int) {
		groups[i] = count
		for j := range sites {
			s := e.Similarity(sites[i], sites[j])
			if groups[j] == 0 && s >= Related && (s >= min(best[i], best[j]) || s >= aboutAsNear*max(best[i], best[j])) {
				addToGroup(j)
			}
		}
	}
	for i := range sites {
		if groups[i] == 0 && best[i] >= Related {
			count++
			addToGroup(i)
		}
	}
	return groups
}
