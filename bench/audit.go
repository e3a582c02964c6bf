package main

import (
	"os"
	"path/filepath"

	"pipecrawl/internal/dev/testsite"
)

// folder needs lychee on PATH. It exits 2 when it finds broken links.
func (b *bench) folder() error {
	root, err := filepath.EvalSymlinks(javaManual)
	if err != nil {
		return err
	}
	m, err := b.race(
		contestant{name: "--root --audit, reports", command: b.crawl("--root", root, "--audit", "https://docs.example.com/api/")},
		contestant{name: "lychee", code: 2, command: []string{"lychee", "--no-progress", "--offline", "--include-fragments", "--root-dir", root, root + "/**/*.html"}},
	)
	if err == nil {
		b.printf("pipecrawl takes %.2f times as long as lychee\n", ratio(m[0].wall, m[1].wall))
	}
	return err
}

// audit crawls the news site and a tenth of it, and then measures the audit alone, with the database that it builds.
func (b *bench) audit() error {
	var memory []int64
	for _, c := range []struct {
		name string
		site testsite.Newsroom
	}{{"a tenth", newsArticles / 10}, {"whole", newsArticles}} {
		url, server, err := serve("127.0.0.1", c.site)
		if err != nil {
			return err
		}
		dir := filepath.Join(b.scratch, c.name)
		_, err = b.measure(contestant{command: b.crawl("--audit", "--no-report", url)})
		_ = server.Close()
		if err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(b.work(), "crawl"), dir); err != nil {
			return err
		}
		m, err := b.race(contestant{name: "report audit, " + c.name, command: []string{b.tool("report"), "audit", "--fail-on", "none", dir}})
		if err != nil {
			return err
		}
		memory = append(memory, m[0].memory)
	}
	b.printf("the whole takes %.2f times the memory of a tenth\n", ratio(memory[1], memory[0]))
	return nil
}
