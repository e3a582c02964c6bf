package report

import "pipecrawl/internal/result"

// LonePage says what HasLonePage has found.
const LonePage = "the only page is short and has no links"

// AllShells says that nothing is known of a site but the empty pages of its application.
const AllShells = "every page needs scripts that were not run"

// HasLonePage reports whether a crawl of a site has met nothing but what looks like a maintenance page or a placeholder.
func (c *Crawl) HasLonePage() (lone bool, _ error) {
	const short = 100 // words
	if !c.Ended() || c.Before+c.Size != 1 || c.Settings.List || c.Settings.Root != "" {
		return false, nil
	}
	entries, err := c.Result()
	if err != nil {
		return false, err
	}
	err = entries.Each(func(e *result.Entry) error {
		if e.Source == result.Crawled && e.OK() && e.HTML() && !e.NeedsJS {
			lone = e.Links == 0 && e.Words < short
		}
		return nil
	})
	return lone, err
}
