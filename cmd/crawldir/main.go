// Crawldir does the bookkeeping for scripts/crawl.
package main

import (
	"context"
	"fmt"
	"strconv"
	"syscall"

	"golang.org/x/term"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/driver"
)

const usage = `crawldir - the bookkeeping behind crawl

Usage: crawldir open|next|stop|progress|outbound ...

This is plumbing: crawl and crawl-many call it, and its commands may change with
them. It saves a crawl's options, takes its lock, commits each step and names
the next, shows progress and compresses finished levels.

Examples:
  crawl --status -d crawls/example.com
`

func main() {
	cli.Main("crawldir", usage, cli.Commands(append([]cli.Command{
		{Name: "open", Usage: usage, Run: open},
		step("next", 1, next),
		step("stop", 1, stop),
		step("progress", 0, progress),
		step("outbound", 0, outbound),
	}, manyCommands...)...))
}

// step is a verb that takes the crawl's directory and some more words, and speaks as crawl.
func step(name string, words int, run func(context.Context, cli.Env, *driver.Crawl) error) cli.Command {
	return cli.Command{Name: name, Usage: usage, Run: func(ctx context.Context, env cli.Env) error {
		args, err := env.Parse()
		if err != nil {
			return err
		}
		if len(args) != 1+words {
			return cli.Usagef("%s is a step of crawl; see crawl --help", name)
		}
		env.Rename("crawl")
		crawl, err := driver.Resume(args[0])
		if err != nil {
			return err
		}
		env.Args = args[1:]
		return run(ctx, env, crawl)
	}}
}

func next(_ context.Context, env cli.Env, crawl *driver.Crawl) error {
	plan, err := crawl.Next(env.Args[0])
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(env.Stdout, plan)
	return err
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
