package driver

import (
	"errors"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// The steps that are never saved as a position. The script begins as if it had finished one called "start".
const (
	stepSummary = "summary"
	stepPublish = "publish"
	stepEnd     = "end"
)

func (c *Crawl) markDone() error {
	scratch := c.dir.Remove(crawldir.Next, crawldir.NextHeld, crawldir.NextInput, crawldir.SitemapWork, crawldir.LastRound)
	if err := errors.Join(scratch, c.dir.Prune(c.roundsKept())); err != nil {
		return err
	}
	text := c.at.Outcome + "\n" + c.at.Finished.Format(time.RFC3339) + "\n"
	return durable.WriteFile(c.dir.Path(crawldir.Done), []byte(text), 0o666)
}

// afterDone names what each run does with a finished crawl. Publishing is not
// a saved step: doing it again changes nothing, and a refusal stands until its cause is fixed.
func (c *Crawl) afterDone(finished string) (string, error) {
	if finished == stepSummary && c.Run.Idle {
		c.say("this crawl finished on %s, so nothing was requested; to crawl anew: crawl --again -d %s",
			c.at.Finished.Local().Format("2006-01-02 at 15:04 MST"), cli.ShellWord(string(c.dir)))
	}
	silent := c.Run.Quiet || c.Run.Step && c.Run.Idle
	switch {
	case finished != stepSummary && finished != stepPublish && !silent:
		return stepSummary, nil
	case finished == stepPublish || !c.publishes():
		return stepEnd, nil
	case !c.mayPublish():
		return "", errors.New("not published: --max-pages stopped the crawl, so its sitemap lacks pages; raise --max-pages, or use --force")
	}
	return stepPublish, nil
}

func (c *Crawl) publishes() bool { return c.options.Value("publish") != "" }

func (c *Crawl) mayPublish() bool { return c.at.Outcome != crawldir.MaxPages || c.Run.Force }
