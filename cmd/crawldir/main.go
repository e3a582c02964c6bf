// Crawldir does the bookkeeping for scripts/crawl.
package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/driver"
)

const usage = `crawldir - the bookkeeping behind crawl

Usage: crawldir open|next|stop|progress|outbound|archive ...

This is plumbing: crawl and crawl-many call it, and its commands may change with
them. It saves a crawl's options, takes its lock, commits each step and names
the next, shows progress, compresses finished levels and keeps earlier rounds.

Examples:
  crawl --status -d crawls/example.com
`

func main() {
	cli.Main("crawldir", usage, cli.Commands(append([]cli.Command{
		{Name: "open", Usage: usage, Run: open},
		{Name: "archive", Usage: usage, Run: archive},
		verb("crawl", "next", 1, driver.Resume, next),
		verb("crawl", "stop", 1, driver.Resume, stop),
		verb("crawl", "progress", 0, driver.Resume, progress),
		verb("crawl", "outbound", 0, driver.Resume, outbound),
	}, manyCommands...)...))
}

// verb is a command that takes a directory and some more words, and speaks as the script that calls it.
func verb[T any](script, name string, words int, open func(string) (T, error), run func(context.Context, cli.Env, T) error) cli.Command {
	return cli.Command{Name: name, Usage: usage, Run: func(ctx context.Context, env cli.Env) error {
		if len(env.Args) != 1+words || strings.HasPrefix(env.Args[0], "-") {
			return cli.Usagef("%s is a step of %s; see %[2]s --help", name, script)
		}
		env.Rename(script)
		dir, err := open(env.Args[0])
		if err != nil {
			return err
		}
		env.Args = env.Args[1:]
		return run(ctx, env, dir)
	}}
}

func next(_ context.Context, env cli.Env, crawl *driver.Crawl) error {
	plan, err := crawl.Next(env.Args[0])
	showNotes(env, crawl)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(env.Stdout, plan)
	return err
}

func showNotes(env cli.Env, crawl *driver.Crawl) {
	for _, note := range crawl.Notes {
		env.Warn("%s", note)
	}
}

// stop ends a run that did not finish the crawl. It takes the exit status of the step that ended it, or "signal".
func stop(_ context.Context, env cli.Env, crawl *driver.Crawl) error {
	code := cli.ExitPending
	switch status, _ := strconv.Atoi(env.Args[0]); {
	case env.Args[0] == "signal":
		return cli.Pending(crawl.Unfinished("interrupted"))
	case status > 128:
		return crawl.Unfinished(fmt.Sprintf("a stage was ended by a signal (%v)", syscall.Signal(status-128)))
	case status != cli.ExitPending:
		return cli.Exit(cli.ExitFailed, nil) // the stage has named the cause
	case crawl.Run.Step:
		code = 0
	}
	if crawl.Run.Quiet || crawl.Run.Step && !env.Terminal() {
		return cli.Exit(code, nil)
	}
	return cli.Exit(code, crawl.Unfinished("stopped"))
}

func progress(ctx context.Context, env cli.Env, crawl *driver.Crawl) error {
	crawl.ShowProgress(ctx, env.Stderr, func() int {
		if width, _, err := term.GetSize(int(env.Stderr.Fd())); err == nil && width > 0 {
			return width
		}
		return 80
	})
	return nil
}

func outbound(_ context.Context, env cli.Env, crawl *driver.Crawl) error {
	return crawl.WriteOutbound(env.Stdout)
}
