package main

import (
	"context"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/stage/sitemap"
)

const publishUsage = `sitemap publish - put a written sitemap into a web root

Usage: sitemap publish --to WEBROOT [--force] DIR

Copies the parts of DIR/sitemap.xml and then that file itself, atomically and
readable by all. Removes the parts that it published before and that are no
longer listed, and touches nothing else.

It refuses, with exit 1, a sitemap of under half the URLs of the one that it
would replace: a site that is broken today should not lose its sitemap. If DIR
is a crawl that could not read some pages or sitemaps, it also refuses to drop
more than five URLs and 2%.

Examples:
  sitemap publish --to /var/www/html crawls/example.com`

func publish(_ context.Context, env cli.Env) error {
	to := env.Flags.String("to", "", "the directory that the site is served from: its `WEBROOT`")
	force := env.Flags.Bool("force", false, "publish even a sitemap that has lost too many URLs, or comes from a signed-in crawl")
	dirs, err := env.Parse()
	if err != nil {
		return err
	}
	if *to == "" || len(dirs) != 1 {
		return cli.Usagef("publish needs --to WEBROOT and one directory; see sitemap publish --help")
	}
	return sitemap.Publish(dirs[0], *to, *force, env.Warn)
}
