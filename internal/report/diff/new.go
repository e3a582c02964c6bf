package diff

import (
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/result"
)

// compareNew finds what is new about a URL that was no page.
func (c *comparison) compareNew(now *result.Entry) error {
	old, err := c.old.counterpart(now.URL)
	if err != nil || isPage(old) {
		return err
	}
	if old == nil || unanswered(old) {
		if page, _, err := c.lastSeen(now.URL); page != nil || err != nil {
			return err
		}
	}
	is, _, err := c.new.Landing(now)
	if err != nil {
		return err
	}
	was, err := c.oldVerdict(now, old)
	if err != nil || was == verdict.Unchecked {
		return err
	}
	if isPage(now) && (old == nil || !old.OK() || old.LeadsTo() != "" || old.LeftOut == result.SoftNotFound) {
		if err := c.add(Difference{URL: now.URL, Change: Added}); err != nil {
			return err
		}
	}
	switch {
	case now.Kind == record.KindRedirect: // it is reported under the URL that redirects to it
	case is.Verdict == verdict.Dead && was != verdict.Dead:
		return c.add(Difference{URL: now.URL, Change: Broken, To: is.URL(), Status: is.Status, Error: is.Error})
	case is.Verdict == verdict.OK && was == verdict.Dead:
		return c.add(Difference{URL: now.URL, Change: Fixed, To: is.URL()})
	}
	return nil
}

// oldVerdict returns the old side's verdict on a URL of the new one, or "" if nothing linked to it.
func (c *comparison) oldVerdict(now, old *result.Entry) (string, error) {
	if old != nil {
		end, _, err := c.old.Landing(old)
		if end.Verdict == verdict.Unchecked && end.URL() != "" {
			return verdict.Redirect, err
		}
		return end.Verdict, err
	}
	if findable, err := c.old.wouldHaveFound(now, c.new); !findable {
		return verdict.Unchecked, err
	}
	return "", nil
}
