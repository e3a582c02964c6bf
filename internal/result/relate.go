package result

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/store/sortedset"
)

// The lengths that the sitemap protocol's schema allows a URL.
const (
	MinLength = 12
	MaxLength = 2048
)

// Fits reports whether the protocol allows a URL.
func Fits(url string) bool {
	n := len(weburl.Strict(url))
	return MinLength <= n && n <= MaxLength
}

// relate decides what depends on other URLs. Each gives the judged entries in order,
// and oldest is the least of their versions of the facts.
func relate(totals Totals, oldest int, earlier Rounds, each func(visit func(*Entry) error) error) maker {
	return func(add sortedset.Add) (Totals, error) {
		copies := sortedset.NewSorter(sortMemory/2, "") // what copies have in common → preference, a space, URL
		defer func() { _ = copies.Close() }()           // only scratch space
		var value []byte
		addTo := func(add sortedset.Add, e *Entry) error {
			value = e.append(value[:0])
			return add([]byte(e.URL), value)
		}
		judged, err := sortedset.Temporary(func(add sortedset.Add) error {
			return each(func(e *Entry) error { return errors.Join(addCopy(copies, e, oldest), addTo(add, e)) })
		})
		if err != nil {
			return totals, err
		}
		defer judged.Close()
		r := &relations{Lookup: &Lookup{judged.Finder()}, earlier: earlier}
		duplicates, err := r.findDuplicates(copies)
		if err != nil {
			return totals, err
		}
		defer duplicates.Close()
		r.duplicates = duplicates.Finder()
		err = eachEntry(judged.From(nil), func(e *Entry) error {
			if err := r.complete(e); err != nil {
				return err
			}
			totals.count(e)
			return addTo(add, e)
		})
		return totals, err
	}
}

func addCopy(copies *sortedset.Sorter, e *Entry, oldest int) error {
	key := same.CopyKey(&e.Record, oldest)
	if key == nil || !e.InSitemap() {
		return nil
	}
	return copies.Add(key, []byte(same.Preference(&e.Record, e.IsStart, e.InSiteSitemap)+" "+e.URL))
}

// relations look up the entries as the judge left them.
type relations struct {
	*Lookup
	earlier    Rounds
	duplicates *sortedset.Finder // URL → the copy that stands for it
}

func (r *relations) complete(e *Entry) (err error) {
	var last *Entry
	if e.End, last, err = r.follow(e, redirectsTo); err != nil {
		return err
	}
	if e.Source == Checked {
		return r.remember(e, last)
	}
	if e.Canonical != "" && e.Canonical != e.URL {
		named, err := r.Entry(e.Canonical)
		if err != nil {
			return err
		}
		e.LikeCanonical = named != nil && named.Listed() && same.Near(&e.Record, &named.Record)
	}
	if !e.InSitemap() {
		return nil
	}
	canonical, err := r.canonicalEnd(e)
	if err != nil {
		return err
	}
	preferred, isDuplicate, err := r.duplicates.Get([]byte(cmp.Or(canonical, e.URL)))
	switch {
	case canonical != "":
		e.LeftOut, e.Instead = Canonical, cmp.Or(string(preferred), canonical)
	case isDuplicate:
		e.LeftOut, e.Instead = Duplicate, string(preferred)
	case weburl.IsRoute(e.URL):
		e.LeftOut = Route
	case !Fits(e.URL):
		e.LeftOut = Length
	}
	return err
}

// findDuplicates returns a set that has, under each copy of a page but the preferred one, the URL of that.
func (r *relations) findDuplicates(copies *sortedset.Sorter) (*sortedset.Set, error) {
	duplicates := sortedset.NewSorter(sortMemory/4, "")
	defer func() { _ = duplicates.Close() }() // only scratch space
	var group []byte
	var preferred string
	var checked bool // that no canonical stands for it, which is asked only if it has a copy
	err := copies.Each(func(key, value []byte) error {
		_, url, _ := strings.Cut(string(value), " ")
		if !bytes.Equal(key, group) {
			group, preferred, checked = append(group[:0], key...), url, false
			return nil
		}
		if replaced, err := r.isReplaced(url); replaced || err != nil {
			return err
		}
		if !checked {
			checked = true
			if replaced, err := r.isReplaced(preferred); replaced || err != nil {
				preferred = url
				return err
			}
		}
		return duplicates.Add([]byte(url), []byte(preferred))
	})
	if err != nil {
		return nil, err
	}
	return sortedset.Temporary(duplicates.Each)
}

// isReplaced reports whether a canonical stands for a page.
func (r *relations) isReplaced(url string) (bool, error) {
	page, err := r.Entry(url)
	if err != nil {
		return false, err
	}
	instead, err := r.canonicalEnd(page)
	return instead != "", err
}

func (t *Totals) count(e *Entry) {
	if t.Start == "" && e.From == "" && e.Status != 0 {
		t.Start = e.URL // a crawl of seeds alone
	}
	t.Assets = t.Assets || e.Kind == record.KindAsset
	switch {
	case e.Source != Crawled:
	case e.Listed():
		t.Pages++
		if e.HTML() {
			t.HTML++
		}
	case e.OwnVerdict() == verdict.Dead:
		t.Dead++
	}
}

// Combine returns the temporary result of several, in which one's canonicals and copies may lead to another's pages.
func Combine(all Rounds) (*Result, error) {
	var cursors []sortedset.Cursor
	for _, r := range all {
		cursors = append(cursors, r.set.From(nil))
	}
	return temporary("", relate(Totals{}, record.FactsVersion, nil, func(visit func(*Entry) error) error {
		return eachEntry(sortedset.Distinct(sortedset.Merge(cursors...)), func(e *Entry) error {
			if e.LeftOut == Route || e.LeftOut == Canonical || e.LeftOut == Duplicate {
				e.LeftOut, e.Instead = "", ""
			}
			return visit(e)
		})
	}))
}
