// Package diff owns the differences between two rounds, or two crawls.
//
// A difference needs evidence from both sides. A URL that one side has no
// answer for counts only if that side would have come across a link to it.
package diff

import (
	"encoding/json"

	"pipecrawl/internal/record"
	"pipecrawl/internal/round"
	"pipecrawl/internal/sortedset"
	"pipecrawl/internal/verdict"
)

// The values of Change.
const (
	Removed     = "removed"
	Misdirected = "misdirected"
	Broken      = "broken"
	Added       = "added"
	Changed     = "changed"
	Moved       = "moved"
	Fixed       = "fixed"
)

// Changes lists them, the worst first.
var Changes = []string{Removed, Misdirected, Broken, Added, Changed, Moved, Fixed}

// A Difference is one thing that happened to a URL.
type Difference struct {
	URL     string         `json:"url"`
	Change  string         `json:"change"`
	To      string         `json:"to,omitempty"` // where its redirects end
	Status  int            `json:"status,omitempty"`
	Error   string         `json:"error,omitempty"`
	Detail  string         `json:"detail,omitempty"`
	Old     map[string]any `json:"old,omitempty"`
	New     map[string]any `json:"new,omitempty"`
	Suggest string         `json:"suggest,omitempty"` // the URL that holds the old content now
}

