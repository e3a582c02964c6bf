package driver

import (
	"errors"
	"io"

	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/journal"
	"pipecrawl/internal/record"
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

// repairChains cuts the outbound check's records back to the end of the last
// whole chain of redirects: a first hop alone would pass for a checked URL.
func repairChains(path string) error {
	hops, whole := 0, 0
	extent, err := journal.Walk(path, "", func(hop *record.Record) error {
		if hops++; !hop.Redirect() || hop.Error != "" {
			whole = hops
		}
		return nil
	})
	if err == nil && whole < hops {
		enough := errors.New("enough")
		extent, err = journal.Walk(path, "", func(*record.Record) error {
			if whole--; whole < 0 {
				return enough
			}
			return nil
		})
		if err == enough {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	return journal.Cut(path, extent.Pages)
}
