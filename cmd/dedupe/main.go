// Dedupe reads records and writes those whose URLs it has not seen before.
package main

import (
	"context"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/stage/dedupe"
)

const usage = `dedupe - pass on the URLs that have not been seen before

Usage: dedupe [options] [FILE...]

Reads records or bare URLs, and writes one record for each new URL, sorted by
URL: the one of least depth, then least from. Links that are external or have a
skip are passed over unless --all is given. Input of any size is sorted within
--memory, with the rest in $TMPDIR.

With --set, URLs are remembered from run to run. They are committed only after
the output is written, so a run that fails can be repeated.

With --held, a pattern of URLs is held back once it has had its budget. The set
keeps the held links, and a later run with a higher budget releases them. Given
the --pages that the links came from, it holds a pattern of copies much sooner.

With --ask, it makes up URLs that cannot exist for each pattern that grows. Fetch
and extract those into --answers and --answer-links, and run the same --batch
again. A pattern whose made-up URLs the site refuses needs no budget. One for
which it makes up pages is held once it shows nothing new.

Examples:
  dedupe urls.txt
  echo https://example.com/ | fetch | extract | dedupe --set seen | fetch | extract | dedupe --set seen
  grep -h '"external":true' crawls/example.com/levels/*/links.jsonl | dedupe --all | fetch --follow --no-body
  dedupe --set seen --list`

func main() { cli.Main("dedupe", usage, run) }

func run(ctx context.Context, env cli.Env) error {
	var opts dedupe.Options
	flags := env.Flags
	flags.StringVar(&opts.Set, "set", "", "remember URLs in `DIR` (default: dedupe this input only)")
	flags.StringVar(&opts.Batch, "batch", "", "call this run `NAME`; running the newest name again replaces that batch")
	flags.BoolVar(&opts.All, "all", false, "keep external and skipped links too")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "write what is new, but change neither the set nor the files of --held and --ask")
	list := flags.Bool("list", false, "write the set's URLs, one a line, and read no input")
	flags.StringVar(&opts.Held, "held", "", "hold back endless patterns, and write what this run held to `FILE`")
	opts.Register(flags)
	pages := flags.String("pages", "", "with --held, judge patterns also by the page records in `FILE`")
	flags.StringVar(&opts.Ask, "ask", "", "with --held, write the made-up URLs that have no answer yet to `FILE`")
	flags.StringVar(&opts.Answers, "answers", "", "the page records of all made-up URLs so far are in `FILE`, if it exists")
	flags.StringVar(&opts.AnswerLinks, "answer-links", "", "and their links in `FILE`")
	files, err := env.Parse()
	if err != nil {
		return err
	}
	if err := checkFlags(env, opts, *list, files); err != nil {
		return err
	}
	if *list {
		return dedupe.List(opts.Set, env.Stdout)
	}
	opts.Given = flags.Changed("pattern-budget")
	if *pages != "" {
		opts.Pages = env.Input([]string{*pages})
	}
	counts, err := dedupe.Run(ctx, env.Input(files), env.Stdout, opts)
	if err == nil && counts.Taken == 0 && counts.PassedOver > 0 && env.Terminal() && opts.Batch == "" {
		env.Warn("every link was external or had a skip; add --all to keep such links")
	}
	return err
}

func checkFlags(env cli.Env, opts dedupe.Options, list bool, files []string) error {
	switch {
	case env.Flags.Changed("set") && opts.Set == "":
		return cli.Usagef("--set is empty; name a directory")
	case opts.Set == "" && (list || opts.Batch != ""):
		return cli.Usagef("--list and --batch need a set; name one with --set")
	case list && len(files) > 0:
		return cli.Usagef("--list reads no input; leave out %s", files[0])
	case env.Flags.Changed("pattern-budget") && opts.Held == "":
		return cli.Usagef("--pattern-budget needs a place for what is over it; name one with --held")
	case env.Flags.Changed("pages") && opts.Held == "":
		return cli.Usagef("--pages serves only to hold endless patterns; add --held FILE")
	case opts.Ask+opts.Answers != "" && opts.Held == "":
		return cli.Usagef("--ask and --answers serve only to hold endless patterns; add --held FILE")
	case (opts.Answers == "") != (opts.AnswerLinks == ""), opts.Ask != "" && opts.Answers == "":
		return cli.Usagef("made-up URLs are judged by their pages and their links; name both --answers and --answer-links")
	}
	return nil
}
