// Colly is a peer in the benchmark: it follows every a[href] within one host.
// It is a module of its own so that pipecrawl does not depend on it.
package main

import (
	"log"
	"net/url"
	"os"

	"github.com/gocolly/colly/v2"
)

func main() {
	start, err := url.Parse(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	c := colly.NewCollector(colly.AllowedDomains(start.Hostname()), colly.Async(), colly.MaxBodySize(0))
	if err := c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: 8}); err != nil {
		log.Fatal(err)
	}
	c.OnHTML("a[href]", func(a *colly.HTMLElement) {
		if link, err := a.Request.URL.Parse(a.Attr("href")); err == nil && link.Host == start.Host {
			link.Fragment = ""
			_ = c.Visit(link.String()) // most have been visited
		}
	})
	if err := c.Visit(start.String()); err != nil {
		log.Fatal(err)
	}
	c.Wait()
}
