package main

import (
	"context"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/report/crawldb"
)

const dbUsage = `report db - put crawls into an SQLite database

Usage: report db [options] DIR...

The database has the views pages, links, internal_links, external_links,
external_domains, errors, broken_links, refused, redirects and sitemap_entries.
It takes the place of an older one only once it is whole. docs/reports.md lists
the columns, and queries to start from.

Examples:
  report db crawls/example.com
  sqlite3 crawls/example.com/crawl.db 'SELECT url, inlinks FROM pages ORDER BY pagerank DESC LIMIT 10'
  report db --out all.db crawls/*/`

func runDB(ctx context.Context, env cli.Env) error {
	out := outFlag(env, "DIR/"+crawldir.Database+", for one crawl")
	_, crawls, err := open(env)
	if err != nil {
		return err
	}
	if *out == "-" {
		return cli.Usagef("a database cannot go to standard output; name a file")
	}
	path, err := outFile(*out, crawls, crawldir.Database)
	if err != nil {
		return err
	}
	return crawldb.Write(ctx, path, crawls)
}
