// Package diff owns the differences between two rounds, or two crawls.
//
// A difference needs evidence from both sides. A URL that one side has no
// answer for counts only if that side would have found a link to it.
package diff

import (
	"encoding/json"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/sortedset"
)

const sortMemory = 8 << 20

// What the sort holds under a URL, in this order.
const (
	isMoveTarget byte = iota // an old page has moved here, so this one is not added
	isDifference
)

// A comparison is one call of Compare.
type comparison struct {
	old, new *side
	history  []*side     // old, and the rounds before it
	content  *same.Index // of the new side
	found    *sortedset.Sorter
	summary  *Summary

	oldTexts, newTexts *texts
}

// Compare calls visit for each difference from the first of the earlier rounds,
// in order of URL. The others are used for the URLs where it got no answer.
func Compare(new *result.Result, earlier result.Rounds, visit func(*Difference) error) (*Summary, error) {
	c := &comparison{new: newSide(new, earlier[0]), content: indexOf(new), summary: newSummary(earlier[0], new)}
	for _, s := range earlier {
		c.history = append(c.history, newSide(s, new))
	}
	c.old = c.history[0]
	c.found = sortedset.NewSorter(sortMemory, "")
	defer func() { _ = c.found.Close() }() // only scratch space
	defer c.content.Close()
	for i, s := range earlier {
		if err := s.EachWithout(earlier[:i], func(e *result.Entry) error { return c.compareEarlier(e, c.history[i]) }); err != nil {
			return nil, err
		}
	}
	if err := new.Each(c.compareNew); err != nil {
		return nil, err
	}
	c.oldTexts, c.newTexts = openTexts(c.old.Round), openTexts(new.Round)
	defer c.oldTexts.close()
	defer c.newTexts.close()
	var moveTarget string
	return c.summary, c.found.Each(func(url, value []byte) error {
		if value[0] == isMoveTarget {
			moveTarget = string(url)
			return nil
		}
		var d Difference
		if err := json.Unmarshal(value[1:], &d); err != nil || d.Change == Added && d.URL == moveTarget {
			return err
		}
		if err := c.addText(&d); err != nil {
			return err
		}
		c.summary.count(&d)
		return visit(&d)
	})
}

func indexOf(r *result.Result) *same.Index {
	each := func(visit func(*record.Record, bool) error) error {
		return r.Each(func(e *result.Entry) error {
			if !isPage(e) {
				return nil
			}
			return visit(&e.Record, !e.InSitemap())
		})
	}
	page := func(url string) (*record.Record, error) {
		e, err := r.Entry(url)
		if e == nil {
			return nil, err
		}
		return &e.Record, nil
	}
	return &same.Index{Each: each, Page: page}
}

func (c *comparison) add(d Difference) error {
	line, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return c.found.Add([]byte(d.URL), append([]byte{isDifference}, line...))
}

// isPage reports whether a URL of the site answers with content of its own.
func isPage(rec *result.Entry) bool {
	return rec != nil && rec.Listed() && rec.LeadsTo() == "" && rec.LeftOut != result.SoftNotFound
}

// unanswered reports whether a record leaves open what is at its URL.
func unanswered(rec *result.Entry) bool {
	judged := rec.OwnVerdict()
	return judged == verdict.Refused || judged == verdict.Unchecked
}
