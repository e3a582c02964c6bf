package diff

import (
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
)

// compareNew finds what is new about a URL that was no page.
func (c *comparison) compareNew(now *record.Record) error {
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
	was, err := c.oldVerdict(now, old)
	if err != nil || was == verdict.Unchecked {
		return err
	}
	if isPage(now) && (old == nil || !old.OK() || leadsTo(old) != "") {
		if err := c.add(Difference{URL: now.URL, Change: Added}); err != nil {
			return err
		}
	}
	switch {
	case now.Kind == record.KindRedirect: // it is reported under the URL that redirects to it
	case is.verdict == verdict.Dead && was != verdict.Dead:
		return c.add(Difference{URL: now.URL, Change: Broken, To: is.url, Status: is.status, Error: is.fault})
	case is.verdict == verdict.OK && was == verdict.Dead:
		return c.add(Difference{URL: now.URL, Change: Fixed, To: is.url})
	}
	return nil
}

// oldVerdict returns the old side's verdict on a URL of the new one, or "" if nothing linked to it.
func (c *comparison) oldVerdict(now, old *record.Record) (string, error) {
	if old != nil {
		end, err := c.old.follow(old)
		if end.verdict == verdict.Unchecked && end.url != "" {
			return verdict.Redirect, err
		}
		return end.verdict, err
	}
	if findable, err := c.old.wouldHaveFound(now, c.new); !findable {
		return verdict.Unchecked, err
	}
	return "", nil
}
