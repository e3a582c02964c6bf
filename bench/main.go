// Bench measures pipecrawl, and its peers, on loopback. Run it through scripts/bench.
package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
)

const usage = `bench - measure pipecrawl and its peers

Usage: scripts/bench [options] [CASE...]

The cases, the first five by default:
%s
Contestants run in turn, and each figure is the median of --runs. Memory is the
peak of all a contestant's processes together. Let nothing else run meanwhile.

Examples:
  scripts/bench --colly --scrapy manual
  scripts/bench --runs 1 --urls 100000000 dedupe
`

// A bench is the settings that the cases share.
type bench struct {
	ctx           context.Context
	env           cli.Env
	root, scratch string
	runs, urls    int
	colly, scrapy bool
}

// A benchCase is one thing to measure.
type benchCase struct {
	name, what string
	run        func(*bench) error
}

const defaultCases = 5

var cases = []benchCase{
	{"manual", "Debian's openjdk-17-doc from nginx, against wget2", (*bench).manual},
	{"news", "a news site of 143,058 articles and 7 million outbound URLs, and a tenth of it", (*bench).news},
	{"dedupe", "--urls URLs into a new set, against sort -u", (*bench).dedupe},
	{"chain", "1,000 levels of one page", (*bench).chain},
	{"hosts", "200 hosts that answer in 100 ms", (*bench).hosts},
	{"slow", "a slow site with random failures, against the ideal and wget2", (*bench).slow},
	{"outages", "two seconds of 502 or 503, and a limiter without a burst", (*bench).outages},
	{"rounds", "a second round of the manual, against the first", (*bench).rounds},
	{"news-rounds", "the same of the news site", (*bench).newsRounds},
	{"folder", "the manual with --root --audit, against lychee, which must be on PATH", (*bench).folder},
	{"audit", "the audit of the news site, and of a tenth of it", (*bench).audit},
	{"extract", "the manual's pages from a file, on one core and on two", (*bench).extract},
	{"scrape", "Python's manual as Markdown, and ten times as many pages", (*bench).scrape},
	{"logs", "an access log of --urls lines, and of a tenth as many, against GoAccess", (*bench).logs},
	{"render", "1,000 pages, a tenth of them scripted", (*bench).render},
}

func main() {
	var list strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&list, "  %-12s %s\n", c.name, c.what)
	}
	cli.Main("bench", fmt.Sprintf(usage, &list), run)
}

func run(ctx context.Context, env cli.Env) (err error) {
	b := &bench{ctx: ctx, env: env, runs: 3, urls: 10_000_000}
	env.Flags.Var(cli.Count(&b.runs, 1), "runs", "how often to run each contestant")
	env.Flags.Var(cli.Count(&b.urls, 1), "urls", "how many URLs dedupe gets, and how many lines a log has")
	env.Flags.BoolVar(&b.colly, "colly", false, "also run Colly on the manual")
	env.Flags.BoolVar(&b.scrapy, "scrapy", false, "also run Scrapy on the manual")
	names, err := env.Parse()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		for _, c := range cases[:defaultCases] {
			names = append(names, c.name)
		}
	}
	if b.root, err = os.Getwd(); err != nil {
		return err
	}
	for _, name := range names {
		if err := b.runCase(name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (b *bench) runCase(name string) (err error) {
	i := slices.IndexFunc(cases, func(c benchCase) bool { return c.name == name })
	if i < 0 {
		return cli.Usagef("no such case; see scripts/bench --help")
	}
	// In the checkout, since /tmp may be memory, which would flatter every sync.
	if b.scratch, err = os.MkdirTemp(filepath.Join(b.root, ".cache"), "bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	b.printf("\n== %s\n", name)
	return cases[i].run(b)
}

func (b *bench) printf(format string, args ...any) { _, _ = fmt.Fprintf(b.env.Stdout, format, args...) }

func (b *bench) tool(name string) string { return filepath.Join(b.root, "bin", name) }

// crawl is the command that crawls into the directory "crawl".
func (b *bench) crawl(args ...string) []string {
	return append([]string{filepath.Join(b.root, "scripts", "crawl"), "-d", "crawl"}, args...)
}

// serve serves a site on a loopback address until the server is closed.
func serve(address string, site http.Handler) (url string, server *http.Server, err error) {
	listener, err := net.Listen("tcp", address+":0")
	if err != nil {
		return "", nil, err
	}
	server = &http.Server{Handler: site}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String() + "/", server, nil
}
