package main

import (
	"context"
	"io"
	"path/filepath"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report/htmlreport"
	"pipecrawl/internal/store/crawldir"
)

const htmlUsage = `report html - write a report in one file that opens offline

Usage: report html [options] DIR...

For one crawl: what changed, what to fix, a table of all URLs, the site's shape
and whom it links to. For several: a comparison, and a map of related sites.
The file stays under 5 MB. Where a list is cut, it gives the command for the rest.

Examples:
  report html crawls/example.com
  report html --title 'Example Ltd: site audit' crawls/example.com
  report html --out sites.html crawls/*/`

func runHTML(ctx context.Context, env cli.Env) error {
	out := outFlag(env, "DIR/"+crawldir.Report+", for one crawl")
	title := env.Flags.String("title", "", "call the report `TEXT` (default: crawl's --title, or the site's name)")
	_, crawls, err := open(env)
	if err != nil {
		return err
	}
	path, err := outFile(*out, crawls, crawldir.Report)
	if err != nil {
		return err
	}
	return output(env, path, func(w io.Writer) error {
		return htmlreport.Write(ctx, w, crawls, htmlreport.Options{Title: *title, Dir: filepath.Dir(path)})
	})
}
