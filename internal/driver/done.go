package driver

import (
	"errors"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/stage/sitemap"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// The steps that are never saved as a position. The script begins as if it had finished one called "start".
const (
	stepAsk     = "ask"
	stepReadmit = "readmit"
	stepSummary = "summary"
	stepPublish = "publish"
	stepEnd     = "end"
)

// removeUnwantedOutputs removes those that this crawl will not replace, since they would pass for current.
func (c *Crawl) removeUnwantedOutputs() error {
	var err error
	for name, wanted := range map[string]bool{
		crawldir.Report:          !c.options.NoReport,
		crawldir.Database:        !c.options.NoReport,
		crawldir.OutboundURLs:    !c.options.NoReport,
		crawldir.OutboundDomains: !c.options.NoReport,
		crawldir.Traffic:         c.options.Logs != nil,
		crawldir.ListTable:       c.options.List,
		crawldir.Content:         c.options.Content,
	} {
		if !wanted {
			err = errors.Join(err, durable.Remove(c.dir.Path(name)))
		}
	}
	if err != nil || !c.options.NoReport {
		return err
	}
	noPage := func(func(string) error) error { return nil } // which removes that sitemap with its parts
	return sitemap.WriteLinkingPages(string(c.dir), sitemap.Format{}, c.say, noPage)
}

func (c *Crawl) markDone() error {
	scratch := c.dir.Remove(crawldir.Next, crawldir.NextHeld, crawldir.NextAsk, crawldir.NextInput, crawldir.SitemapWork, crawldir.LastRound)
	if err := errors.Join(scratch, c.dir.Prune(c.options.KeepRounds)); err != nil {
		return err
	}
	text := c.at.Outcome + "\n" + c.at.Finished.Format(time.RFC3339) + "\n"
	return durable.WriteFile(c.dir.Path(crawldir.Done), []byte(text), 0o666)
}

// afterDone names what each run does with a finished crawl. Publishing is not
// a saved step: doing it again changes nothing, and a refusal stands until its cause is fixed.
func (c *Crawl) afterDone(finished string) (string, error) {
	if finished == stepSummary && c.Run.Idle {
		c.say("this crawl finished on %s, so nothing was requested; to crawl anew: %s",
			c.at.Finished.Local().Format("2006-01-02 at 15:04 MST"), cli.Advice("crawl", "--again", "-d", string(c.dir)))
	}
	silent := c.Run.Quiet || c.Run.Step && c.Run.Idle
	switch {
	case finished != stepSummary && finished != stepPublish && !silent:
		return stepSummary, nil
	case finished == stepPublish || c.options.Publish == "":
		return stepEnd, nil
	case !c.mayPublish():
		return "", errors.New("not published: --max-pages stopped the crawl, so its sitemap lacks pages; raise --max-pages, or use --force")
	}
	return stepPublish, nil
}

func (c *Crawl) mayPublish() bool { return c.at.Outcome != crawldir.MaxPages || c.Run.Force }
