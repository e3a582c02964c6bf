// Fetch reads URLs and writes a page record for each.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/stage/fetch"
)

const usage = `fetch - request URLs politely, and write a page record for each

Usage: fetch [options] [FILE|URL...]

Reads URLs or records, one a line, from the files or from standard input, and
writes each page as soon as it is there: its status, type and headers, and the
body of HTML and other text. A 404, a failure or a URL that robots.txt forbids
is a record too. Redirects are recorded, and followed only with --follow.

Each host starts at one request at a time and gets more while it stays fast.
A host that answers 429 or 503 is paused, and then asked at half the rate that
it accepted. With --state, all this holds across runs and between processes.

An error is believed the second time, if a page that has worked still works. A
host that fails as a whole is waited for. If it stays away, or --max-time or
--max-wait cuts the run short, its URLs get no record and fetch exits 75. Run it
again with --skip-recorded to get the rest.

Examples:
  fetch https://example.com/ | extract
  sitemap read https://example.com/ | fetch --no-body | grep '"status":404'
  fetch --state state --skip-recorded pages.jsonl urls.txt >> pages.jsonl`

func main() { cli.Main("fetch", usage, run) }

func run(ctx context.Context, env cli.Env) error {
	var (
		opts    fetch.Options
		polite  web.Options
		maxTime time.Duration
	)
	opts.Register(env.Flags)
	env.Flags.Var(cli.Duration(&maxTime), "max-time", "start no request after this long, and leave the rest pending")
	polite.Register(env.Flags)
	files, err := env.Parse()
	if err != nil {
		return err
	}
	if maxTime > 0 {
		polite.Deadline = time.Now().Add(maxTime)
	}
	polite.HeadersOnly, polite.Outbound = opts.NoBody, opts.HostTime > 0
	if polite.Outbound {
		polite.OutageWait = 0
	}
	client, err := web.Start(env, polite)
	if err != nil {
		return err
	}
	if err := client.CheckCookies(); err != nil {
		return errors.Join(err, client.Close())
	}
	// In a crawl the script shows the progress, and a terminal that gets the records needs none.
	if env.Terminal() && !term.IsTerminal(int(env.Stdout.Fd())) && os.Getenv("PIPECRAWL_RUN") == "" {
		opts.Progress = env.Stderr
	}
	tuneCollector()
	err = fetch.Run(ctx, input(env, files), env.Stdout, client, opts)
	err = cmp.Or(err, client.Close())
	switch {
	case !errors.Is(err, web.ErrPending):
		return err
	case fetch.Routine(err) && opts.SkipRecorded != "" && !env.Terminal():
		return cli.Exit(cli.ExitPending, nil) // one run of a series, under cron perhaps
	}
	return cli.Exit(cli.ExitPending, fmt.Errorf("%w; some URLs are pending, so run the same command again later", err))
}

// input reads the arguments that are URLs as if they came first on standard input.
func input(env cli.Env, args []string) *record.Reader {
	var files, urls []string
	for _, arg := range args {
		if _, err := os.Stat(arg); err != nil && strings.Contains(arg, "://") {
			urls = append(urls, arg+"\n")
		} else {
			files = append(files, arg)
		}
	}
	if len(urls) == 0 {
		return env.Input(files)
	}
	var lines io.Reader = strings.NewReader(strings.Join(urls, ""))
	if slices.Contains(files, "-") {
		lines = io.MultiReader(lines, env.Stdin)
	} else {
		files = slices.Insert(files, 0, "-")
	}
	return record.Open(files, lines, env.Skip)
}

// tuneCollector collects rarely while little is in use, and hard before much is.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(64 << 20)
	}
}
