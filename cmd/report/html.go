package main

import (
	"context"
	"io"
	"path/filepath"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/report/htmlreport"
)

const htmlUsage = `report html - write a report in one file that opens offline

Usage: report html [options] DIR...

For one crawl: what to fix, worst first; the site's shape; and whom it links to.
For several: a comparison, and a map of related sites. The file stays under 2 MB:
it shows the top of each list, and the query that gives the rest from crawl.db.

Examples:
  report html crawls/example.com
  report html --out sites.html crawls/*/`

func runHTML(ctx context.Context, env cli.Env) error {
	out := outFlag(env, "DIR/"+crawldir.Report+", for one crawl")
	_, crawls, err := open(env)
	if err != nil {
		return err
	}
	path, err := outFile(*out, crawls, crawldir.Report)
	if err != nil {
		return err
	}
	return output(env, path, func(w io.Writer) error { return htmlreport.Write(ctx, w, crawls, filepath.Dir(path)) })
}
