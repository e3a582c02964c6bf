package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result/round"
	"pipecrawl/internal/store/sortedset"
)

// Under a new theme a page keeps some of its features: its longest passages,
// its heading, a part of its title. Each feature of an old page shares its weight
// among the new pages that have it, so the theme's own text counts for nothing.
const (
	passageWeight = 1
	headingWeight = 2
	textWeight    = 4

	leastScore = 2   // for the same content
	tie        = 0.9 // of the best score, which is as good
	mostShared = 8   // a feature of more pages says nothing

	passageDigits = 8
)

var titleSeparator = regexp.MustCompile(` (\||-|–|—|·|•|»|«|::|/) `)

func passages(p *record.Record) (all []string) {
	for rest := p.Passages; len(rest) >= passageDigits; rest = rest[passageDigits:] {
		all = append(all, rest[:passageDigits])
	}
	return all
}

// features returns a page's features with their weights.
func features(p *record.Record) map[string]float64 {
	all := map[string]float64{}
	add := func(kind, text string, weight float64) {
		text = strings.ToLower(strings.Join(strings.Fields(text), " "))
		if text != "" {
			all[kind+text] = weight
		}
	}
	for _, passage := range passages(p) {
		add("p", passage, passageWeight)
	}
	for _, heading := range append(titleSeparator.Split(p.Title, -1), p.H1) {
		add("h", heading, headingWeight)
	}
	add("m", p.MainHash, textWeight)
	add("t", p.Hash, textWeight)
	if p.Bytes > 0 {
		add("f", fmt.Sprint(p.Type, p.Bytes), textWeight)
	}
	return all
}

// identity is the same for the spellings of one page.
func identity(p *record.Record) string {
	return fmt.Sprintf("%s %d %q", cmp.Or(p.MainHash, p.Hash), p.Bytes, p.Title)
}

// A contentIndex finds the pages of the new side by their features. It is made when it is first needed.
type contentIndex struct {
	pages *round.Snapshot
	set   *sortedset.Set // feature → up to mostShared lines: an identity, a tab, its best URL
}

func (x *contentIndex) close() {
	if x.set != nil {
		x.set.Close()
	}
}

// A match is a page of the new side, and how much it has of an old one.
type match struct {
	identity, url string
	score         float64
}

// matches returns the best first.
func (x *contentIndex) matches(old *record.Record) (all []match, err error) {
	if x.set == nil {
		if x.set, err = indexFeatures(x.pages); err != nil {
			return nil, err
		}
	}
	finder := x.set.Finder()
	for feature, weight := range features(old) {
		lines, _, err := finder.Get([]byte(feature))
		if err != nil {
			return nil, err
		}
		share := weight / float64(bytes.Count(lines, []byte("\n")))
		for line := range strings.Lines(string(lines)) {
			id, url, _ := strings.Cut(line[:len(line)-1], "\t")
			if i := slices.IndexFunc(all, func(m match) bool { return m.identity == id }); i >= 0 {
				all[i].score += share
			} else {
				all = append(all, match{id, url, share})
			}
		}
	}
	slices.SortFunc(all, func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.url, b.url)) })
	return all, nil
}

// same reports whether a page of the new side holds an old page's content, and no other holds more of it.
func (x *contentIndex) same(old, page *record.Record) (bool, error) {
	if identity(old) == identity(page) {
		return true, nil
	}
	all, err := x.matches(old)
	i := slices.IndexFunc(all, func(m match) bool { return m.identity == identity(page) })
	return i >= 0 && all[i].score >= max(leastScore, tie*all[0].score), err
}

// holder returns the one page that holds an old page's content, or nil. With
// no redirect to speak for it, a heading is not enough where there is text to compare.
func (x *contentIndex) holder(old *record.Record) (*record.Record, error) {
	all, err := x.matches(old)
	if len(all) == 0 || all[0].score < leastScore || len(all) > 1 && all[1].score >= tie*all[0].score {
		return nil, err
	}
	page, err := x.pages.Page(all[0].url)
	if err != nil {
		return nil, err
	}
	had, has := passages(old), passages(page)
	lost := len(slices.DeleteFunc(slices.Clone(had), func(p string) bool { return slices.Contains(has, p) }))
	if 3*lost > 2*len(had) && old.MainHash != page.MainHash {
		return nil, nil
	}
	return page, nil
}

func indexFeatures(pages *round.Snapshot) (*sortedset.Set, error) {
	sorter := sortedset.NewSorter(sortMemory, "")
	defer func() { _ = sorter.Close() }() // only scratch space
	err := pages.Each(nil, func(p *record.Record) error {
		if !isPage(p) {
			return nil
		}
		// Of the spellings of a page, an indexable one sorts first, then a short one.
		value := fmt.Appendf(nil, "%s\t%t%08d\t%s", identity(p), !verdict.Indexable(p), len(p.URL), p.URL)
		for feature := range features(p) {
			if err := sorter.Add([]byte(feature), value); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return sortedset.Temporary(func(batch *sortedset.Batch) error { return storeRare(sorter, batch) })
}

// storeRare commits those features that few pages have.
func storeRare(sorted *sortedset.Sorter, batch *sortedset.Batch) error {
	var feature, last string
	var lines []string
	flush := func() error {
		if len(lines) == 0 || len(lines) > mostShared {
			return nil
		}
		return batch.Add([]byte(feature), []byte(strings.Join(lines, "")))
	}
	err := sorted.Each(func(key, value []byte) (err error) {
		if string(key) != feature {
			err = flush()
			feature, last, lines = string(key), "", lines[:0]
		}
		if parts := strings.SplitN(string(value), "\t", 3); parts[0] != last && len(lines) <= mostShared {
			last, lines = parts[0], append(lines, parts[0]+"\t"+parts[2]+"\n")
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := flush(); err != nil {
		return err
	}
	return batch.Commit(nil)
}
