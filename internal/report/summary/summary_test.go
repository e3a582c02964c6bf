package summary

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"pipecrawl/internal/sortedset"
)

func TestTallyThatSpillsCountsLikeAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	counted := tally{size: 7, counts: map[string]int{}, spilled: sortedset.NewSorter(0, t.TempDir())}
	defer func() { _ = counted.spilled.Close() }()
	want, got, links := Counts[string]{}, Counts[string]{}, Links{}
	for range 5000 {
		domain := fmt.Sprint(random.IntN(300), ".test")
		want[domain]++
		if err := counted.add(domain); err != nil {
			t.Fatal(err)
		}
	}
	err := counted.each(func(d Domain) {
		got[d.Name] = d.References
		links.addDomain(d)
	})
	if err != nil || !maps.Equal(got, want) || links.Domains != len(want) {
		t.Errorf("counted %d domains, %v (%v); want %v", links.Domains, got, err, want)
	}
	if !slices.EqualFunc(links.Top, want.Ranked()[:topDomains], func(d Domain, name string) bool { return d.Name == name }) {
		t.Errorf("the top is %v, want %v", links.Top, want.Ranked()[:topDomains])
	}
}

func TestSampleDoesNotDependOnTheOrder(t *testing.T) {
	var s Sample
	for _, url := range []string{"e", "b", "d", "b", "a", "f", "c"} {
		s.add(url)
	}
	if s.Count != 7 || !slices.Equal(s.First, []string{"a", "b", "c"}) {
		t.Errorf("sample %+v", s)
	}
}
