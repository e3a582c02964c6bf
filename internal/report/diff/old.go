package diff

import (
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
)

// compareEarlier takes the newest record that the earlier rounds have of a URL.
func (c *comparison) compareEarlier(rec *record.Record, in *side) error {
	if in == c.old && !unanswered(rec) {
		return c.compareOld(rec, in)
	}
	page, in, err := c.lastSeen(rec.URL)
	if page == nil {
		return err
	}
	return c.compareOld(page, in)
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

// compareOld finds what became of a page, and of a dead URL that the new side does not have.
func (c *comparison) compareOld(old *record.Record, in *side) error {
	now, err := c.new.counterpart(old.URL)
	switch {
	case err != nil:
		return err
	case now == nil:
		return c.compareMissing(old, in)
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
		c.summary.countUnanswered(now.URL, end.verdict)
		return nil
	default:
		return c.compareRedirected(d, old, end.page)
	}
	return c.addWithSuggestion(d, old)
}

// compareMissing takes a URL that the new side does not have.
func (c *comparison) compareMissing(old *record.Record, in *side) error {
	end, err := in.follow(old)
	if err != nil || !isPage(old) && (end.verdict != verdict.Dead || old.Kind == record.KindRedirect) {
		return err
	}
	d := Difference{URL: c.new.onOwnHost(old.URL), Change: Fixed, Detail: "no longer linked"}
	switch findable, err := c.new.wouldHaveFound(old, in); {
	case err != nil:
		return err
	case findable && isPage(old):
		d.Change = Removed
		return c.addWithSuggestion(d, old)
	case findable:
		return c.add(d)
	case isPage(old) && in == c.old:
		c.summary.countUnanswered(d.URL, verdict.Unchecked)
	}
	return nil
}

// compareRedirected judges where an old page's URL leads. End is nil if that was not requested.
func (c *comparison) compareRedirected(d Difference, old, end *record.Record) (err error) {
	if !isPage(end) {
		if d.Suggest, err = c.suggest(old); err != nil {
			return err
		}
		d.Change, d.Detail = Misdirected, "the target is outside the crawl"
		if d.Suggest == "" {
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

func (c *comparison) addWithSuggestion(d Difference, old *record.Record) (err error) {
	if d.Suggest, err = c.suggest(old); err != nil {
		return err
	}
	return c.add(d)
}

// suggest returns the URL that holds an old page's content, unless that was already a similar page of its own.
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
