package many

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/store/durable"
)

// Crawl runs the crawl script on one site. A crawl that fails is noted, and is
// no error here: the other sites go on.
func (d Dir) Crawl(ctx context.Context, env cli.Env, script, site string) error {
	p, err := d.plan()
	if err != nil {
		return err
	}
	if err := durable.Remove(d.work(site + failedEnding)); err != nil { // from before a requeue
		return err
	}
	log, err := os.Create(d.work(site + logEnding))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // only the crawl writes

	ctx, stop := whileParentLives(ctx)
	defer stop()
	crawl := exec.CommandContext(ctx, script, append(p.Flags, "--quiet", "-d", d.crawl(site))...)
	crawl.Stdout, crawl.Stderr = log, log
	crawl.Cancel = func() error { return crawl.Process.Signal(syscall.SIGTERM) }
	err = crawl.Run()
	if ctx.Err() != nil {
		return nil
	}
	if err := d.noteFailure(site, err); err != nil {
		return err
	}
	if env.Terminal() && !p.Quiet {
		env.Warn("%s: %s", site, d.state(site))
	}
	return nil
}

// whileParentLives ends when xargs does, which hands on no signal to what it has started.
func whileParentLives(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(ctx)
	go func(parent int) {
		for ctx.Err() == nil && os.Getppid() == parent {
			time.Sleep(100 * time.Millisecond)
		}
		stop()
	}(os.Getppid())
	return ctx, stop
}

// noteFailure keeps the cause of a failure, which is the last line of the crawl's log.
func (d Dir) noteFailure(site string, ended error) error {
	var exit *exec.ExitError
	if ended == nil || errors.As(ended, &exit) && cli.LeftPending(exit.ProcessState) {
		return nil
	}
	logged, _ := os.ReadFile(d.work(site + logEnding)) // without it, the exit status is the cause
	return d.fail(site, cmp.Or(strings.TrimPrefix(lastLine(logged), "crawl: "), ended.Error()))
}
