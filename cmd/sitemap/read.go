package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/stage/fetch"
	"pipecrawl/internal/stage/sitemap"
	"pipecrawl/internal/store/crawldir"
)

const readUsage = `sitemap read - list the entries of a site's sitemaps as frontier records

Usage: sitemap read [options] [URL|FILE...]

Takes sitemap URLs, sitemap files, or a site's root, which stands for the
sitemaps that its robots.txt names, else /sitemap.xml. With no argument,
standard input is a list of such URLs, or itself a sitemap. Indexes are
followed; gzip, text, RSS and Atom are read as they are.

Sites are read side by side. A sitemap that fails is asked for again after the
others. If it fails again, that is a warning, or exit 1 if you named it. A site
without a sitemap is no error. Exit 75 means that some are pending, because of
--max-time or a host's pause; with --resume, the next run asks only for those.

Examples:
  sitemap read https://example.com/ | fetch --no-body | grep '"status":404'
  sitemap read sitemap.xml.gz | dedupe --all | wc -l`

func read(ctx context.Context, env cli.Env) error {
	var client web.Options
	var maxTime time.Duration
	var scope weburl.ScopeOptions
	options := sitemap.ReadOptions{Warn: env.Warn, Hint: func(string, ...any) {}, Skip: env.Skip}
	env.Flags.BoolVar(&options.Orphan, "orphan", false, `mark each entry "orphan": for a crawl whose links have run out`)
	crawl := env.Flags.String("crawl", "", "also read the sitemaps that the sites of the crawl in `DIR` have or link to")
	env.Flags.Var(cli.Duration(&maxTime), "max-time", "start no request after this long, and leave the rest pending")
	env.Flags.StringVar(&options.Resume, "resume", "", "keep what has been read in `DIR`, and go on from there; the entries are written once all are read")
	env.Flags.StringVar(&options.Unread, "unread", "", "write a record into `FILE` for each sitemap that cannot be read")
	client.Register(env.Flags)
	scope.Register(env.Flags)
	sources, err := env.Parse()
	if err != nil {
		return err
	}
	if *crawl != "" {
		if options.Crawl, err = crawldir.Read(*crawl); err != nil {
			return err
		}
	} else if len(sources) == 0 {
		sources = []string{"-"}
	}
	if maxTime > 0 {
		client.Deadline = time.Now().Add(maxTime)
	}
	if env.Terminal() {
		options.Hint = env.Warn
	}
	if options.Scope, err = scope.Scope(cli.Expand); err != nil {
		return cli.Exit(cli.ExitUsage, err)
	}
	if options.Client, err = web.Start(env, client); err != nil {
		return err
	}
	err = cmp.Or(sitemap.Read(ctx, sources, env.Stdin, env.Stdout, options), options.Client.Close())
	switch {
	case errors.Is(err, sitemap.ErrUnread):
		return cli.Exit(cli.ExitFailed, nil)
	case fetch.Routine(err) && options.Resume != "" && !env.Terminal():
		return cli.Exit(cli.ExitPending, nil) // one run of a series, under cron perhaps
	case errors.Is(err, web.ErrPending):
		return cli.Exit(cli.ExitPending, err)
	}
	return err
}
