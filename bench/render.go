package main

import (
	"path/filepath"

	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/stage/render"
)

func (b *bench) render() error {
	const pages = 1000
	url, server, err := serve("127.0.0.1", testsite.Scripted(pages))
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	with, err := render.FindPrograms("")
	if err != nil {
		return err
	}
	b.printf("with %s\n", with.Browser)
	script := []string{with.Node, filepath.Join(b.root, "bench", "tabs.js"), filepath.Dir(with.CLI), with.Browser, "4", url}
	m, err := b.race(
		contestant{name: "--render", command: b.crawl("--no-report", "--render", url), check: hasLines("crawl/urls.txt", pages)},
		contestant{name: "--render-all", command: b.crawl("--no-report", "--render-all", url), check: hasLines("crawl/urls.txt", pages)},
		contestant{name: "plain Playwright, 4 tabs", command: script, check: hasLines("stdout", pages)},
		contestant{name: "a level of one page", check: hasLines("stdout", 1),
			command: []string{"sh", "-c", `echo "$0" | "$1" | "$2" --when always`, url, b.tool("fetch"), b.tool("render")}},
	)
	if err == nil {
		b.printf("--render-all does %.1f pages/s, and plain Playwright %.1f\n", pages/m[1].wall.Seconds(), pages/m[2].wall.Seconds())
	}
	return err
}
