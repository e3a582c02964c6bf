package trap

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
)

const (
	format = 3 // of the table, and of the keys in keys.go

	mostShapes    = 1000
	mostNewShapes = 100 // in one batch
	mostQueries   = 8   // shapes with one path
	anySite       = "**"
)

// A table is all that the policy knows. It is the note of the set's batch.
type table struct {
	Format  int      `json:"format"`
	Batches int      `json:"batches"`
	Shapes  []*shape `json:"shapes"`

	named map[string]*shape
	paths map[string]int // how many shapes have each path
}

// A shape is the URLs for which nameOf gives one name. It belongs to one pattern.
type shape struct {
	Name   string      `json:"name"`
	From   map[int]int `json:"from,omitempty"`   // the new URLs that each shape's pages gave it
	Gave   int         `json:"gave,omitempty"`   // and those that its pages gave any
	Viewed int         `json:"viewed,omitempty"` // known URLs to which its own add a query
	Parent string      `json:"parent,omitempty"` // the first shape whose URLs its own were seen to extend
	texts

	Asked      []string `json:"asked,omitempty"`        // the URLs that were last made up for it
	AskedAt    int      `json:"asked_at,omitempty"`     // what Gave was then
	Answered   bool     `json:"answered,omitempty"`     // the site has replied to some question
	MadeUpCore string   `json:"made_up_core,omitempty"` // the core_hash of its proof

	Spent  int `json:"spent,omitempty"`  // URLs that were counted against the budget
	Levels int `json:"levels,omitempty"` // batches in which any was
	Idle   int `json:"idle,omitempty"`   // pages since the pattern last showed something new

	Waiting  int    `json:"waiting,omitempty"`  // URLs that are held now
	Example  string `json:"example,omitempty"`  // one of them
	Stale    bool   `json:"stale,omitempty"`    // the example has been admitted since
	Released []byte `json:"released,omitempty"` // the queue's key up to which all have gone

	Leader  int      `json:"leader"`            // the shape that has its Pattern
	Pattern *pattern `json:"pattern,omitempty"` // in that one only

	id         int
	answer     answer
	nests      bool // its proof links to a longer path
	lastViewed string
}

// A pattern is a shape, with those that its made-up pages lead to. Each batch forms the patterns anew.
type pattern struct {
	Name   string `json:"name"`
	Reason string `json:"reason,omitempty"` // why URLs are held
	Proof  string `json:"proof,omitempty"`  // a made-up URL whose page leads to more
	// Invented is the most words of a page that may be made up although its text is new.
	Invented int `json:"invented,omitempty"`

	shapes []*shape
	room
}

func loadTable(note []byte) (*table, error) {
	t := &table{Format: format, named: map[string]*shape{}, paths: map[string]int{}}
	if note == nil {
		return t, nil
	}
	err := json.Unmarshal(note, t)
	if t.Format > format {
		return nil, fmt.Errorf("the set's patterns have format %d, and this version knows only format %d; use a newer pipecrawl", t.Format, format)
	} else if err != nil {
		return nil, fmt.Errorf("the set's patterns cannot be read: %w", err)
	}
	for id, s := range t.Shapes {
		t.index(id, s)
		if t.Format < format && s.Pattern != nil {
			s.Pattern.Invented = math.MaxInt // such a set does not say which pages had nothing of their own
		}
	}
	t.Format = format
	return t, nil
}

func (t *table) index(id int, s *shape) {
	path, _, _ := strings.Cut(s.Name, "?")
	s.id, t.named[s.Name] = id, s
	t.paths[path]++
}

func (t *table) add(name string) *shape {
	if t.named[name] == nil {
		s := &shape{Name: name, Leader: len(t.Shapes), Pattern: &pattern{Name: name}}
		t.Shapes = append(t.Shapes, s)
		t.index(s.Leader, s)
	}
	return t.named[name]
}

func (t *table) patternOf(s *shape) *pattern { return t.Shapes[s.Leader].Pattern }

// placed returns the name under which the table has or would have a URL: its
// own, or the overflow that stands for those which got no place.
func (t *table) placed(url string) string {
	name := nameOf(url)
	if t.named[name] != nil {
		return name
	}
	if path, _, hasQuery := strings.Cut(name, "?"); hasQuery && t.paths[path] > 0 {
		name = path + anyQuery
	} else {
		name = weburl.Domain(url) + anyDeeper
	}
	if t.named[name] == nil && len(t.Shapes) >= mostShapes {
		return anySite
	}
	return name
}

func (t *table) shapeOf(url string) *shape { return t.add(t.placed(url)) }

// newShapes holds the new shapes of a batch, by the shape that links to them.
// A supplier gets its share of places in the table or none at all, so that a
// trap cannot avoid its budget by making new shapes, nor fill the table.
type newShapes map[*shape]map[string]bool

func (n newShapes) note(supplier *shape, name string) {
	if n[supplier] == nil {
		n[supplier] = map[string]bool{}
	}
	if len(n[supplier]) <= max(mostNewShapes/len(n), 1) {
		n[supplier][name] = true
	}
}

func (t *table) addShapes(n newShapes) {
	var names []string
	for _, brought := range n {
		if len(brought) <= max(mostNewShapes/len(n), 1) {
			names = slices.AppendSeq(names, maps.Keys(brought))
		}
	}
	slices.Sort(names)
	for _, name := range names {
		path, _, hasQuery := strings.Cut(name, "?")
		if len(t.Shapes) < mostShapes && (!hasQuery || t.paths[path] < mostQueries) {
			t.add(name)
		}
	}
}
