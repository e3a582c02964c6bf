package dedupe

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/stage/dedupe/trap"
)

func benchmark(b *testing.B, input []byte, held bool) {
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		opts := Options{Set: b.TempDir(), Memory: 64 << 20, Budget: trap.DefaultBudget}
		if held {
			opts.Held = filepath.Join(b.TempDir(), "held")
		}
		if _, err := Run(b.Context(), record.Open(nil, bytes.NewReader(input), nil), io.Discard, opts); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkURLs(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	var input []byte
	for range 2_000_000 {
		input = fmt.Appendf(input, "https://www.site%d.example/%s/story-%d.html\n", r.IntN(5000), letters(r.IntN(20)), r.IntN(1e9))
	}
	benchmark(b, input, false)
}

// BenchmarkLevel has the links of a manual: 10,000 pages that name each other 32 times each.
func BenchmarkLevel(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	page := func(n int) string {
		return fmt.Sprintf("%s/api/java.base/java/%s/Class%05d.html", origin, letters(n/50), n)
	}
	var input []byte
	for i := range 320_000 {
		link := record.Record{URL: page(r.IntN(10_000)), Depth: 3, From: page(i / 32), Kind: record.KindA, Anchor: "Class"}
		input = link.Append(input)
	}
	benchmark(b, input, true)
}
