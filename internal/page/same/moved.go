package same

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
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

func sharedPassages(a, b *record.Record) int {
	other := passages(b)
	return len(slices.DeleteFunc(passages(a), func(p string) bool { return !slices.Contains(other, p) }))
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
	if Size(p) > 0 {
		add("f", fmt.Sprint(p.Type, Size(p)), textWeight)
	}
	return all
}

// identity is the same for the spellings of one page.
func identity(p *record.Record) string {
	return fmt.Sprintf("%s %d %q", cmp.Or(p.MainHash, p.Hash), Size(p), p.Title)
}

// Identical reports whether two pages or files are known to have the same title and main text, or size.
func Identical(a, b *record.Record) bool { return Recognisable(a) && identity(a) == identity(b) }

// Recognisable reports whether a record has anything by which its content could be found at another URL.
func Recognisable(p *record.Record) bool { return len(features(p)) > 0 }

// An Index finds the pages of a crawl by their features. It reads them when it is first asked.
type Index struct {
	// Each visits the pages, and says of each whether it is a poor choice among its copies.
	Each func(visit func(page *record.Record, poor bool) error) error
	// Page returns the one at a URL.
	Page func(url string) (*record.Record, error)

	set *sortedset.Set // feature → up to mostShared lines: an identity, a tab, its best URL
}

// Close gives back the disk space.
func (x *Index) Close() {
	if x.set != nil {
		x.set.Close()
	}
}

// A match is a page of the index, and how much it has of an old one.
type match struct {
	identity, url string
	score         float64
}

// matches returns the best first.
func (x *Index) matches(old *record.Record) (all []match, err error) {
	if x.set == nil {
		if x.set, err = x.read(); err != nil {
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

// Holds reports whether a page of the index holds an old page's content, and no other holds more of it.
func (x *Index) Holds(page, old *record.Record) (bool, error) {
	if Identical(old, page) {
		return true, nil
	}
	all, err := x.matches(old)
	i := slices.IndexFunc(all, func(m match) bool { return m.identity == identity(page) })
	return i >= 0 && all[i].score >= max(leastScore, tie*all[0].score), err
}

// Holder returns the one page that holds an old page's content, or nil. With
// no redirect to speak for it, a heading is not enough where there is text to compare.
func (x *Index) Holder(old *record.Record) (*record.Record, error) {
	all, err := x.matches(old)
	if len(all) == 0 || all[0].score < leastScore || len(all) > 1 && all[1].score >= tie*all[0].score {
		return nil, err
	}
	page, err := x.Page(all[0].url)
	if err != nil {
		return nil, err
	}
	if 3*sharedPassages(old, page) < len(passages(old)) && old.MainHash != page.MainHash {
		return nil, nil
	}
	return page, nil
}

func (x *Index) read() (*sortedset.Set, error) {
	sorter := sortedset.NewSorter(sortMemory, "")
	defer func() { _ = sorter.Close() }() // only scratch space
	err := x.Each(func(p *record.Record, poor bool) error {
		value := fmt.Appendf(nil, "%s\t%t%08d\t%s", identity(p), poor, len(p.URL), p.URL)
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
	return sortedset.Temporary(func(add sortedset.Add) error { return storeRare(sorter, add) })
}

// storeRare adds those features that few pages have.
func storeRare(sorted *sortedset.Sorter, add sortedset.Add) error {
	var feature, last string
	var lines []string
	flush := func() error {
		if len(lines) == 0 || len(lines) > mostShared {
			return nil
		}
		return add([]byte(feature), []byte(strings.Join(lines, "")))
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
	return flush()
}
