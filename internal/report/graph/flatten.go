package graph

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r2"
)

const (
	flattenTries  = 4
	flattenRounds = 150
)

// Flatten places nodes on a plane, as far from each other as their vectors are,
// as nearly as two dimensions allow. It minimises stress by majorization
// (SMACOF), from a few seeded starts.
func (e *Embedding) Flatten(nodes []int) []r2.Vec {
	distances := make([][]float64, len(nodes))
	for i, a := range nodes {
		for _, b := range nodes {
			distances[i] = append(distances[i], floats.Distance(e.Vectors[a], e.Vectors[b], 2))
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	var best []r2.Vec
	least := math.Inf(1)
	for range flattenTries {
		points := make([]r2.Vec, len(nodes))
		for i := range points {
			points[i] = r2.Vec{X: random.NormFloat64(), Y: random.NormFloat64()}
		}
		var stress float64
		for range flattenRounds {
			points, stress = majorize(points, distances)
		}
		if stress < least {
			best, least = points, stress
		}
	}
	return best
}

// majorize returns better points, and the stress of those that it was given.
func majorize(points []r2.Vec, distances [][]float64) (better []r2.Vec, stress float64) {
	better = make([]r2.Vec, len(points))
	for i, p := range points {
		for j, q := range points {
			apart := r2.Sub(p, q)
			length := math.Sqrt(r2.Norm2(apart))
			stress += (length - distances[i][j]) * (length - distances[i][j])
			if length > 0 {
				better[i] = r2.Add(better[i], r2.Scale(distances[i][j]/length/float64(len(points)), apart))
			}
		}
	}
	return better, stress
}
