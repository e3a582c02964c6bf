package trap

import (
	"cmp"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/sortedset"
)

// A HeldPattern is a pattern that has URLs waiting.
type HeldPattern struct {
	Pattern string
	Reason  string
	Count   int
	Example string
}

// Held returns the patterns that a set holds now, the largest first. It reads
// only the manifest, and waits for no lock.
func Held(setDir string) ([]HeldPattern, error) {
	note, err := sortedset.ReadNote(setDir)
	if err != nil {
		return nil, err
	}
	t, err := loadTable(note)
	if err != nil {
		return nil, err
	}
	var held []HeldPattern
	for _, s := range t.Shapes {
		if s.Waiting == 0 {
			continue
		}
		p := t.patternOf(s)
		if i := slices.IndexFunc(held, func(h HeldPattern) bool { return h.Pattern == p.Name }); i >= 0 {
			held[i].Count += s.Waiting
		} else {
			held = append(held, HeldPattern{p.Name, p.reason(), s.Waiting, s.Example})
		}
	}
	slices.SortFunc(held, func(a, b HeldPattern) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Pattern, b.Pattern)) })
	return held, nil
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