// TurnedNoIndex reports whether the page was open to search engines, and no longer is.
func (d *Difference) TurnedNoIndex() bool { return d.New["noindex"] == true }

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
// in order of URL. The others stand in for it where it got no answer.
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
		if err := s.Each(earlier[:i], func(rec *record.Record) error { return c.fromEarlier(rec, c.history[i]) }); err != nil {
			return nil, err
		}
	}
	if err := new.Each(nil, c.fromNew); err != nil {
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

// fromEarlier takes the newest record that the earlier rounds have of a URL.
func (c *comparison) fromEarlier(rec *record.Record, in *side) error {
	if in == c.old && !unanswered(rec) {
		return c.fromOld(rec, in)
	}
	page, in, err := c.lastSeen(rec.URL)
	if page == nil {
		return err
	}
	return c.fromOld(page, in)
}

func unanswered(rec *record.Record) bool {
	judged := round.Verdict(rec)
	return judged == verdict.Refused || judged == verdict.Unchecked
}

// lastSeen returns the page that an earlier round had at a URL, and that round,
// unless a round since then has shown it to be gone.
func (c *comparison) lastSeen(url string) (*record.Record, *side, error) {
	var lacking []*side
	for _, s := range c.history {
		rec, err := s.Page(url)
		switch {
		case err != nil:
			return nil, nil, err
		case rec == nil:
			lacking = append(lacking, s)
		case isPage(rec):
			for _, later := range lacking {
				if gone, err := later.wouldHaveFound(rec, s); gone || err != nil {
					return nil, nil, err
				}
			}
			return rec, s, nil
		case !unanswered(rec):
			return nil, nil, nil
		}
	}
	return nil, nil, nil
}

// fromOld finds what became of a page, and of a dead URL that the new side does not have.
func (c *comparison) fromOld(old *record.Record, in *side) error {
	now, err := c.new.counterpart(old.URL)
	switch {
	case err != nil:
		return err
	case now == nil:
		return c.unlinked(old, in)
	case !isPage(old):
		return nil
	case isPage(now):
		return c.compareFacts(old, now, facts)
	case now.Error == record.ErrorRobots && in == c.old:
		c.summary.add(Forbidden, &Difference{URL: now.URL})
		return nil
	}
	end, err := c.new.follow(now)
	if err != nil {
		return err
	}
	d := Difference{URL: now.URL, To: end.url}
	switch {
	case end.verdict == verdict.Dead:
		d.Change, d.Status, d.Error = Removed, end.status, end.fault
	case end.url == "" || end.verdict == verdict.Refused:
		c.summary.unanswered(now.URL, end.verdict)
		return nil
	default:
		return c.redirected(d, old, end.page)
	}
	return c.addWithSuggestion(d, old)
}

func (c *comparison) unlinked(old *record.Record, in *side) error {
	end, err := in.follow(old)
	if err != nil || !isPage(old) && (end.verdict != verdict.Dead || old.Kind == record.KindRedirect) {
		return err
	}
	d := Difference{URL: c.new.own(old.URL), Change: Fixed, Detail: "no longer linked"}
	switch looked, err := c.new.wouldHaveFound(old, in); {
	case err != nil:
		return err
	case looked && isPage(old):
		d.Change = Removed
		return c.addWithSuggestion(d, old)
	case looked:
		return c.add(d)
	case isPage(old) && in == c.old:
		c.summary.unanswered(d.URL, verdict.Unchecked)
	}
	return nil
}

func (c *comparison) addWithSuggestion(d Difference, old *record.Record) (err error) {
	if d.Suggest, err = c.suggest(old); err != nil {
		return err
	}
	return c.add(d)
}

// suggest returns the URL that holds an old page's content, unless that was a like page beside it all along.
func (c *comparison) suggest(old *record.Record) (string, error) {
	holder, err := c.content.holder(old)
	if holder == nil {
		return "", err
	}
	before, err := c.old.counterpart(holder.URL)
	if isPage(before) && before.URL != old.URL && identity(before) == identity(holder) && identity(holder) != identity(old) {
		return "", err
	}
	return holder.URL, err
}

// redirected judges where an old page's URL leads. End is nil if that was not requested.
func (c *comparison) redirected(d Difference, old, end *record.Record) (err error) {
	if !isPage(end) {
		if d.Suggest, err = c.suggest(old); err != nil {
			return err
		}
		if d.Change, d.Detail = Misdirected, "the target is outside the crawl"; d.Suggest == "" {
			d.Change = Moved
			c.summary.Unverified++
		}
		return c.add(d)
	}
	same, err := c.content.same(old, end)
	if err != nil {
		return err
	} else if !same {
		d.Change = Misdirected
		return c.addWithSuggestion(d, old)
	}
	if err := c.found.Add([]byte(end.URL), []byte{isMoveTarget}); err != nil {
		return err
	}
	d.Change = Moved
	if err := c.add(d); err != nil {
		return err
	}
	return c.compareFacts(old, end, facts[:1]) // a new theme changes the others
}

// fromNew finds what is new about a URL that was no page.
func (c *comparison) fromNew(now *record.Record) error {
	old, err := c.old.counterpart(now.URL)
	if err != nil || isPage(old) {
		return err
	}
	if old == nil || unanswered(old) {
		if page, _, err := c.lastSeen(now.URL); page != nil || err != nil {
			return err
		}
	}
	is, err := c.new.follow(now)
	if err != nil {
		return err
	}
	was, err := c.before(now, old)
	if err != nil || was == verdict.Unchecked {
		return err
	}
	if isPage(now) && (old == nil || !old.OK() || leadsTo(old) != "") {
		if err := c.add(Difference{URL: now.URL, Change: Added}); err != nil {
			return err
		}
	}
	switch {
	case now.Kind == record.KindRedirect: // the URL that is linked stands for it
	case is.verdict == verdict.Dead && was != verdict.Dead:
		return c.add(Difference{URL: now.URL, Change: Broken, To: is.url, Status: is.status, Error: is.fault})
	case is.verdict == verdict.OK && was == verdict.Dead:
		return c.add(Difference{URL: now.URL, Change: Fixed, To: is.url})
	}
	return nil
}

// before returns the old side's verdict on a URL of the new one, or "" if nothing linked to it.
func (c *comparison) before(now, old *record.Record) (string, error) {
	if old != nil {
		end, err := c.old.follow(old)
		if end.verdict == verdict.Unchecked && end.url != "" {
			return verdict.Redirect, err
		}
		return end.verdict, err
	}
	if looked, err := c.old.wouldHaveFound(now, c.new); !looked {
		return verdict.Unchecked, err
	}
	return "", nil
}
