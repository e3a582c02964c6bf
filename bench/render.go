package main

import "pipecrawl/internal/dev/testsite"

func (b *bench) render() error {
	const pages = 1000
	url, server, err := serve("127.0.0.1", testsite.Scripted(pages))
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	m, err := b.race(
		contestant{name: "--render", command: b.crawl("--no-report", "--render", url), check: hasLines("crawl/urls.txt", pages)},
		contestant{name: "--render-all", command: b.crawl("--no-report", "--render-all", url), check: hasLines("crawl/urls.txt", pages)},
	)
	if err == nil {
		b.printf("--render-all does %.1f pages/s, and --render is %.1f times as fast\n", pages/m[1].wall.Seconds(), ratio(m[1].wall, m[0].wall))
	}
	return err
}
