package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/diff"
	"pipecrawl/internal/round"
)

const diffUsage = `report diff - what changed between two rounds, or two crawls

Usage: report diff [options] [OLD] DIR

With one directory, compares its last two finished rounds; with two, those
crawls. Writes a record for each difference, sorted by URL, and nothing if there
is none. Between crawls of different hosts, paths are compared, unless the newer
crawl has requested the old URLs too.

  added        answers 2xx now, and did not
  removed      answered 2xx, and is dead or no longer linked
  changed      differs in title, description, h1, canonical, noindex or main text
  moved        redirects to the same content
  misdirected  redirects to other content
  broken       is newly dead, and was no page
  fixed        is no longer dead

Exits 4 if --fail-on names a change that occurs, and 75 if a crawl is unfinished.

Examples:
  report diff --format text crawls/example.com
  report diff --fail-on removed,noindex crawls/production crawls/staging
  crawl -d new --seeds old/urls.txt https://new.example.com/ && report diff --redirects nginx old new`

func init() { commands = append(commands, cli.Command{Name: "diff", Usage: diffUsage, Run: runDiff}) }

func runDiff(_ context.Context, env cli.Env) error {
	formatName := env.Flags.String("format", "jsonl", "write `FORMAT`: jsonl, text or csv")
	server := env.Flags.String("redirects", "", "write the suggestions as rules for `SERVER`: nginx, apache or netlify")
	failOn := env.Flags.StringSlice("fail-on", nil, "exit 4 if one of these `CHANGES` occurs: any of the above, or noindex")
	out := outFlag(env, "standard output")
	_, crawls, err := open(env)
	if err != nil {
		return err
	}
	format, err := diffFormat(*formatName, *server)
	if err != nil {
		return err
	}
	words := append(slices.Clone(diff.Changes), diff.NoIndex)
	for i, word := range *failOn {
		if (*failOn)[i] = strings.ToLower(strings.TrimSpace(word)); !slices.Contains(words, (*failOn)[i]) {
			return cli.Usagef("--fail-on: unknown change %q; use %s", word, strings.Join(words, ", "))
		}
	}
	rounds, err := roundsToCompare(crawls)
	if err != nil {
		return err
	}
	defer rounds.Close()
	var summary *diff.Summary
	err = output(env, *out, func(w io.Writer) (err error) {
		buffer := bufio.NewWriter(w)
		summary, err = diff.Compare(rounds[1], rounds[0], format(buffer))
		return errors.Join(err, buffer.Flush())
	})
	if err != nil {
		return err
	}
	for _, limit := range summary.Limits() {
		env.Warn("%s", limit)
	}
	return diffExit(summary, *failOn)
}

func diffFormat(name, server string) (diff.Format, error) {
	flag, formats := "--format", diff.Formats
	if server != "" {
		flag, formats, name = "--redirects", diff.Redirects, server
	}
	if format := formats[strings.ToLower(name)]; format != nil {
		return format, nil
	}
	return nil, cli.Usagef("unknown %s %q; use %s", flag, name, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
}

// roundsToCompare returns two, the newer first.
func roundsToCompare(crawls []*report.Crawl) (rounds round.Snapshots, err error) {
	switch len(crawls) {
	case 1:
		if rounds, err = diff.LastTwo(crawls[0]); err != nil || len(rounds) == 2 {
			return rounds, err
		}
		rounds.Close()
		if !crawls[0].Ended() {
			return nil, unfinishedRound(crawls[0])
		}
		return nil, fmt.Errorf("%[1]s has only one finished round; make another with: crawl -d %[1]s --again", cli.ShellWord(crawls[0].Path()))
	case 2:
		for _, c := range slices.Backward(crawls) {
			if !c.Ended() {
				rounds.Close()
				return nil, unfinishedRound(c)
			}
			s, err := round.Read(c.Snapshot)
			if err != nil {
				rounds.Close()
				return nil, err
			}
			rounds = append(rounds, s)
		}
		return rounds, nil
	}
	return nil, cli.Usagef("name one crawl directory, or an old and a new one; see report diff --help")
}

func unfinishedRound(c *report.Crawl) error {
	return cli.Exit(cli.ExitPending, fmt.Errorf("%[1]s is unfinished; go on with: crawl -d %[1]s", cli.ShellWord(c.Path())))
}

func diffExit(summary *diff.Summary, failOn []string) error {
	var found []string
	for _, word := range failOn {
		if n := summary.Counts[word]; n > 0 {
			found = append(found, report.Number(n)+" "+word)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return cli.Exit(cli.ExitBroken, fmt.Errorf("found %s", strings.Join(found, ", ")))
}
