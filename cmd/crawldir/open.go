package main

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/driver"
	"pipecrawl/internal/store/crawldir"
)

const crawlUsage = `crawl - list every URL of a site, and everything that it links to

Usage: crawl [options] [URL...]

Crawls a site breadth-first into a directory, and then writes urls.txt,
sitemap.xml, the outbound links, a database and a report there. It may be
stopped or killed at any moment: the same command goes on. A round is one whole
crawl of the site; --again, --refresh and --fresh start the next one.

The first group of options holds for one run. All others are saved, so that
later runs need only -d DIR. One that is given again replaces the saved one, and
--NAME=false, alone, clears it. A change of scope, depth or rendering needs a
new round. An output that the options no longer ask for is removed.

With --step and no --max-time, a host's pause of over 90 seconds ends the run.

Exit status: 0 when the crawl is done or has reached --max-pages; 75 when work is
pending or the directory is busy (0 under --step); 1 when it cannot go on; 2 for
wrong usage.

Examples:
  crawl https://example.com/
  crawl --max-pages 1000 --exclude '/tag/' --check-external https://example.com/
  crawl --audit https://example.com/ && report audit --format text crawls/example.com
  crawl --root public --audit -d check https://docs.example.com/v2/
  crawl --again -d crawls/example.com && report diff crawls/example.com
  crawl --markdown --field 'price=.price' https://example.com/
  crawl --list old-urls.txt -d moved
  crawl --status -d crawls/example.com
  crawl --step --max-time 9m --refresh 7d --publish /var/www/html -d ~/crawls/example https://example.com/
`

// open takes the interpreter and the script, and becomes that script again.
func open(_ context.Context, env cli.Env) error {
	env, script, err := takeOver(env, "crawl", crawlUsage)
	if err != nil {
		return err
	}
	var request driver.Request
	request.Register(env.Flags, env.Typed)
	urls, err := env.Parse()
	if err != nil {
		return err
	}
	if err := request.Check(urls, env.Input); err != nil {
		return err
	}
	if request.Status {
		return unix.Exec(reportTool, []string{reportTool, "summary", request.Dir}, os.Environ())
	}
	crawl, lock, err := driver.Open(&request)
	if errors.Is(err, crawldir.ErrBusy) && request.Run.Step {
		return nil
	} else if err != nil {
		return err
	}
	showNotes(env, crawl)
	return script.back(lock, []string{request.Dir}, crawl.Run.Variable())
}
