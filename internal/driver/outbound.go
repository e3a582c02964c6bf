package driver

import (
	"io"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/journal"
)

// WriteOutbound writes the links that --check-external requests.
func (c *Crawl) WriteOutbound(out io.Writer) error {
	w := record.NewWriter(out)
	err := c.links(func(link *record.Record) error {
		if link.External && link.Skip == "" || link.Skip == record.SkipOtherHost {
			return w.Write(link)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.Flush()
}

func (c *Crawl) links(visit func(*record.Record) error) error {
	crawl, err := crawldir.Read(string(c.dir))
	if err != nil {
		return err
	}
	return crawl.Records(crawldir.Links, visit)
}

// hostTime is what an outbound host gets in each pass, besides a second for each URL that it answers.
const hostTime = time.Minute

func (c *Crawl) commitListOutbound() error {
	c.at.Outbound = crawldir.OutboundPending
	if err := durable.Remove(c.dir.Path(crawldir.Outbound, crawldir.Deferred)); err != nil {
		return err
	}
	return c.keepOutput(c.dir.Path(crawldir.Outbound, crawldir.Frontier))
}

func (c *Crawl) prepareOutbound(plan *Plan) error {
	plan.input, plan.pages = c.dir.Path(crawldir.Outbound, crawldir.Frontier), c.dir.Path(crawldir.Outbound, crawldir.Pages)
	plan.add(toFetch, "host-time", hostTime)
	if c.at.Outbound != crawldir.OutboundAgain {
		plan.add(toFetch, "defer", c.dir.Path(crawldir.Outbound, crawldir.Deferred))
	}
	if c.at.Reuse == crawldir.ReuseGood {
		c.offerLastRound(plan, toFetch)
	}
	if good := c.goodPage(); good != "" && !c.options.Offline() {
		plan.add(toFetch, "known-good", good)
	}
	return repairChains(plan.pages)
}

// goodPage returns a page of level 0 that has answered, by which fetch can tell that the network works.
func (c *Crawl) goodPage() (url string) {
	_ = c.startPages(func(page *record.Record) { // else there is none
		if url == "" || page.URL < url {
			url = page.URL
		}
	})
	return url
}

func (c *Crawl) commitOutbound() error {
	if c.at.Outbound != crawldir.OutboundAgain && crawldir.Stored(c.dir.Path(crawldir.Outbound, crawldir.Deferred)) != "" {
		c.at.Outbound = crawldir.OutboundAgain
	} else {
		c.at.Outbound = crawldir.OutboundChecked
	}
	return durable.Sync(c.dir.Path(crawldir.Outbound, crawldir.Pages))
}

// repairChains cuts the outbound check's records back to the end of the last
// whole chain of redirects: a first hop alone would pass for a checked URL.
func repairChains(path string) error {
	hops, whole := 0, 0
	_, err := journal.Walk(path, "", func(hop *record.Record) error {
		hops++
		if !hop.Redirect() || hop.Error != "" {
			whole = hops
		}
		return nil
	})
	if err != nil {
		return err
	}
	var size int64
	err = eachLine(path, 0, func(line []byte) {
		whole--
		if whole >= 0 {
			size += int64(len(line)) + 1
		}
	})
	if err != nil {
		return err
	}
	return journal.Cut(path, size)
}
