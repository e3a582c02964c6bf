package summary

import (
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/report"
	"pipecrawl/internal/result/outbound"
	"pipecrawl/internal/store/crawldir"
)

const topDomains = 10

// Links holds the figures that take a reading of every link.
type Links struct {
	Internal   int
	References int // pairs of a page and an outbound URL
	Skipped    Counts[string]
	Domains    int
	Top        []outbound.Domain
}

// Ratio is the number of outbound references per internal URL.
func Ratio(references, internalURLs int) float64 {
	if internalURLs == 0 {
		return 0
	}
	return float64(references) / float64(internalURLs)
}

func readLinks(c *report.Crawl) (*Links, error) {
	l := &Links{Skipped: Counts[string]{}}
	tempDir := c.TempDir()
	counter, err := outbound.NewCounter(tempDir)
	if err != nil {
		return nil, err
	}
	defer counter.Close()
	links := func(visit func(*record.Record) error) error {
		return c.EachRecord(crawldir.Links, func(_ int, link *record.Record) error {
			if !link.External {
				l.Internal++
				if link.Skip != "" {
					l.Skipped[link.Skip]++
				}
			}
			return visit(link)
		})
	}
	return l, counter.Count(links, tempDir, func(_, _ []byte, _ int, _ uint32) error { return nil }, l.addDomain)
}

// addDomain takes the domains in sorted order, which decides ties.
func (l *Links) addDomain(d outbound.Domain) error {
	l.Domains++
	l.References += d.References
	i := len(l.Top)
	for i > 0 && l.Top[i-1].References < d.References {
		i--
	}
	l.Top = slices.Insert(l.Top, i, d)
	l.Top = l.Top[:min(len(l.Top), topDomains)]
	return nil
}
