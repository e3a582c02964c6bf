package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/diff"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/crawldir"
)

const diffUsage = `report diff - what changed between two rounds, or two crawls

Usage: report diff [options] [OLD] DIR

With one directory, compares its last two finished rounds; with two, those
crawls. Writes a record for each difference, sorted by URL, and nothing if there
is none. Between crawls of different hosts, paths are compared, unless the newer
crawl has requested the old URLs too.

  added        answers 2xx now, and did not
  removed      answered 2xx, and is dead or no longer linked
  changed      differs in title, description, h1, canonical, noindex, main text,
               or a file's size
  moved        redirects to the same content
  misdirected  redirects to other content
  broken       is newly dead, and was no page
  fixed        is no longer dead

If both rounds kept --text or --markdown, "text" has the passages that changed.

Exits 4 if --fail-on names a change that occurs, and 75 if a crawl is unfinished.

Examples:
  report diff --format text crawls/example.com
  report diff --fail-on removed,noindex crawls/production crawls/staging
  crawl -d new --seeds old/urls.txt https://new.example.com/ && report diff --redirects nginx old new`

func runDiff(_ context.Context, env cli.Env) error {
	formatName := env.Flags.String("format", "jsonl", "write `FORMAT`: jsonl, text or csv")
	server := env.Flags.String("redirects", "", "write the suggestions as rules for `SERVER`: nginx, apache or netlify")
	failOn := env.Flags.StringSlice("fail-on", nil, "exit 4 if one of these `CHANGES` occurs: any of the above, or noindex")
	out := outFlag(env, "standard output")
	paths, err := env.Parse()
	if err != nil {
		return err
	}
	format, err := choose("--format", *formatName, diff.Formats)
	var rule diff.Server
	if *server != "" && err == nil {
		rule, err = choose("--redirects", *server, diff.Servers)
	}
	if err != nil {
		return err
	}
	words := append(slices.Clone(diff.Changes), diff.NoIndex)
	for i, word := range *failOn {
		(*failOn)[i] = strings.ToLower(strings.TrimSpace(word))
		if !slices.Contains(words, (*failOn)[i]) {
			return cli.Usagef("--fail-on: unknown change %q; use %s", word, strings.Join(words, ", "))
		}
	}
	rounds, err := roundsToCompare(paths)
	if err != nil {
		return err
	}
	defer rounds.Close()
	var summary *diff.Summary
	if rule == nil {
		err = output(env, *out, func(w io.Writer) (err error) {
			buffer := bufio.NewWriter(w)
			summary, err = diff.Compare(rounds[0], rounds[1:], format(buffer))
			return errors.Join(err, buffer.Flush())
		})
	} else {
		var redirects diff.Redirects
		if summary, err = diff.Compare(rounds[0], rounds[1:], redirects.Add); err == nil {
			err = exactOutput(env, *out, func(w io.Writer) error { return redirects.Write(w, rule) })
		}
	}
	if err != nil {
		return err
	}
	if n := summary.Counts[diff.Forbidden]; n > 0 {
		env.Warn("robots.txt now forbids %s, such as %s", report.Count(n, "earlier page(s)"), summary.Examples[diff.Forbidden][0].URL)
	}
	for _, limit := range summary.Limits() {
		env.Warn("%s", limit)
	}
	return diffExit(summary, *failOn)
}

func choose[T any](flag, name string, among map[string]T) (T, error) {
	chosen, found := among[strings.ToLower(name)]
	if !found {
		return chosen, cli.Usagef("unknown %s %q; use %s", flag, name, strings.Join(slices.Sorted(maps.Keys(among)), ", "))
	}
	return chosen, nil
}

// roundsToCompare returns two or more, the newest first.
func roundsToCompare(paths []string) (result.Rounds, error) {
	switch len(paths) {
	case 1:
		return roundsOf(paths[0])
	case 2:
		old, err := oneRound(paths[0])
		if err != nil {
			return nil, err
		}
		current, err := oneRound(paths[1])
		if err != nil {
			old.Close()
			return nil, err
		}
		return result.Rounds{current, old}, nil
	}
	return nil, cli.Usagef("name one crawl directory, or an old and a new one; see %s", cli.Advice("report", "diff", "--help"))
}

func roundsOf(path string) (result.Rounds, error) {
	crawls, err := report.Open(path)
	if err != nil {
		return nil, err
	}
	rounds, err := diff.Finished(crawls[0])
	if err != nil || len(rounds) >= 2 {
		return rounds, err
	}
	rounds.Close()
	advice := "--again"
	if !crawls[0].Ended() {
		return nil, unfinishedRound(crawls[0])
	} else if crawls[0].Settings.KeepRounds == 0 {
		advice += " --keep-rounds 1"
	}
	return nil, fmt.Errorf("%s has only one finished round; make another with: %s %s", cli.ShellWord(path), cli.Advice("crawl", "-d", path), advice)
}

// oneRound takes a crawl directory, or a round that one has kept.
func oneRound(path string) (*result.Result, error) {
	if filepath.Base(filepath.Dir(filepath.Clean(path))) == crawldir.Rounds {
		if s, err := result.Kept(crawldir.Dir(path), crawldir.Dir(path)); s != nil || err != nil {
			return s, err
		}
	}
	crawls, err := report.Open(path)
	if err != nil {
		return nil, err
	} else if !crawls[0].Ended() {
		return nil, unfinishedRound(crawls[0])
	}
	return crawls[0].Result()
}

func unfinishedRound(c *report.Crawl) error {
	return cli.Exit(cli.ExitPending, fmt.Errorf("%s is unfinished; go on with: %s", cli.ShellWord(c.Path()), cli.Advice("crawl", "-d", c.Path())))
}

func diffExit(summary *diff.Summary, failOn []string) error {
	if slices.Contains(failOn, diff.NoIndex) {
		failOn = append(failOn, diff.Forbidden)
	}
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
