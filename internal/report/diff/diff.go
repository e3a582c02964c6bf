// Package diff owns the differences between two rounds, or two crawls.
//
// A difference needs evidence from both sides. A URL that one side has no
// answer for counts only if that side would have found a link to it.
package diff

import (
	"encoding/json"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result/round"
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
	history  []*side // old, and the rounds before it
	content  contentIndex
	found    *sortedset.Sorter
	summary  *Summary
}

// Compare calls visit for each difference from the first of the earlier rounds,
// in order of URL. The others are used for the URLs where it got no answer.
func Compare(new *round.Snapshot, earlier round.Snapshots, visit func(*Difference) error) (*Summary, error) {
	c := &comparison{new: newSide(new, earlier[0]), content: contentIndex{pages: new}, summary: newSummary(earlier[0], new)}
	for _, s := range earlier {
		c.history = append(c.history, newSide(s, new))
	}
	c.old = c.history[0]
	c.found = sortedset.NewSorter(sortMemory, "")
	defer func() { _ = c.found.Close() }() // only scratch space
	defer c.content.close()
	for i, s := range earlier {
		if err := s.Each(earlier[:i], func(rec *record.Record) error { return c.compareEarlier(rec, c.history[i]) }); err != nil {
			return nil, err
		}
	}
	if err := new.Each(nil, c.compareNew); err != nil {
		return nil, err
	}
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
		c.summary.count(&d)
		return visit(&d)
	})
}

func (c *comparison) add(d Difference) error {
	line, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return c.found.Add([]byte(d.URL), append([]byte{isDifference}, line...))
}

// isPage reports whether a URL of the site answers with content of its own.
func isPage(rec *record.Record) bool { return rec != nil && verdict.Listed(rec) && leadsTo(rec) == "" }

// unanswered reports whether a record leaves open what is at its URL.
func unanswered(rec *record.Record) bool {
	judged := round.Verdict(rec)
	return judged == verdict.Refused || judged == verdict.Unchecked
}
