// Render runs the scripts of the pages that need it, in Chromium.
package main

import (
	"context"
	"errors"
	"fmt"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/stage/render"
)

const usage = `render - run the scripts of pages that are built by JavaScript

Usage: render [options] [FILE...]
       render --install

Reads page records, as fetch writes them. Pages that need no browser pass
unchanged. The others are shown to Chromium, and their body becomes the DOM that
their scripts built. No browser starts until a page needs one.

The browser has no network of its own. Scripts, styles and data are requested as
fetch would request them, so give both tools the same --state, and they share
robots.txt, cookies and each host's pace. Images, fonts, media and frames are
not loaded.

A rendered page has "rendered", "raw" with what differed before its scripts ran,
"blocked" if it went without some requests, and "location" if a script left for
another page. One that loops or crashes keeps its fetched body and gets
"error":"render". One whose own site is pausing gets no record, and render exits 75.

--install puts Playwright's driver in your cache directory, or in
$PIPECRAWL_CACHE, and downloads a browser if there is no Chromium or Chrome.

Examples:
  render --install
  echo https://example.com/ | fetch --state s | render --state s | extract
  fetch urls.txt | render --when always --wait-for '#results a' | extract
`

func main() { cli.Main("render", usage, run) }

func run(ctx context.Context, env cli.Env) error {
	var opts render.Options
	when := env.Flags.String("when", "auto", "render pages that need it (auto), or every HTML page (always): `WHEN`")
	opts.Register(env.Flags)
	install := env.Flags.Bool("install", false, "set up Playwright's driver, and a browser if there is none; then exit")
	var clientOpts web.Options
	clientOpts.Register(env.Flags)

	files, err := env.Parse()
	switch {
	case err != nil:
		return err
	case *install:
		return render.Install(ctx, opts.Browser, env.Warn)
	case *when != "auto" && *when != "always":
		return cli.Usagef("--when %q: want auto or always", *when)
	case opts.Timeout == 0:
		return cli.Usagef("--render-timeout must be more than 0")
	}
	opts.Always = *when == "always"
	client, err := web.Start(env, clientOpts)
	if err != nil {
		return err
	}
	err = render.Run(ctx, env.Input(files), env.Stdout, client, opts)
	switch closeErr := client.Close(); {
	case errors.As(err, new(*render.SelectorError)):
		return cli.Exit(cli.ExitUsage, err)
	case err != nil && !errors.Is(err, web.ErrPending):
		return err
	case err != nil && closeErr == nil:
		return cli.Exit(cli.ExitPending, fmt.Errorf("%w; run again later", err))
	default:
		return closeErr
	}
}
