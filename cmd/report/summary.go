package main

import (
	"context"
	"io"
	"os"

	"golang.org/x/term"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report/summary"
)

const summaryUsage = `report summary - say whether a crawl is complete, and give its figures

Usage: report summary [options] DIR...

For one crawl: whether it is complete, or why not and the command that goes on;
what changed since the last round; what limited it; its levels and statuses;
and whom it links to. For several crawls, a table that compares them.

Examples:
  report summary crawls/example.com
  report summary --json crawls/*/ | jq -r '[.site, .internal_urls, .ratio] | @tsv'`

func runSummary(_ context.Context, env cli.Env) error {
	asJSON := env.Flags.Bool("json", false, "write one flat JSON object per crawl")
	brief := env.Flags.Bool("brief", false, "leave out the figures that take a reading of every link")
	out := outFlag(env, "standard output")
	_, crawls, err := open(env)
	if err != nil {
		return err
	}
	read := summary.Full
	if *brief {
		read = summary.Brief
	}
	all := make([]*summary.Summary, len(crawls))
	for i, c := range crawls {
		if all[i], err = read(c); err != nil {
			return err
		}
		if err := all[i].ReadChanges(); err != nil {
			return err
		}
	}
	return output(env, *out, func(w io.Writer) error {
		switch {
		case *asJSON:
			return summary.WriteJSON(w, all)
		case len(all) > 1:
			return summary.WriteTable(w, all)
		}
		return all[0].WriteText(w, *out == "" && useColour(env))
	})
}

func useColour(env cli.Env) bool {
	return term.IsTerminal(int(env.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
