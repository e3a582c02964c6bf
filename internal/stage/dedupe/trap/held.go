package trap

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/sortedset"
)

// A HeldPattern is a pattern that has URLs waiting.
type HeldPattern struct {
	Pattern string
	Reason  string
	Proof   string // the made-up URL that shows it to be endless; empty if it is held for another reason
	Count   int
	Example string
}

// Patterns are those of a set as of its last commit.
type Patterns struct {
	table *table
	held  map[*pattern]HeldPattern
}

// ReadPatterns reads only a set's manifest, and waits for no lock. A set that is missing has none.
func ReadPatterns(setDir string) (*Patterns, error) {
	note, err := sortedset.ReadNote(setDir)
	if err != nil {
		return nil, err
	}
	return patternsIn(note)
}

func patternsIn(note []byte) (*Patterns, error) {
	t, err := loadTable(note)
	if err != nil {
		return nil, err
	}
	held := map[*pattern]HeldPattern{}
	for _, s := range t.Shapes {
		if p := t.patternOf(s); s.Waiting > 0 {
			held[p] = HeldPattern{p.Name, p.reason(), p.Proof, held[p].Count + s.Waiting, cmp.Or(held[p].Example, s.Example)}
		}
	}
	return &Patterns{t, held}, nil
}

// Held returns the patterns that have URLs waiting, the largest first.
func (p *Patterns) Held() []HeldPattern {
	return slices.SortedFunc(maps.Values(p.held), func(a, b HeldPattern) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.Example, b.Example))
	})
}

// Of returns the held pattern that a canonical URL belongs to, whether or not the crawl has met the URL.
func (p *Patterns) Of(url string) (HeldPattern, bool) {
	held, found := p.held[p.find(url)]
	return held, found
}

func (p *Patterns) find(url string) *pattern {
	if s := p.table.named[p.table.placed(url)]; s != nil {
		return p.table.patternOf(s)
	}
	return nil
}

// Held is ReadPatterns and their Held.
func Held(setDir string) ([]HeldPattern, error) {
	p, err := ReadPatterns(setDir)
	if err != nil {
		return nil, err
	}
	return p.Held(), nil
}

// EachHeld visits the links that a set holds now, in order of URL, with their
// pattern and reason. It waits for no lock.
func EachHeld(setDir string, visit func(*record.Record) error) error {
	set, err := sortedset.Open(setDir, "")
	if err != nil {
		return err
	}
	defer set.Close()
	t, err := loadTable(set.Note)
	if err != nil {
		return err
	}
	seen, links := set.Finder(), set.From([]byte{heldPrefix})
	for links.Next() && links.Key()[0] == heldPrefix {
		url := links.Key()[1:]
		released, err := seen.Has(url)
		if err == nil && !released {
			err = t.visitHeld(url, readEntry(links.Value()), visit)
		}
		if err != nil {
			return err
		}
	}
	return links.Err()
}

func (t *table) visitHeld(url []byte, held entry, visit func(*record.Record) error) error {
	var rec record.Record
	line := held.link.Append(nil, url)
	if err := rec.Decode(line[:len(line)-1]); err != nil {
		return err
	}
	p := t.patternOf(t.Shapes[held.shape])
	rec.Pattern, rec.Reason = p.Name, p.reason()
	return visit(&rec)
}

// reason has a fallback for a pattern that was last judged without a budget.
func (p *pattern) reason() string { return cmp.Or(p.Reason, "its budget is spent") }

// spent reads what a set has recorded of the pages of its held patterns.
type spent struct {
	*Patterns
	*sortedset.Set
	noted       *sortedset.Finder
	madeUpCores map[string]bool
}

// OpenSpent reads a set as of its last commit, and waits for no lock.
func OpenSpent(setDir string) (result.Spent, error) {
	set, err := sortedset.Open(setDir, "")
	if err != nil {
		return nil, err
	}
	patterns, err := patternsIn(set.Note)
	if err != nil {
		set.Close()
		return nil, err
	}
	sp := &spent{patterns, set, set.Finder(), map[string]bool{}}
	for _, s := range patterns.table.Shapes {
		sp.madeUpCores[s.MadeUpCore] = true
	}
	return sp, nil
}

func (sp *spent) On(page *record.Record) (empty, invented bool, err error) {
	if len(sp.held) == 0 || page.From == "" || page.Kind == record.KindSitemap {
		return false, false, nil
	}
	value, noted, err := sp.noted.Get(notedKey(sumOf(page.URL)))
	alike, copied := noted && value[0] > 0, noted && value[0] > 1
	p := sp.find(page.URL)
	if _, held := sp.held[p]; !held {
		return copied && sp.madeUpCores[page.CoreHash], false, err
	}
	likeProof := page.CoreHash != "" && page.CoreHash == sp.table.named[sp.table.placed(page.URL)].MadeUpCore
	fromPattern := sp.find(page.From) == p
	invented = fromPattern && p.Invented > 0 && page.Words <= p.Invented
	if !noted {
		return false, invented, err
	}
	for id := range slices.Chunk(value[1:], 2) {
		if sp.table.patternOf(sp.table.Shapes[binary.BigEndian.Uint16(id)]) != p && !copied {
			return false, false, nil // it led outside the pattern
		}
	}
	madeUp := p.Proof != "" && alike && fromPattern || likeProof && strings.Contains(page.URL, "?")
	return madeUp || copied, invented, nil
}
