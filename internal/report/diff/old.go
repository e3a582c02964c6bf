package diff

import (
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result"
)

// compareEarlier takes the newest record that the earlier rounds have of a URL.
func (c *comparison) compareEarlier(rec *result.Entry, in *side) error {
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
func (c *comparison) lastSeen(url string) (*result.Entry, *side, error) {
	var lacking []*side
	for _, s := range c.history {
		rec, err := s.Entry(url)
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
func (c *comparison) compareOld(old *result.Entry, in *side) error {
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
	case now.Refresh != "" && now.Hash == old.Hash && !record.Comparable("refresh", &old.Record, &now.Record):
		return nil // it was a stub then too, which that version did not know
	case now.LeftOut == result.SoftNotFound && now.Title == old.Title && old.FactsVersion < now.FactsVersion:
		return nil // the same of a soft 404
	case now.Error == record.ErrorRobots && in == c.old:
		c.summary.add(Forbidden, &Difference{URL: now.URL})
		return nil
	}
	end, target, err := c.new.Landing(now)
	if err != nil {
		return err
	}
	d := Difference{URL: now.URL, To: end.URL()}
	switch {
	case end.Verdict == verdict.Dead:
		d.Change, d.Status, d.Error = Removed, end.Status, end.Error
	case end.URL() == "" || end.Verdict == verdict.Refused:
		c.summary.countUnanswered(now.URL, end.Verdict)
		return nil
	default:
		return c.compareRedirected(d, old, target)
	}
	return c.addWithSuggestion(d, old)
}

// compareMissing takes a URL that the new side does not have.
func (c *comparison) compareMissing(old *result.Entry, in *side) error {
	end, _, err := in.Landing(old)
	if err != nil || !isPage(old) && (end.Verdict != verdict.Dead || old.Kind == record.KindRedirect) {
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
func (c *comparison) compareRedirected(d Difference, old, end *result.Entry) (err error) {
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
	if !same.Recognisable(&old.Record) || !old.HTML() && !same.Recognisable(&end.Record) {
		c.summary.Unrecognisable++
		return nil
	}
	holds, err := c.content.Holds(&end.Record, &old.Record)
	if err != nil {
		return err
	} else if !holds {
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

func (c *comparison) addWithSuggestion(d Difference, old *result.Entry) (err error) {
	if d.Suggest, err = c.suggest(old); err != nil {
		return err
	}
	return c.add(d)
}

// suggest returns the URL that holds an old page's content, unless that was already a similar page of its own.
func (c *comparison) suggest(old *result.Entry) (string, error) {
	holder, err := c.content.Holder(&old.Record)
	if holder == nil {
		return "", err
	}
	before, err := c.old.counterpart(holder.URL)
	if isPage(before) && before.URL != old.URL && same.Identical(&before.Record, holder) && !same.Identical(holder, &old.Record) {
		return "", err
	}
	return holder.URL, err
}
