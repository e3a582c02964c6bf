package main

import (
	"net/http"

	"pipecrawl/internal/dev/testsite"
)

// slow crawls a site whose pages take 50 to 150 ms, clean and with the faults of real sites.
func (b *bench) slow() error {
	const pages, width = 2000, 8
	for _, c := range []struct {
		name string
		site *testsite.Slow
	}{
		{"clean", &testsite.Slow{Pages: pages}},
		{"3% random 502s", &testsite.Slow{Pages: pages, Random: http.StatusBadGateway, Share: 0.03}},
		{"1% always 500 or 503", &testsite.Slow{Pages: pages, Broken: true}},
		{"2% random 503s", &testsite.Slow{Pages: pages, Random: http.StatusServiceUnavailable, Share: 0.02}},
		{"1% always, at once", &testsite.Slow{Pages: pages, Broken: true, Quick: true}},
		{"2% 503s, at once", &testsite.Slow{Pages: pages, Random: http.StatusServiceUnavailable, Share: 0.02, Quick: true}},
	} {
		url, server, err := serve("127.0.0.1", c.site)
		if err != nil {
			return err
		}
		m, err := b.race(
			contestant{name: c.name, command: b.crawl(url), check: hasLines("crawl/urls.txt", c.site.Working())},
			contestant{name: "  wget2", code: 8, command: wget2(width, url)}, // some pages fail, and it does not ask for them again
		)
		_ = server.Close()
		if err != nil {
			return err
		}
		ideal := c.site.Ideal(width)
		b.printf("%.2f times the ideal of %v, and wget2 %.2f\n", ratio(m[0].wall, ideal), ideal, ratio(m[1].wall, ideal))
	}
	return nil
}
