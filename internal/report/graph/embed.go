package graph

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// dimensions is the length of a vector, if there are that many sites.
	dimensions = 32
	// mostDomains is how many linked domains an embedding takes in.
	mostDomains = 20_000

	// The randomized SVD finds the leading dimensions well if it looks for some more, a few times over.
	oversampling = 10
	powerRounds  = 4
)

// An Embedding gives the first nodes of a graph a vector each, of length 1, or
// 0 where the links tell nothing. Sites are near if they favour the same
// domains, and a domain lies amid the sites that link to it.
type Embedding struct {
	*Graph
	Vectors [][]float64
}

// A cell is a value in a sparse matrix whose rows are sites and whose columns are nodes.
type cell struct {
	row, column int
	value       float64
}

// Embed weighs the links by PPMI and reduces them by a truncated SVD. It is
// seeded: the same graph gives the same vectors.
func (g *Graph) Embed() (*Embedding, error) {
	columns := min(len(g.Nodes), g.Sites+mostDomains)
	weights := g.weights(columns)
	sites, err := reduce(ppmi(weights, g.Sites, columns), g.Sites, columns)
	if err != nil {
		return nil, err
	}
	e := &Embedding{g, sites}
	for range columns - g.Sites {
		e.Vectors = append(e.Vectors, make([]float64, len(sites[0])))
	}
	for _, c := range weights {
		if c.column >= g.Sites {
			floats.AddScaled(e.Vectors[c.column], c.value, sites[c.row])
		}
	}
	for _, v := range e.Vectors[g.Sites:] {
		normalize(v)
	}
	return e, nil
}

// weights damps the counts, or one link in a footer would outweigh all that a
// site's writers chose. A site that others link to counts as linking to itself,
// which brings it near them.
func (g *Graph) weights(columns int) []cell {
	var cells []cell
	heaviest := make([]float64, g.Sites)
	for _, e := range g.Edges {
		if weight := math.Log1p(float64(e.References)); e.To < columns {
			cells = append(cells, cell{e.From, e.To, weight})
			heaviest[e.From] = max(heaviest[e.From], weight)
		}
	}
	for i, n := range g.Nodes[:g.Sites] {
		if n.LinkedBy > 0 {
			cells = append(cells, cell{i, i, max(heaviest[i], 1)})
		}
	}
	return cells
}

// ppmi keeps how much more a site links to a domain than chance would have it,
// so that the domains which all sites link to count for nothing. Each row gets length
// 1, so that large sites weigh no more than small ones.
func ppmi(weights []cell, rows, columns int) []cell {
	rowSum, columnSum, squares := make([]float64, rows), make([]float64, columns), make([]float64, rows)
	for _, c := range weights {
		rowSum[c.row] += c.value
		columnSum[c.column] += c.value
	}
	total := floats.Sum(rowSum)
	var cells []cell
	for _, c := range weights {
		c.value = math.Log(c.value * total / (rowSum[c.row] * columnSum[c.column]))
		if c.value > negligible {
			cells = append(cells, c)
			squares[c.row] += c.value * c.value
		}
	}
	for i, c := range cells {
		cells[i].value /= math.Sqrt(squares[c.row])
	}
	return cells
}

// reduce returns the rows of UΣ for a sparse matrix A, by subspace iteration
// from a random start (Halko, Martinsson and Tropp's randomized SVD).
func reduce(a []cell, rows, columns int) ([][]float64, error) {
	width := min(rows, dimensions+oversampling)
	random := rand.New(rand.NewPCG(1, 2))
	basis := mat.NewDense(rows, width, nil)
	basis.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, basis)

	var svd mat.SVD
	wide := mat.NewDense(columns, width, nil)
	for range powerRounds + 1 {
		wide.Zero()
		for _, c := range a {
			floats.AddScaled(wide.RawRowView(c.column), c.value, basis.RawRowView(c.row))
		}
		basis.Zero()
		for _, c := range a {
			floats.AddScaled(basis.RawRowView(c.row), c.value, wide.RawRowView(c.column))
		}
		if !svd.Factorize(basis, mat.SVDThinU) {
			return nil, errors.New("the SVD of the links does not converge")
		}
		svd.UTo(basis)
	}

	squares := svd.Values(nil) // of A's singular values, since each round multiplies by AAᵀ
	vectors := make([][]float64, rows)
	for i := range vectors {
		vectors[i] = make([]float64, min(width, dimensions))
		for d := range vectors[i] {
			vectors[i][d] = basis.At(i, d) * math.Sqrt(squares[d])
		}
		normalize(vectors[i])
	}
	return vectors, nil
}

// negligible is above what rounding leaves of a zero.
const negligible = 1e-6

func normalize(v []float64) {
	if length := floats.Norm(v, 2); length > negligible {
		floats.Scale(1/length, v)
	} else {
		clear(v)
	}
}
