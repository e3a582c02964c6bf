package trap

// Every shape starts as a pattern of its own. Shapes that feed each other are
// one space, which would else get a budget for each, so they become one pattern.

// mainSupply is the share of a shape's URLs that its main suppliers account for.
const mainSupply = 0.8

// joinLoops makes one pattern of each loop that has more URLs than the budget.
// A smaller one is left apart, as a few early links may mislead.
func (t *table) joinLoops(budget int) {
	if known(t.Shapes) <= budget {
		return
	}
	for _, loop := range components(t.dependencies()) {
		shapes := make([]*shape, len(loop))
		for i, id := range loop {
			shapes[i] = t.Shapes[id]
		}
		if len(shapes) > 1 && known(shapes) > budget {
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

// dependencies gives each shape an edge to its main suppliers. Two kinds of
// supply are a loop in themselves: from dates to dates, as a month to its days;
// and from a shape that grew out of another to one that grows out of it.
func (t *table) dependencies() [][]int {
	edges := make([][]int, len(t.Shapes))
	for _, s := range t.Shapes {
		edges[s.id], edges[s.Leader] = append(edges[s.id], s.Leader), append(edges[s.Leader], s.id)
		covered := 0
		for _, id := range s.suppliers() {
			if float64(covered) >= mainSupply*float64(s.Known) {
				break
			}
			covered += s.From[id]
			edges[s.id] = append(edges[s.id], id)
			if from := t.Shapes[id]; from.dated() && s.dated() || grows(from.Name, s.Name) && t.grew(from) {
				edges[id] = append(edges[id], s.id)
			}
		}
	}
	return edges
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
// whole, its evidence does not speak for the whole, and a new round is due.
func (t *table) join(shapes []*shape, budget int) {
	sizes, leader := map[int]int{}, shapes[0].Leader
	for _, s := range shapes {
		if sizes[s.Leader] += s.Known; sizes[s.Leader] > sizes[leader] {
			leader = s.Leader
		}
	}
	if len(sizes) == 1 {
		return
	}
	p := t.Shapes[leader].Pattern
	for _, s := range shapes {
		if s.Leader = leader; s.id != leader && s.Pattern != nil {
			p.absorb(s.Pattern)
			s.Pattern = nil
		}
	}
	if 10*sizes[leader] < 9*known(shapes) || p.Spent == 0 {
		p.Rounds = nil
		p.Spent = max(p.Spent, min(p.Admitted, budget-budget/4))
	}
}

// components returns the strongly connected components of a graph, by Tarjan's method.
func components(edges [][]int) (all [][]int) {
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
