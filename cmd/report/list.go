package main

import (
	"context"
	"io"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report/listing"
	"pipecrawl/internal/store/crawldir"
)

const listUsage = `report list - write a row for each URL of crawl --list

Usage: report list [options] DIR

Writes CSV with a row for each input URL, in the order of the input:

  ` + listing.ListHeader + `

The columns from verdict on are those at the end of the redirects. Where a request
got no status, the error's word stands in its place. A URL that has not been
requested is unchecked.

Examples:
  report list --out - crawls/moved | grep -v ',ok,'`

func runList(_ context.Context, env cli.Env) error {
	out := outFlag(env, "DIR/"+crawldir.ListTable)
	_, crawls, err := open(env)
	if err != nil {
		return err
	}
	c := crawls[0]
	if len(crawls) > 1 || !c.Settings.List {
		return cli.Usagef("name one crawl that was started with --list FILE")
	}
	path, err := outFile(*out, crawls, crawldir.ListTable)
	if err != nil {
		return err
	}
	return exactOutput(env, path, func(w io.Writer) error { return listing.WriteList(w, c) })
}
