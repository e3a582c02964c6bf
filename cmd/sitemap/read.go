package main

import (
	"cmp"
	"context"
	"errors"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/sitemap"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

const readUsage = `sitemap read - list the entries of a site's sitemaps as frontier records

Usage: sitemap read [options] [URL|FILE...]

Takes sitemap URLs, sitemap files, or a site's root, which stands for the
sitemaps that its robots.txt names, else /sitemap.xml. With no argument,
standard input is a list of such URLs, or itself a sitemap. Indexes are
followed; gzip, text, RSS and Atom are read as they are.

A site without a sitemap is no error. A broken sitemap below an index or
robots.txt is a warning. One that you named and that cannot be read is exit 1,
and a host that must be asked again later is exit 75.

Examples:
  sitemap read https://example.com/ | fetch --no-body | grep '"status":404'
  sitemap read sitemap.xml.gz | dedupe --all | wc -l`

func read(ctx context.Context, env cli.Env) error {
	var client web.Options
	var scope weburl.ScopeOptions
	options := sitemap.ReadOptions{Warn: env.Warn, Hint: func(string, ...any) {}, Skip: env.Skip}
	env.Flags.BoolVar(&options.Orphan, "orphan", false, `mark each entry "orphan": for a crawl whose links have run out`)
	client.Register(env.Flags)
	scope.Register(env.Flags)
	sources, err := env.Parse()
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		sources = []string{"-"}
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
	case errors.Is(err, web.ErrPending):
		return cli.Exit(cli.ExitPending, err)
	}
	return err
}
