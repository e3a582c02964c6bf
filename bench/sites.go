package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pipecrawl/internal/dev/testsite"
)

const (
	javaManual   = "/usr/share/doc/openjdk-17-doc/api"
	newsArticles = 143_058
)

func wget2(threads int, start string) []string {
	return []string{"wget2", "-q", "-r", "-l", "0", "--delete-after", "--follow-tags=a/href", fmt.Sprint("--max-threads=", threads), start}
}

func (b *bench) manual() error {
	nginx, err := testsite.StartNginx(b.scratch, javaManual, "")
	if err != nil {
		return err
	}
	defer nginx.Close()
	start := nginx.URL + "/index.html"

	var first map[string]bool
	samePages := func(string) error {
		answers, err := nginx.Answers()
		pages := map[string]bool{}
		for _, a := range answers {
			if path, _, _ := strings.Cut(a.Target, "?"); a.Status == 200 && strings.HasSuffix(path, ".html") {
				pages[path] = true
			}
		}
		if first == nil {
			first = pages
		}
		if err == nil && !maps.Equal(pages, first) {
			err = fmt.Errorf("its %d pages are not the %d of the first run", len(pages), len(first))
		}
		return err
	}
	contestants := []contestant{
		{name: "pipecrawl --no-report", command: b.crawl("--no-report", start), check: samePages},
		{name: "wget2", code: 8, check: samePages, command: wget2(4, start)}, // 8: some links are dead
	}
	if b.colly {
		contestants = append(contestants, contestant{name: "Colly", command: []string{b.root + "/.cache/colly", start}, check: samePages})
	}
	if b.scrapy {
		contestants = append(contestants, contestant{name: "Scrapy", check: samePages,
			command: []string{b.root + "/.cache/scrapy/bin/scrapy", "runspider", b.root + "/bench/spider.py", "-a", "url=" + start}})
	}
	m, err := b.race(contestants...)
	if err != nil {
		return err
	}
	b.printf("all fetched the same %d pages\n", len(first))
	for i, peer := range contestants[1:] {
		b.printf("pipecrawl takes %.2f times as long as %s\n", ratio(m[0].wall, m[i+1].wall), peer.name)
	}
	return nil
}

func (b *bench) news() error {
	var contestants []contestant
	var levelFiles [3]int64
	var whole string
	for i, c := range []struct {
		name  string
		site  testsite.Newsroom
		flags []string
	}{{"whole", newsArticles, nil}, {"a tenth", newsArticles / 10, nil}, {"a tenth, --compress", newsArticles / 10, []string{"--compress"}}} {
		url, server, err := serve("127.0.0.1", c.site)
		if err != nil {
			return err
		}
		defer func() { _ = server.Close() }()
		whole = cmp.Or(whole, url)
		contestants = append(contestants, contestant{name: c.name, command: b.crawl(append(c.flags, url)...), check: func(dir string) error {
			levelFiles[i] = diskUse(dir + "/crawl/levels/*/*")
			return errors.Join(hasLines("crawl/urls.txt", c.site.Pages())(dir), hasLines("crawl/external.csv", 1+int(c.site)*testsite.Citations)(dir))
		}})
	}
	contestants = append(contestants, contestant{name: "wget2", command: wget2(4, whole)})
	m, err := b.race(contestants...)
	if err != nil {
		return err
	}
	b.printf("the whole takes %.2f times as long as wget2\n", ratio(m[0].wall, m[len(m)-1].wall))
	b.printf("the whole takes %.1f times the time and %.2f times the memory of a tenth\n", ratio(m[0].wall, m[1].wall), ratio(m[0].memory, m[1].memory))
	b.printf("its level files take %d MiB; --compress shrinks a tenth's %.1f times\n", levelFiles[0]>>20, ratio(levelFiles[1], levelFiles[2]))
	return nil
}

func (b *bench) chain() error {
	const levels = 1000
	url, server, err := serve("127.0.0.1", testsite.Chain(levels))
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	m, err := b.race(contestant{name: "pipecrawl", command: b.crawl(url), check: hasLines("crawl/urls.txt", levels)})
	if err != nil {
		return err
	}
	hundred := func(from int) time.Duration {
		var at [2]time.Time
		for i := range at {
			if info, err := os.Stat(filepath.Join(b.work(), fmt.Sprintf("crawl/levels/%05d/pages.jsonl", from+100*i))); err == nil {
				at[i] = info.ModTime()
			}
		}
		return at[1].Sub(at[0])
	}
	perLevel := func(d time.Duration, n int) float64 { return d.Seconds() * 1000 / float64(n) }
	b.printf("%.1f ms a level; in the last run, %.1f for the first hundred and %.1f for the last\n",
		perLevel(m[0].wall, levels), perLevel(hundred(0), 100), perLevel(hundred(levels-101), 100))
	return nil
}
