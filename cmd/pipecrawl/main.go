// Pipecrawl runs the tool or script that its first argument names.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"pipecrawl/internal/base/cli"
)

const usage = `pipecrawl - list every URL of a website, check it, and report on it

Usage: pipecrawl COMMAND [ARGUMENT...]

The jobs:
  crawl        list a site's URLs, and write its sitemap and report
  crawl-many   the same for many sites, on one machine or a cluster
  report       audit a crawl; broken links, changes, robots in access logs
  sitemap      read, write and publish sitemaps

The parts, which pass JSON Lines over pipes:
  fetch        URLs to pages
  render       pages to the same after their scripts have run
  extract      pages to links, and each page's facts
  dedupe       links to those not seen before
  scrape       pages to fields, main text or Markdown
  visits       access logs to requests

"pipecrawl help COMMAND" tells more. "pipecrawl completion SHELL" writes the
completions for bash, zsh or fish.

Examples:
  pipecrawl crawl https://example.com/
  pipecrawl crawl --audit -d audit https://example.com/ && pipecrawl report audit audit
  pipecrawl sitemap read https://example.com/ | pipecrawl fetch --no-body`

func main() {
	args := os.Args[1:]
	if len(args) > 1 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	// Before cli.Main, whose handlers would change the signals that the program inherits.
	var failure error
	if len(args) > 0 && slices.Contains(cli.Programs, args[0]) {
		path := cli.Path(args[0])
		err := syscall.Exec(path, append([]string{path}, args[1:]...), os.Environ())
		failure = fmt.Errorf("cannot run %s (%w); install pipecrawl again", args[0], err)
	}
	cli.Main(cli.Dispatcher, usage, func(_ context.Context, env cli.Env) error {
		if failure != nil {
			return failure
		}
		return run(env)
	})
}

func run(env cli.Env) error {
	if len(env.Args) == 0 || slices.Equal(env.Args, []string{"help"}) {
		env.Args = []string{"--help"}
	}
	env.Flags.SetInterspersed(false)
	args, err := env.Parse()
	switch {
	case err != nil:
		return err
	case len(args) == 0:
		return cli.Usagef("no command given; see pipecrawl --help")
	case args[0] == "completion":
		return writeCompletions(env.Stdout, args[1:])
	case strings.ContainsAny(args[0], "./"):
		return cli.Usagef("name a command first, as in: pipecrawl crawl %s", cli.ShellWord(args[0]))
	}
	return cli.Usagef("unknown command %q; use one of %s", args[0], strings.Join(cli.Programs, ", "))
}
