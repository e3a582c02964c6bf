package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/store/crawldir"
)

func (b *bench) scrape() error {
	nginx, err := testsite.StartNginx(b.scratch, "/usr/share/doc/python3.11/html", "")
	if err != nil {
		return err
	}
	defer nginx.Close()
	crawl := b.crawl("--no-report", "--keep-bodies", nginx.URL+"/index.html")
	cmd := exec.CommandContext(b.ctx, crawl[0], crawl[1:]...)
	cmd.Dir = b.scratch
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("crawl: %w\n%s", err, out)
	}
	dir := filepath.Join(b.scratch, "crawl")
	snapshot, err := crawldir.Read(dir)
	if err != nil {
		return err
	}
	pages := 0
	err = snapshot.Records(crawldir.Bodies, func(page *record.Record) error {
		if page.OK() && page.HTML() {
			pages++
		}
		return nil
	})
	if err != nil {
		return err
	}

	fields := []string{b.tool("scrape"), "--field", "h1=h1", "--field", "next=link[rel=next]::attr(href)"}
	markdown := append(slices.Clone(fields), "--markdown")
	m, err := b.race(
		contestant{name: "two fields", command: append(fields, dir), check: hasLines("stdout", pages)},
		contestant{name: "and Markdown", command: append(slices.Clone(markdown), dir), check: hasLines("stdout", pages)},
		contestant{name: "the same, ten times over", command: append(markdown, slices.Repeat([]string{dir}, 10)...), check: hasLines("stdout", 10*pages)},
	)
	if err == nil {
		b.printf("%d pages: %.0f a second for fields, %.0f with Markdown; ten times the pages take %.2f times the memory\n",
			pages, float64(pages)/m[0].wall.Seconds(), float64(pages)/m[1].wall.Seconds(), ratio(m[2].memory, m[1].memory))
	}
	return err
}
