package trap

import (
	"slices"
	"strings"
)

// Every shape starts as a pattern of its own. Shapes that supply each other
// become one pattern, since a trap would otherwise get a budget for each.

const (
	mainSupply  = 0.8 // the share of a shape's URLs that its main suppliers account for
	manyQueries = 4   // shapes with one path, which suggest filters
)

// joinLoops makes one pattern of each loop that has more URLs than the budget.
// A smaller one is left apart, as a few early links may mislead.
func (t *table) joinLoops(budget int) {
	if known(t.Shapes) > budget {
		t.joinComponents(t.dependencies(), budget, func(shapes []*shape) bool { return known(shapes) > budget })
	}
}

// A graph lists, for each shape, those that it has an edge to.
type graph [][]int

func (g graph) connect(a, b int) {
	if a != b {
		g[a], g[b] = append(g[a], b), append(g[b], a)
	}
}

func (t *table) joinComponents(edges graph, budget int, large func([]*shape) bool) {
	for _, loop := range components(edges) {
		slices.Sort(loop)
		shapes := make([]*shape, len(loop))
		for i, id := range loop {
			shapes[i] = t.Shapes[id]
		}
		if len(shapes) > 1 && large(shapes) {
			t.join(shapes, budget)
		}
	}
}

func known(shapes []*shape) (n int) {
	for _, s := range shapes {
		n += s.Known
	}
	return n
}

// dependencies gives each shape an edge to its main suppliers, and connects it to its own pattern and related shapes.
func (t *table) dependencies() graph {
	edges := make(graph, len(t.Shapes))
	filtered := map[string]int{} // a shape of each path that has filters
	for _, s := range t.Shapes {
		edges.connect(s.id, s.Leader)
		covered := 0
		for _, id := range s.suppliers() {
			from, main := t.Shapes[id], float64(covered) < mainSupply*float64(s.Known)
			covered += s.From[id]
			switch path, _, hasQuery := strings.Cut(from.Name, "?"); {
			case hasQuery && t.paths[path] >= manyQueries && grows(from.Name, s.Name):
				if _, found := filtered[path]; !found {
					filtered[path] = id
				}
				edges.connect(s.id, id)
				edges.connect(s.id, filtered[path])
			case main && t.related(from, s):
				edges.connect(s.id, id)
			case main:
				edges[s.id] = append(edges[s.id], id)
			}
		}
	}
	return edges
}

// related reports whether a supply is a loop in itself: from dates to dates, as from
// a month to its days, or a second step to a longer shape, as in a path that
// nests. A single step, as from a product to its reviews, is not.
func (t *table) related(from, to *shape) bool {
	return from.dated() && to.dated() || grows(from.Name, to.Name) && t.grew(from)
}

func (t *table) grew(s *shape) bool {
	for _, id := range s.suppliers() {
		if id != s.id {
			return grows(t.Shapes[id].Name, s.Name)
		}
	}
	return false
}

// join puts shapes into the pattern of the largest. If that is not most of the
// whole, its evidence is not evidence about the whole, and a new sample is needed.
func (t *table) join(shapes []*shape, budget int) {
	sizes, leader := map[int]int{}, shapes[0].Leader
	for _, s := range shapes {
		sizes[s.Leader] += s.Known
		if sizes[s.Leader] > sizes[leader] {
			leader = s.Leader
		}
	}
	if len(sizes) == 1 {
		return
	}
	p := t.Shapes[leader].Pattern
	for _, s := range shapes {
		s.Leader = leader
		if s.id != leader && s.Pattern != nil {
			p.merge(s.Pattern)
			s.Pattern = nil
		}
	}
	if 10*sizes[leader] < 9*known(shapes) || p.Spent == 0 {
		p.Samples = nil
		p.Spent = max(p.Spent, min(p.Admitted, budget-budget/4))
	}
}

// components returns the strongly connected components of a graph, by Tarjan's method.
func components(edges graph) (all [][]int) {
	const done = 1 << 30
	order, visited := make([]int, len(edges)), 0
	var stack []int
	var visit func(node int) int
	visit = func(node int) int {
		if order[node] != 0 {
			return order[node]
		}
		visited++
		low, height := visited, len(stack)
		order[node], stack = low, append(stack, node)
		for _, next := range edges[node] {
			low = min(low, visit(next))
		}
		if low == order[node] {
			for _, member := range stack[height:] {
				order[member] = done
			}
			all, stack = append(all, stack[height:]), stack[:height:height]
		}
		return low
	}
	for node := range edges {
		visit(node)
	}
	return all
}
