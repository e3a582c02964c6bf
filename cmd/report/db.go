package main

import (
	"context"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/audit"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/result/outbound"
	"pipecrawl/internal/stage/sitemap"
	"pipecrawl/internal/store/crawldir"
)

const dbUsage = `report db - put crawls into an SQLite database

Usage: report db [options] DIR...

The database has the views pages, links, internal_links, external_links,
anchors, external_domains, errors, broken_links, refused, redirects,
sitemap_entries and findings. It takes the place of an older one only once it is
whole.

--tables gives the same files as "sitemap external", without reading the links
a second time. --base and --gzip apply to that sitemap.

Examples:
  report db crawls/example.com
  sqlite3 crawls/example.com/crawl.db 'SELECT url, inlinks FROM pages ORDER BY pagerank DESC LIMIT 10'
  sqlite3 crawls/example.com/crawl.db 'PRAGMA table_info(pages)'
  report db --out all.db crawls/*/`

func runDB(ctx context.Context, env cli.Env) error {
	out := outFlag(env, "DIR/"+crawldir.Database+", for one crawl")
	tables := env.Flags.Bool("tables", false, "also write external.csv, domains.csv and external-sitemap.xml into DIR")
	var format sitemap.Format
	format.Register(env.Flags)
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
	extras := crawldb.Extras{Finish: func(db *crawldb.DB) error { return audit.Store(ctx, db, crawls) }}
	if *tables {
		extras.Outbound = func(c *report.Crawl, t *outbound.Tables) error {
			if err := t.Write(c.Path()); err != nil {
				return err
			}
			return sitemap.WriteLinkingPages(c.Path(), format, env.Warn, t.EachPage)
		}
	}
	return crawldb.Write(ctx, path, crawls, extras)
}
