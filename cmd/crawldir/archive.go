package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/client/warc"
	"pipecrawl/internal/client/warc/styles"
	"pipecrawl/internal/client/web"
)

// archive completes the archive that --warc names, and indexes it.
func archive(ctx context.Context, env cli.Env) error {
	var client web.Options
	var maxTime time.Duration
	client.Register(env.Flags)
	env.Flags.Var(cli.Duration(&maxTime), "max-time", "start no request after this long")
	withStyles := env.Flags.Bool("styles", false, "first request what the archived style sheets name")
	if _, err := env.Parse(); err != nil {
		return err
	}
	if client.WARC == "" {
		return cli.Usagef("archive is a step of crawl; see crawl --help")
	}
	env.Rename("crawl")
	if maxTime > 0 {
		client.Deadline = time.Now().Add(maxTime)
	}
	dir := filepath.Clean(client.WARC)
	if *withStyles {
		if err := styles.Archive(ctx, dir, client); errors.Is(err, web.ErrPending) {
			return cli.Pending(nil)
		} else if err != nil {
			return err
		}
	}
	return warc.Finish(ctx, dir)
}
