package graph

import (
	"encoding/xml"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPageRankAgreesWithGonum(t *testing.T) {
	// The sparse graphs have pages without links; the last one's links fill several blocks of the file.
	for _, size := range []struct{ pages, links int }{{1, 0}, {5, 3}, {40, 50}, {40, 300}, {200, 25_000}} {
		random := rand.New(rand.NewPCG(1, uint64(size.links)))
		ours, theirs := must(NewRanker(size.pages, t.TempDir())), simple.NewDirectedGraph()
		defer ours.Close()
		for page := range size.pages {
			theirs.AddNode(simple.Node(page))
		}
		for range size.links {
			from, to := random.Int64N(int64(size.pages)), random.Int64N(int64(size.pages))
			if from != to && !theirs.HasEdgeFromTo(from, to) {
				theirs.SetEdge(simple.Edge{F: simple.Node(from), T: simple.Node(to)})
				ours.Link(uint32(from), uint32(to))
			}
		}
		want := network.PageRank(theirs, Damping, 1e-12)
		for page, got := range must(ours.Ranks()) {
			if math.Abs(got-want[int64(page)]) > 1e-8 {
				t.Errorf("%+v: page %d has rank %v, want %v", size, page, got, want[int64(page)])
			}
		}
	}
}

// planted returns sites whose names start with their community. They differ in
// size, and each also links to domains that all share and to some of its own.
func planted(communities, each int) (sites []Site) {
	random := rand.New(rand.NewPCG(5, 6))
	for n := range communities * each {
		references := map[string]int{}
		for i := range 40 << random.IntN(5) {
			switch {
			case i%2 == 0:
				references[fmt.Sprint("shared", random.IntN(8))]++
			case i%10 == 1:
				references[fmt.Sprint("own", n, "-", i)]++
			default:
				references[fmt.Sprint(n%communities, "-domain", random.IntN(15))]++
			}
		}
		name := fmt.Sprint(n%communities, "-site", n)
		s := Site{Site: name, Domain: name}
		for domain, count := range references {
			s.Links = append(s.Links, Link{domain, count, 1})
		}
		slices.SortFunc(s.Links, func(a, b Link) int { return strings.Compare(a.Domain, b.Domain) })
		sites = append(sites, s)
	}
	return sites
}

func TestNearestSiteIsOfTheSameCommunity(t *testing.T) {
	// The second has more sites than dimensions, so the SVD is truly truncated.
	for _, size := range [][2]int{{3, 4}, {15, 10}} {
		e := must(New(planted(size[0], size[1])).Embed())
		community := func(node int) string { return strings.Split(e.Nodes[node].Name, "-")[0] }
		for site := range e.Sites {
			nearest := e.Nearest(site, 0)
			if len(nearest) != e.Sites-1 || community(nearest[0].Node) != community(site) {
				t.Errorf("%s has %d neighbours, and the nearest is %s", e.Nodes[site].Name, len(nearest), e.Nodes[nearest[0].Node].Name)
			}
			if first := e.Nearest(site, 5)[0].Node; community(first) != community(site) {
				t.Errorf("with domains, the nearest to %s is %s", e.Nodes[site].Name, e.Nodes[first].Name)
			}
		}
	}
}

func TestRandomizedSVDAgreesWithTheExactOne(t *testing.T) {
	g := New(planted(3, 4))
	dense := mat.NewDense(g.Sites, len(g.Nodes), nil)
	for _, c := range ppmi(g.weights(len(g.Nodes)), g.Sites, len(g.Nodes)) {
		dense.Set(c.row, c.column, c.value)
	}
	// With as many dimensions as sites, an exact SVD keeps every angle between the rows.
	e := must(g.Embed())
	for a := range g.Sites {
		for b := range g.Sites {
			if want := floats.Dot(dense.RawRowView(a), dense.RawRowView(b)); math.Abs(e.Similarity(a, b)-want) > 1e-4 {
				t.Errorf("sites %d and %d have similarity %v, want %v", a, b, e.Similarity(a, b), want)
			}
		}
	}
}

func TestEmbeddingDoesNotDependOnTheOrderOfSites(t *testing.T) {
	sites := planted(3, 4)
	want := must(New(sites).Embed())
	slices.Reverse(sites)
	if got := must(New(sites).Embed()); !reflect.DeepEqual(got, want) {
		t.Error("the same sites in reverse give another embedding")
	}
}

func TestSitesWithoutLinksAreNearNothing(t *testing.T) {
	e := must(New([]Site{{Site: "a.test", Domain: "a.test"}, {Site: "b.test", Domain: "b.test"}}).Embed())
	if got := e.Nearest(0, 5); !slices.Equal(got, []Neighbour{{1, 0}}) {
		t.Errorf("neighbours %v", got)
	}
}

func TestSitesAreNamedByDomainUnlessTheyShareIt(t *testing.T) {
	g := New([]Site{
		{"docs.a.test", "a.test", nil},
		{"x.b.test", "b.test", []Link{{"a.test", 3, 2}}},
		{"y.b.test", "b.test", nil},
	})
	want := []Node{{"a.test", "docs.a.test", 1, 3}, {"x.b.test", "x.b.test", 0, 0}, {"y.b.test", "y.b.test", 0, 0}}
	if !slices.Equal(g.Nodes, want) || !slices.Equal(g.Edges, []Edge{{1, 0, 3, 2}}) {
		t.Errorf("nodes %v, edges %v", g.Nodes, g.Edges)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `=a"&'b.test`
	g := New([]Site{{"a.test", "a.test", []Link{{name, 2, 1}}}, {Site: "b.test", Domain: "b.test"}})
	var graphML, dot, tsv strings.Builder
	must(0, g.WriteGraphML(&graphML))
	must(0, g.WriteDOT(&dot))
	must(0, must(g.Embed()).WriteTSV(&tsv))

	var read struct {
		Labels []string `xml:"graph>node>data"`
	}
	if err := xml.Unmarshal([]byte(graphML.String()), &read); err != nil || !slices.Contains(read.Labels, name) {
		t.Errorf("GraphML has %q (%v)", read.Labels, err)
	}
	if !strings.Contains(dot.String(), `"a.test" -> "=a\"&'b.test" [weight=2,`) {
		t.Errorf("DOT:\n%s", &dot)
	}
	if strings.Contains(tsv.String(), "\n=") {
		t.Errorf("a cell of the TSV is a formula:\n%s", &tsv)
	}
}
