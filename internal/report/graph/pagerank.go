package graph

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"os"

	"pipecrawl/internal/store/durable"
)

const (
	// Damping is the chance that a visitor follows a link rather than goes to a random page.
	Damping = 0.85
	// tolerance bounds the sum of all changes in the last round. Each round
	// shrinks that by Damping at least, so there are at most 130 of them.
	tolerance = 1e-9
	edgeSize  = 8
)

// A Ranker computes PageRank. The links lie in a temporary file without a
// name, and memory holds 20 bytes a page.
type Ranker struct {
	outlinks []uint32
	file     *os.File
	buffer   *bufio.Writer
}

// NewRanker returns a Ranker for the pages 0 to n-1. An empty tempDir is the system's.
func NewRanker(n int, tempDir string) (*Ranker, error) {
	f, err := durable.Scratch(tempDir)
	if err != nil {
		return nil, err
	}
	return &Ranker{outlinks: make([]uint32, n), file: f, buffer: bufio.NewWriterSize(f, 64<<10)}, nil
}

// Close gives back the disk space.
func (r *Ranker) Close() { _ = r.file.Close() } // nobody will read it again

// Link adds a link. A failure to store it is reported by Ranks.
func (r *Ranker) Link(from, to uint32) {
	r.outlinks[from]++
	_, _ = r.buffer.Write(binary.LittleEndian.AppendUint64(r.buffer.AvailableBuffer(), uint64(from)<<32|uint64(to)))
}

// Ranks returns each page's rank; they sum to 1. A page without links shares
// its rank among all pages.
func (r *Ranker) Ranks() ([]float64, error) {
	if err := r.buffer.Flush(); err != nil {
		return nil, err
	}
	n := float64(len(r.outlinks))
	rank, next := make([]float64, len(r.outlinks)), make([]float64, len(r.outlinks))
	for i := range rank {
		rank[i] = 1 / n
	}
	block := make([]byte, edgeSize<<13)
	for change := 1.0; change > tolerance; rank, next = next, rank {
		clear(next)
		passed, err := r.pass(rank, next, block)
		if err != nil {
			return nil, err
		}
		change = 0
		for i := range next {
			next[i] += (1 - passed) / n
			change += math.Abs(next[i] - rank[i])
		}
	}
	return rank, nil
}

// pass sends rank along every link into next, and returns how much it sent.
func (r *Ranker) pass(rank, next []float64, block []byte) (passed float64, err error) {
	for offset := int64(0); err == nil; offset += int64(len(block)) {
		var n int
		n, err = r.file.ReadAt(block, offset)
		for edges := block[:n]; len(edges) >= edgeSize; edges = edges[edgeSize:] {
			edge := binary.LittleEndian.Uint64(edges)
			share := Damping * rank[edge>>32] / float64(r.outlinks[edge>>32])
			next[uint32(edge)] += share
			passed += share
		}
	}
	if err != io.EOF {
		return 0, err
	}
	return passed, nil
}
