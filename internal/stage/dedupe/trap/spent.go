package trap

import (
	"bytes"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/sortedset"
)

// spent tells which pages the patterns that are held now have spent their budgets on.
type spent struct {
	table *table
	held  map[*pattern]bool
	set   *sortedset.Set
	texts *sortedset.Finder
}

// OpenSpent reads a set as of its last commit, and waits for no lock. One that is missing holds nothing.
func OpenSpent(setDir string) (result.Spent, error) {
	set, err := sortedset.Open(setDir, "")
	if err != nil {
		return nil, err
	}
	t, err := loadTable(set.Note)
	if err != nil {
		set.Close()
		return nil, err
	}
	sp := &spent{table: t, held: map[*pattern]bool{}, set: set, texts: set.Finder()}
	for _, s := range t.Shapes {
		if s.Waiting > 0 {
			sp.held[t.patternOf(s)] = true
		}
	}
	return sp, nil
}

// Close releases the set.
func (sp *spent) Close() { sp.set.Close() }

// On returns the name of the held pattern that spent its budget on a page, or "".
func (sp *spent) On(page *record.Record) (string, error) {
	if len(sp.held) == 0 || page.From == "" || page.Kind == record.KindSitemap {
		return "", nil
	}
	s, from := sp.table.shapeOf(page.URL), sp.table.shapeOf(page.From)
	p, hasQuery := sp.table.patternOf(s), strings.Contains(page.URL, "?")
	fromHeld := sp.held[sp.table.patternOf(from)]
	switch {
	case !sp.held[p]:
	case s.repeating() && (hasQuery || s.dated() && fromHeld):
		return p.Name, nil
	case p.Reason != repeatReason && fromHeld && (s.Waiting > 0 || hasQuery):
		return p.Name, nil
	case s.repeating() && hasText(page) && (from.repeating() || mayBeEndless(s, from, page.URL, page.From)):
		first, found, err := sp.texts.Get(coreKey(nil, page))
		if !found || bytes.Equal(first, signature(page.URL)) {
			return "", err
		}
		return p.Name, nil
	}
	return "", nil
}
