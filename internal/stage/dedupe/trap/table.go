package trap

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
)

const (
	format = 2 // of the table, and of the keys in keys.go

	mostShapes    = 1000
	mostNewShapes = 100 // new shapes in one batch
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
	Name      string      `json:"name"`
	Known     int         `json:"known"`               // URLs found, whether admitted or held
	Dated     int         `json:"dated,omitempty"`     // of those, how many name a date
	Irregular int         `json:"irregular,omitempty"` // or have no serial number
	From      map[int]int `json:"from,omitempty"`      // and how many each shape supplied

	Pages   int `json:"pages,omitempty"`   // the latest that were fetched
	Repeats int `json:"repeats,omitempty"` // of those, how many repeat an earlier page

	Waiting  int    `json:"waiting,omitempty"`  // URLs that are held now
	Example  string `json:"example,omitempty"`  // one of them
	Stale    bool   `json:"stale,omitempty"`    // the example has been admitted since
	Released []byte `json:"released,omitempty"` // the queue's key up to which all have gone

	Leader  int      `json:"leader"`            // the shape that has its Pattern
	Pattern *pattern `json:"pattern,omitempty"` // in that one only

	id int
}

func (s *shape) count(dated, serial bool) {
	if !serial {
		s.Irregular++
	}
	s.Known++
	if dated {
		s.Dated++
	}
	if s.From == nil {
		s.From = map[int]int{}
	}
}

func (s *shape) dated() bool { return 2*s.Dated > s.Known }

// serial reports whether the shape is a numbered collection. A parameter with few values is a filter.
func (s *shape) serial() bool {
	return 5*s.Irregular <= s.Known && (s.Known > mostPages || !strings.Contains(s.Name, "?"))
}

func (s *shape) repeating() bool { return 2*s.Repeats > s.Pages }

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
	t.Format = format // the first is this one, without the evidence of pages
	for id, s := range t.Shapes {
		t.index(id, s)
	}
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

// shapeOf returns a URL's shape, or the overflow that stands for those which got no place in the table.
func (t *table) shapeOf(url string) *shape { return t.shapeNamed(nameOf(url), url) }

func (t *table) shapeNamed(name, url string) *shape {
	if s := t.named[name]; s != nil {
		return s
	}
	if path, _, hasQuery := strings.Cut(name, "?"); hasQuery && t.paths[path] > 0 {
		name = path + anyQuery
	} else {
		name = weburl.Domain(url) + anyDeeper
	}
	if t.named[name] == nil && len(t.Shapes) >= mostShapes {
		name = anySite
	}
	return t.add(name)
}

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
		if len(t.Shapes) < mostShapes {
			t.add(name)
		}
	}
}

// suppliers returns the shapes that gave s its URLs, the main one first.
func (s *shape) suppliers() []int {
	return slices.SortedFunc(maps.Keys(s.From), func(a, b int) int {
		if s.From[a] != s.From[b] {
			return s.From[b] - s.From[a]
		}
		return a - b
	})
}
