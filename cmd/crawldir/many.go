package main

import (
	"context"
	"os/exec"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/driver/many"
)

const manyUsage = `crawl-many - crawl many sites, on one machine or a Slurm cluster, and compare them

Usage: crawl-many -d DIR [options] SITES_FILE [crawl options] [-- sbatch options]

Crawls each site of the file, a URL a line, into DIR/SITE, and then compares them
in DIR/report.html and in a table. Lines that name one site become one crawl. A
site that fails does not stop the others, and the same command goes on with what
is unfinished.

The options of crawl (see crawl --help) hold for each site by itself, except
--seeds, --list, --root, --preview, --site, --publish and --base, which are
refused. A --header goes to every site of the file.

With --engine slurm, DIR and the tools must be at the same paths on every node.
The sites are a job array, and the comparison is a job that depends on it.

Exit status: 0 when every site is done; 1 when one failed; 75 when some are
unfinished or the directory is busy; 3 when all are done but lines of the file
were skipped; 2 for wrong usage.

Examples:
  crawl-many -d crawls sites.txt
  crawl-many -d crawls --jobs 20 sites.txt --max-pages 1000 --delay 500ms
  crawl-many -d /shared/crawls --engine slurm sites.txt -- --partition=long --time=8:00:00
  crawl-many -d crawls --status
`

// manyCommands are the verbs behind scripts/crawl-many.
var manyCommands = []cli.Command{
	{Name: "many-open", Usage: usage, Run: manyOpen},
	manyStep("many-crawl", 2, func(ctx context.Context, env cli.Env, dir many.Dir) error {
		return dir.Crawl(ctx, env, env.Args[0], env.Args[1])
	}),
	manyStep("many-detach", 0, func(_ context.Context, env cli.Env, dir many.Dir) error { return dir.Submitted(env) }),
	manyStep("many-await", 0, func(ctx context.Context, env cli.Env, dir many.Dir) error { return dir.Await(ctx, env) }),
	manyStep("many-end", 0, func(_ context.Context, env cli.Env, dir many.Dir) error { return dir.End(env) }),
	manyStep("many-interrupted", 0, func(_ context.Context, _ cli.Env, dir many.Dir) error { return dir.Interrupted() }),
}

func manyStep(name string, words int, run func(context.Context, cli.Env, many.Dir) error) cli.Command {
	return verb("crawl-many", name, words, func(path string) (many.Dir, error) { return many.Dir(path), nil }, run)
}

// manyOpen takes the interpreter and the script, and becomes that script again.
func manyOpen(ctx context.Context, env cli.Env) error {
	env, script, err := takeOver(env, "crawl-many", manyUsage)
	if err != nil {
		return err
	}
	var request many.Request
	request.Register(env.Flags, env.Typed)
	args, err := env.Parse()
	if err != nil {
		return err
	}
	if err := request.Check(args); err != nil {
		return err
	}
	if request.Status {
		return manyStatus(env, request.Dir)
	}
	args, lock, err := request.Open(ctx, env)
	if err != nil {
		return err
	}
	return script.back(lock, args, "PIPECRAWL_MANY=open")
}

func manyStatus(env cli.Env, dir many.Dir) error {
	crawls, err := dir.Crawls()
	if err != nil {
		return err
	}
	table := exec.Command(reportTool, append([]string{"summary"}, crawls...)...)
	table.Stdout, table.Stderr = env.Stdout, env.Stderr
	if table.Run() != nil {
		return cli.Exit(cli.ExitFailed, nil) // report has named the cause
	}
	_, err = dir.NameFailures(env)
	return err
}
