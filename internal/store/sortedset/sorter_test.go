package sortedset

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type entry struct{ key, value string }

func compareEntries(a, b entry) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.value, b.value))
}

// randomText has few letters and long common beginnings, so that ties are frequent.
func randomText(r *rand.Rand) string {
	pieces := []string{"a", "b", "\x00", "\xff", "https://example.test/", "1234567"}
	var b strings.Builder
	for range r.IntN(7) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	if r.IntN(2000) == 0 {
		b.WriteString(strings.Repeat("long", 20_000))
	}
	return b.String()
}

func collect(t *testing.T, c Cursor) (all []entry) {
	t.Helper()
	for c.Next() {
		all = append(all, entry{string(c.Key()), string(c.Value())})
	}
	if err := c.Err(); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestSorterEqualsSortingInMemory(t *testing.T) {
	for seed := range uint64(40) {
		r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		s := NewSorter(1<<(10+r.IntN(14)), dir)
		var want []entry
		for range r.IntN(1 << r.IntN(15)) {
			e := entry{randomText(r), randomText(r)}
			want = append(want, e)
			if err := s.Add([]byte(e.key), []byte(e.value)); err != nil {
				t.Fatal(err)
			}
		}
		slices.SortFunc(want, compareEntries)
		for pass := range 2 {
			if got := collect(t, s.Cursor()); !slices.Equal(got, want) {
				t.Fatalf("seed %d, pass %d: the %d entries differ from the %d wanted", seed, pass, len(got), len(want))
			}
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s would survive a kill", left[0].Name())
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSorterReportsAFailedSpill(t *testing.T) {
	s := NewSorter(1, filepath.Join(t.TempDir(), "absent"))
	defer s.Close()
	for range 150 {
		_ = s.Add([]byte("key"), nil) // reading reports it too
	}
	err := s.Each(func(_, _ []byte) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v, want an error that names the directory", err)
	}
}

func BenchmarkSorter(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	keys := make([][]byte, 2_000_000)
	for i := range keys {
		keys[i] = fmt.Appendf(nil, "https://www.site%d.example/articles/%d.html", r.IntN(5000), r.IntN(1e9))
	}
	for b.Loop() {
		s := NewSorter(64<<20, b.TempDir())
		for _, key := range keys {
			_ = s.Add(key, nil) // reading reports it too
		}
		if err := s.Each(func(_, _ []byte) error { return nil }); err != nil {
			b.Fatal(err)
		}
		_ = s.Close()
	}
}
