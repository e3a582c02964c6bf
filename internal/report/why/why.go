// Package why owns the explanation of one URL: how a crawl reached it, and what
// became of it.
package why

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/result"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/crawldir"
)

// An Explanation is the lines that explain a URL.
type Explanation struct {
	strings.Builder
	Known bool // the crawl has found the URL
}

func (e *Explanation) add(format string, args ...any) {
	e.WriteString(cli.Printable(fmt.Sprintf(format, args...)) + "\n")
}

// Explain explains a URL as a person typed it: whole, without its scheme, or as a path on the crawl's site.
func Explain(ctx context.Context, c *report.Crawl, db *crawldb.DB, typed string) (*Explanation, error) {
	urls, err := c.Candidates(typed)
	if err != nil {
		return nil, cli.Usagef("%v; name the URL first, and then the crawl directory", err)
	}
	for _, url := range urls {
		chain, err := db.Chain(ctx, url)
		if err != nil {
			return nil, err
		}
		if len(chain) > 0 {
			return explainChain(ctx, c, db, chain)
		}
	}
	return explainUnlinked(c, urls[0])
}

func explainChain(ctx context.Context, c *report.Crawl, db *crawldb.DB, chain []crawldb.Stop) (*Explanation, error) {
	e := &Explanation{Known: true}
	first, last := chain[0], chain[len(chain)-1]
	if first.IsSeed {
		e.add("%s  (start)", first.URL)
	} else if first.Sitemap != "" {
		e.add("%s", first.Sitemap)
		e.add("  → %s  (listed in that sitemap; no followed link leads here from the start)", first.URL)
	} else {
		e.add("%s", first.URL)
	}
	for _, stop := range chain[1:] {
		e.add("  → %s%s", stop.URL, describeLink(stop))
	}
	if last.Fetched {
		e.add("%s", describeAnswer(last))
	} else {
		reason, err := whyNotFetched(ctx, c, db, last)
		if err != nil {
			return nil, err
		}
		e.add("not fetched: %s", reason)
	}
	if last.Verdict != "" && !last.Fetched && last.Error != record.ErrorInvalid {
		e.add("checked: %s", strings.TrimPrefix(describeAnswer(last), "not fetched: "))
	}
	if last.LeftOut != "" {
		e.add("left out of the sitemap: %s", strings.TrimSuffix(last.LeftOut+"; see "+last.Instead, "; see "))
	}
	if last.LeftOut == result.InHeld {
		patterns, err := trap.ReadPatterns(c.Path(crawldir.Seen))
		if err != nil {
			return nil, err
		}
		if p, found := patterns.Of(last.URL); found {
			e.add("it is like the other pages of %s (%s)", p.Pattern, p.Reason)
		}
	}
	if last.Inlinks > 1 {
		e.add("%s to it", report.Count(last.Inlinks, "page(s) link(s|)"))
	}
	return e, nil
}

func describeLink(stop crawldb.Stop) (words string) {
	if stop.Anchor != "" {
		words = `  "` + stop.Anchor + `"`
	}
	if stop.Kind != record.KindA && stop.Kind != "" {
		words += "  (" + stop.Kind + ")"
	}
	return words
}

func describeAnswer(stop crawldb.Stop) string {
	words := verdict.Answer(stop.Status, stop.Error)
	if stop.Detail != "" {
		words += " (" + stop.Detail + ")"
	}
	switch {
	case stop.Status == 0:
		return "not fetched: " + words
	case stop.FinalError == record.ErrorRedirectLoop:
		words += ", into a redirect loop"
	case stop.FinalStatus != 0 || stop.FinalError != "":
		words += fmt.Sprintf(", and ends at %s: %s", stop.FinalURL, verdict.Answer(stop.FinalStatus, stop.FinalError))
	case stop.FinalURL != "":
		words += fmt.Sprintf(", and leads to %s, which was not requested", stop.FinalURL)
	}
	return "answered " + words
}

func whyNotFetched(ctx context.Context, c *report.Crawl, db *crawldb.DB, stop crawldb.Stop) (string, error) {
	if stop.Outbound {
		return "it is external, on another domain", nil
	}
	if followed, err := db.Followed(ctx, stop.URL); err != nil {
		return "", err
	} else if !followed && stop.Skip != "" {
		return fmt.Sprintf("skipped as %s (%s)", stop.Skip, verdict.Skipped(stop.Skip)), nil
	}
	reason, err := whyWaiting(c, stop.URL)
	if reason == "" {
		reason = whyPending(c)
	}
	return reason, err
}

// whyWaiting says why a URL that is held, or is in a frontier, has no record.
func whyWaiting(c *report.Crawl, url string) (reason string, err error) {
	err = c.EachRecord(crawldir.Frontier, func(_ int, r *record.Record) error {
		if r.URL == url {
			reason = whyPending(c)
		}
		return nil
	})
	if reason != "" || err != nil || c.Levels == 0 {
		return reason, err
	}
	err = trap.EachHeld(c.Path(crawldir.Seen), func(r *record.Record) error {
		if r.URL == url {
			reason = fmt.Sprintf("held as a possible trap, like %s (%s); a higher --pattern-budget releases it", r.Pattern, r.Reason)
		}
		return nil
	})
	return reason, err
}

func whyPending(c *report.Crawl) string {
	if c.State() == crawldir.MaxPages {
		return "the crawl stopped at --max-pages " + strconv.Itoa(c.Settings.MaxPages)
	}
	return "it is pending; go on with: " + cli.Advice("crawl", "-d", c.Path())
}

func explainUnlinked(c *report.Crawl, url string) (*Explanation, error) {
	reason, err := whyWaiting(c, url)
	e := &Explanation{Known: reason != ""}
	e.add("%s", url)
	switch {
	case e.Known:
		e.add("not fetched: %s", reason)
	case c.Exhaustive():
		e.add("not fetched: never found; no page of the crawl links to it, and no sitemap that was read lists it")
	default:
		e.add("not fetched: not found so far; no fetched page links to it, but the crawl has not followed every link")
	}
	return e, err
}
