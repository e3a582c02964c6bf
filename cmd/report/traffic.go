package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/listing"
	"pipecrawl/internal/report/robotstxt"
	"pipecrawl/internal/report/traffic"
	"pipecrawl/internal/store/table"
)

const trafficUsage = `report traffic - say what the requests in access logs were for

Usage: report traffic [options] DIR

Writes a record for each robot (absent for other visitors), section and kind, with
requests, bytes and peak, the most in one second. The crawl decides the kind: page,
asset, redirect, dead, copy, endless, forbidden or unknown. As text it says what
share robots took, where they wasted it, and how many people were refused.

Examples:
  report traffic --format text --log '/var/log/nginx/access.log*' crawls/example.com
  report traffic crawls/example.com | grep '"kind":"endless"'`

const robotsUsage = `report robots - propose rules for robots.txt, or try a file against a crawl

Usage: report robots [options] DIR

Writes the site's robots.txt with rules that shut out its endless patterns, each
under its proof. No rule forbids a page of the crawl's sitemap, a file that one
loads, or the only way to one. With --try it writes a record for each such URL
that FILE forbids and today's rules do not, and exits 4 if there is one.

Examples:
  report robots --log access.log crawls/example.com >robots.txt
  report robots --try public/robots.txt --agent Googlebot --format text crawls/example.com`

// logCommand is what the commands that read logs have in common.
type logCommand struct {
	format, out *string
	logs        traffic.Logs
	crawl       *report.Crawl
}

func openWithLogs(env cli.Env) (*logCommand, error) {
	c := &logCommand{format: formatFlag(env), out: outFlag(env, "standard output"), logs: traffic.Logs{Stdin: env.Stdin}}
	env.Flags.StringArrayVar(&c.logs.Patterns, "log", nil, "read the access log `FILE`, or those of a quoted glob (repeatable; default: the crawl's own --log)")
	_, crawls, err := open(env)
	switch {
	case err != nil:
		return nil, err
	case len(crawls) > 1, env.Flags.NArg() > 1:
		return nil, cli.Usagef("name one crawl directory, and put a glob for --log in quotes")
	}
	if c.crawl = crawls[0]; c.logs.Patterns == nil {
		c.logs.Patterns = c.crawl.Settings.Logs
	}
	return c, checkFormat(*c.format)
}

func formatFlag(env cli.Env) *string {
	return env.Flags.String("format", "jsonl", "write `FORMAT`: "+strings.Join(listing.Formats, ", "))
}

func checkFormat(format string) error {
	if !slices.Contains(listing.Formats, format) {
		return cli.Usagef("unknown --format %q; use %s", format, strings.Join(listing.Formats, ", "))
	}
	return nil
}

func warnAll(env cli.Env, notes []string) {
	for _, note := range notes {
		env.Warn("%s", note)
	}
}

func runTraffic(_ context.Context, env cli.Env) error {
	save := env.Flags.Bool("save", false, "write nothing, but keep the result in the crawl's directory for its audit and report, as crawl --log does")
	c, err := openWithLogs(env)
	if err != nil {
		return err
	} else if c.logs.Patterns == nil {
		return cli.Usagef("name an access log with --log FILE")
	}
	c.logs.Findings = *save
	t, err := traffic.Read(c.crawl, c.logs)
	if err != nil {
		return err
	} else if *save {
		return t.Save(c.crawl)
	}
	if !c.crawl.Ended() {
		env.Warn("%s is unfinished, so more requests are unknown than need be", cli.ShellWord(c.crawl.Path()))
	}
	warnAll(env, t.Notes)
	return output(env, *c.out, func(w io.Writer) error { return t.Write(w, *c.format) })
}

func runRobots(_ context.Context, env cli.Env) error {
	try := env.Flags.String("try", "", "check the robots.txt in `FILE`, and propose nothing")
	agent := env.Flags.String("agent", "Googlebot", "with --try, read both files as the robot `NAME` does")
	c, err := openWithLogs(env)
	if err != nil {
		return err
	}
	site, err := robotstxt.Open(c.crawl)
	if err != nil {
		return err
	}
	if env.Flags.Changed("try") {
		return c.tryRobots(env, site, *try, *agent)
	}
	proposal, err := site.Propose()
	if err != nil {
		return err
	}
	if c.logs.Patterns != nil {
		notes, err := proposal.Count(c.logs)
		if err != nil {
			return err
		}
		warnAll(env, notes)
	}
	warnAll(env, proposal.Unsolved())
	return exactOutput(env, *c.out, func(w io.Writer) error {
		_, err := w.Write(proposal.Text())
		return err
	})
}

func (c *logCommand) tryRobots(env cli.Env, site *robotstxt.Site, file, agent string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("--try: %w", err)
	}
	if !site.KnowsAssets() {
		env.Warn("the files that pages load are not checked, since the crawl had neither --assets nor --audit")
	}
	harms := site.Try(text, agent)
	err = output(env, *c.out, func(w io.Writer) (err error) {
		if *c.format == "csv" {
			_, err = io.WriteString(w, table.ByteOrderMark+"url,kind,rule,for\n")
		}
		for i := 0; i < len(harms) && err == nil; i++ {
			switch h := harms[i]; *c.format {
			case "csv":
				err = table.NewWriter(w).Row(h.URL, h.Kind, h.Rule, h.For)
			case "text":
				_, err = fmt.Fprintln(w, cli.Printable(h.String()))
			default:
				_, err = fmt.Fprintln(w, report.JSON(h))
			}
		}
		return err
	})
	if err != nil || len(harms) == 0 {
		return err
	}
	return cli.Exit(cli.ExitBroken, fmt.Errorf("%s would keep %s from %s", file, agent, report.Count(len(harms), "URL(s) that the site needs")))
}
