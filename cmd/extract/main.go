// Extract reads page records and writes the links that they hold.
package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/result/round"
	"pipecrawl/internal/stage/extract"
)

const usage = `extract - write the links that pages hold

Usage: extract [options] [FILE...]

Reads page records, as fetch writes them, from the files or standard input, and
writes one link record for each page and target, in the order of the input.
A link to another domain has "external". A link within the domain that is not
to be followed has "skip", with the reason. One with "check" is to be requested,
but not read or listed.

With --pages and --links the two files are a journal: extract appends to them,
a page after its links, and first cuts both back to the last whole page, so a
run that was killed can go on.

Examples:
  echo https://example.com/ | fetch | extract
  echo https://example.com/ | fetch | extract | grep '"external":true'
  echo https://example.com/ | fetch | extract --assets | dedupe | fetch --no-body
  fetch frontier.jsonl | extract --exclude '/tag/' --pages pages.jsonl --links links.jsonl
`

func main() { cli.Main("extract", usage, run) }

func run(ctx context.Context, env cli.Env) error {
	options := extract.Options{Warn: env.Warn}
	var scope weburl.ScopeOptions
	env.Flags.StringVar(&options.Pages, "pages", "", "append each page's record, with its facts and without its body, to `FILE`")
	env.Flags.StringVar(&options.Links, "links", "", "append the links to `FILE`, not to standard output")
	env.Flags.StringVar(&options.Bodies, "bodies", "", "append each page's record with its body to `FILE`, as zstd (needs --pages)")
	lastDir := env.Flags.String("last", "", "copy the links and bodies of unchanged pages from the last round's index in `DIR`, as fetch --last was given it")
	env.Flags.StringVar(&options.RobotsAgent, "robots-agent", "", "obey the robots tags for `NAME`, and take noindex as that robot does (default: as Googlebot)")
	scope.Register(env.Flags)
	options.Register(env.Flags)
	files, err := env.Parse()
	if err != nil {
		return err
	}
	if err := checkFiles(&options, files); err != nil {
		return err
	}
	if options.Scope, err = scope.Scope(cli.Expand); err != nil {
		return cli.Exit(cli.ExitUsage, err)
	}
	if *lastDir != "" {
		last, err := round.OpenLast(*lastDir)
		if err != nil {
			return err
		}
		defer last.Close()
		options.Last = last
	}
	// The heap is a few pages, so it may well triple between collections; but not around a huge page.
	debug.SetGCPercent(200)
	debug.SetMemoryLimit(128 << 20)
	err = extract.Run(ctx, env.Input(files), env.Stdout, options)
	if errors.Is(err, extract.ErrUnlinked) {
		return cli.Exit(cli.ExitPending, err)
	}
	return err
}

func checkFiles(options *extract.Options, inputs []string) error {
	if options.Bodies != "" && options.Pages == "" {
		return cli.Usagef("--bodies needs --pages, which says whose bodies to keep after a kill")
	}
	named := map[string]bool{}
	for _, input := range inputs {
		named[filepath.Clean(input)] = true
	}
	for _, output := range []string{options.Pages, options.Links, options.Bodies} {
		if output == "" || output == os.DevNull {
			continue
		}
		if output == "-" {
			return cli.Usagef("- is no file to append to; links go to standard output by themselves, and for pages there write --pages /dev/stdout --links /dev/null")
		}
		if named[filepath.Clean(output)] {
			return cli.Usagef("%s is named twice; each output needs a file of its own", output)
		}
		named[filepath.Clean(output)] = true
	}
	return nil
}
