package main

import (
	"context"
	"io"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/why"
)

const whyUsage = `report why - show how a URL was reached, or why it was not fetched

Usage: report why [options] URL DIR...

Prints the shortest chain of links from a start URL, with each link's text, and
what the URL answered. If it was not fetched, says why: skipped, forbidden, held,
pending, or linked from nowhere. URL may be a path on the crawled site, and may
also come last.

Examples:
  report why https://example.com/old/page crawls/example.com
  report why /old/page crawls/example.com`

func runWhy(ctx context.Context, env cli.Env) error {
	out := outFlag(env, "standard output")
	args, crawls, err := open(env, "a URL")
	if err != nil {
		return err
	}
	var known, unknown []string
	for _, c := range crawls {
		err := crawldb.With(ctx, c, func(db *crawldb.DB) error {
			e, err := why.Explain(ctx, c, db, args[0])
			switch {
			case err != nil:
				return err
			case e.Known:
				known = append(known, e.String())
			default:
				unknown = append(unknown, e.String())
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(known) == 0 {
		known = unknown[:1]
	}
	return output(env, *out, func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(known, "\n"))
		return err
	})
}
