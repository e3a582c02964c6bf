// Demo serves a practice site on loopback and crawls it. Run it through scripts/demo.
package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/dev/testsite"
)

const usage = `demo - crawl a practice site, with no network

Usage: scripts/demo [options] [crawl's options]

Serves the site of a small plant nursery, with one of every fault that a report
lists, and crawls it afresh into crawls/demo.

Examples:
  scripts/demo --check-external
  scripts/demo --limit 1 --retry-after 60
  scripts/demo --endless
`

func main() { cli.Main("demo", usage, run) }

func run(ctx context.Context, env cli.Env) error {
	if len(env.Args) == 0 {
		return cli.Usagef("run scripts/demo")
	}
	limit, retryAfter := 0, time.Duration(0)
	env.Flags.Var(cli.Count(&limit, 1), "limit", "refuse all but N requests in each second")
	env.Flags.Var(cli.Duration(&retryAfter), "retry-after", "what a refusal asks for")
	endless := env.Flags.Bool("endless", false, "serve a site with five spaces that never end")
	serveOnly := env.Flags.Bool("serve", false, "only serve the site, until Ctrl-C")
	script := env.Args[0]
	ours, options := divide(env.Flags, env.Args[1:])
	env.Args = ours
	if _, err := env.Parse(); err != nil {
		return err
	}

	site := testsite.Faults()
	if *endless {
		site = testsite.Endless{}
	}
	if limit > 0 {
		site = testsite.FixedWindow(site, limit, retryAfter)
	}
	server := httptest.NewServer(site)
	env.Warn("serving the practice site at %s/", server.URL)
	if *serveOnly {
		<-ctx.Done()
		return nil
	}
	return crawl(ctx, env, script, slices.Concat([]string{"--fresh", "-d", "crawls/demo", server.URL}, options), testsite.Elsewhere(nil))
}

// crawl runs the script with a proxy that answers for all other hosts.
func crawl(ctx context.Context, env cli.Env, script string, args []string, web http.Handler) error {
	proxy := httptest.NewServer(web).URL
	cmd := exec.CommandContext(ctx, script, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Stdin, cmd.Stdout, cmd.Stderr = env.Stdin, env.Stdout, env.Stderr
	cmd.Env = append(os.Environ(), "HTTP_PROXY="+proxy, "HTTPS_PROXY="+proxy, "http_proxy="+proxy, "https_proxy="+proxy)
	var exit *exec.ExitError
	if err := cmd.Run(); !errors.As(err, &exit) {
		return err
	}
	return cli.Exit(exit.ExitCode(), nil)
}

// divide separates the demo's own flags from those for crawl.
func divide(flags *pflag.FlagSet, args []string) (ours, others []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := flags.Lookup(name)
		if !strings.HasPrefix(args[i], "-") || flag == nil && name != "help" && name != "h" {
			others = append(others, args[i])
			continue
		}
		ours = append(ours, args[i])
		if flag != nil && flag.NoOptDefVal == "" && !hasValue && i+1 < len(args) {
			i++
			ours = append(ours, args[i])
		}
	}
	return ours, others
}
