package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/summary"
	"pipecrawl/internal/store/crawldir"
)

const brokenUsage = `report broken - list broken links, each with the page that holds it

Usage: report broken [options] DIR...

Writes a record for each dead URL and each page or sitemap that names it, and
for each dead start URL or seed. A link is judged by the end of its redirects.
A URL that refused the crawler (robots.txt, a sign-in, a firewall, a rate limit)
is not broken. Outbound links count if the crawl ran with --check-external.

Exits 75 if a crawl is unfinished, else 4 if there are broken links, so that a
build can fail on either.

Examples:
  report broken crawls/example.com
  report broken --ignore '^https://old\.example\.org/' crawls/example.com | jq -r '[.from, .url] | @tsv'`

func runBroken(ctx context.Context, env cli.Env) error {
	patterns := env.Flags.StringArray("ignore", nil, "pass over broken URLs that match `RE`, or any line of @FILE (repeatable)")
	out := outFlag(env, "standard output")
	_, crawls, err := open(env)
	if err != nil {
		return err
	}
	ignored, err := ignorePatterns(*patterns)
	if err != nil {
		return err
	}
	found := 0
	err = output(env, *out, func(w io.Writer) (err error) {
		found, err = writeBroken(ctx, w, crawls, ignored)
		return err
	})
	if err != nil {
		return err
	}
	return brokenExit(env, crawls, found)
}

func writeBroken(ctx context.Context, w io.Writer, crawls []*report.Crawl, ignored []*regexp.Regexp) (found int, err error) {
	records := record.NewWriter(w)
	write := func(link *record.Record) error {
		if slices.ContainsFunc(ignored, func(re *regexp.Regexp) bool { return re.MatchString(link.URL) }) {
			return nil
		}
		found++
		link.Unknown = ""
		if archived := report.Archived(link.URL); link.External && archived != "" {
			link.Unknown = `,"archive":` + report.JSON(archived)
		}
		return records.Write(link)
	}
	for _, c := range crawls {
		err := crawldb.WithJudged(ctx, c, func(db *crawldb.DB) error { return db.Broken(ctx, write) })
		if err := cmp.Or(err, records.Flush()); err != nil {
			return 0, err
		}
	}
	return found, nil
}

func brokenExit(env cli.Env, crawls []*report.Crawl, found int) (exit error) {
	if found > 0 {
		exit = cli.Exit(cli.ExitBroken, fmt.Errorf("found %s", report.Count(found, "broken link(s)")))
	}
	for _, c := range crawls {
		if !c.Ended() {
			env.Warn("%s is unfinished, so there may be more broken links; go on with: %s", cli.ShellWord(c.Path()), cli.Advice("crawl", "-d", c.Path()))
			exit = cli.Exit(cli.ExitPending, nil)
		} else if err := warnOfUntried(env, c); err != nil {
			return err
		}
	}
	return exit
}

// warnOfUntried says which links were not tried, since they may be broken too.
func warnOfUntried(env cli.Env, c *report.Crawl) error {
	s, err := summary.Brief(c)
	if err != nil {
		return err
	}
	dir := cli.ShellWord(c.Path())
	if c.Outcome != crawldir.Complete {
		env.Warn("%s stopped short (%s), so some links were not tried; see: %s", dir, c.Outcome, cli.Advice("report", "summary", c.Path()))
	}
	for _, caveat := range s.Caveats() {
		env.Warn("%s: %s", dir, caveat)
	}
	if n := s.Checks[verdict.Unchecked]; n > 0 {
		env.Warn("%s: %s", dir, report.Count(n, "outbound URL(s) (is|are) unchecked; crawl --retry-failed asks again"))
	}
	return nil
}
