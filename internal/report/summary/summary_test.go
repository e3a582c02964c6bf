package summary

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"pipecrawl/internal/result/outbound"
)

func TestTopDomains(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want, links := Counts[string]{}, Links{}
	for range 5000 {
		want[fmt.Sprint(random.IntN(300), ".test")]++
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		_ = links.addDomain(outbound.Domain{Name: name, References: want[name]})
	}
	if links.Domains != len(want) || links.References != 5000 {
		t.Errorf("counted %d references to %d domains", links.References, links.Domains)
	}
	if !slices.EqualFunc(links.Top, want.Ranked()[:topDomains], func(d outbound.Domain, name string) bool { return d.Name == name }) {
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
