// Report answers questions about crawls: summaries, broken links, SQLite, HTML and graphs.
package main

import (
	"cmp"
	"io"
	"os"
	"slices"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/durable"
	"pipecrawl/internal/report"
)

const usage = `report - answer questions about one crawl or many

Usage: report COMMAND [options] DIR...

Commands:
  summary   whether a crawl is complete, and its figures
  broken    broken links, each with the page that holds it
  why       how a URL was reached, or why it was not fetched
  db        an SQLite database of pages and links
  html      a report in one file that opens offline
  graph     who links to which domain, as GraphML, DOT or embeddings
  similar   the sites and domains nearest to one

Each DIR is a crawl directory. It may be running, interrupted or compressed.
"report COMMAND --help" tells more.

Examples:
  report summary crawls/example.com
  report broken crawls/example.com | head
  report html --out sites.html crawls/*/`

func main() {
	cli.Main("report", usage, cli.Commands(
		cli.Command{Name: "summary", Usage: summaryUsage, Run: runSummary},
		cli.Command{Name: "broken", Usage: brokenUsage, Run: runBroken},
		cli.Command{Name: "why", Usage: whyUsage, Run: runWhy},
		cli.Command{Name: "db", Usage: dbUsage, Run: runDB},
		cli.Command{Name: "html", Usage: htmlUsage, Run: runHTML},
		cli.Command{Name: "graph", Usage: graphUsage, Run: runGraph},
		cli.Command{Name: "similar", Usage: similarUsage, Run: runSimilar},
	))
}

// open reads the flags, and the crawls that the arguments name after the first few.
func open(env cli.Env, leading ...string) ([]string, []*report.Crawl, error) {
	args, err := env.Parse()
	if err != nil {
		return nil, nil, err
	}
	if len(args) <= len(leading) {
		want := "a crawl directory"
		if len(leading) > 0 {
			want = leading[0] + " and " + want
		}
		return nil, nil, cli.Usagef("name %s; see %s --help", want, env.Flags.Name())
	}
	crawls, err := report.Open(directories(env, args[len(leading):])...)
	return args[:len(leading)], crawls, err
}

// directories passes over the files that a pattern such as crawls/* matches besides.
func directories(env cli.Env, paths []string) []string {
	isFile := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.IsDir()
	}
	dirs := slices.DeleteFunc(slices.Clone(paths), isFile)
	if len(dirs) == 0 {
		return paths
	}
	if n := len(paths) - len(dirs); n > 0 {
		env.Warn("passed over %s, such as %s; a crawl is a directory", report.Count(n, "file(s)"), paths[slices.IndexFunc(paths, isFile)])
	}
	return dirs
}

func outFlag(env cli.Env, otherwise string) *string {
	return env.Flags.StringP("out", "o", "", "write to `FILE` (default: "+otherwise+")")
}

// outFile returns where a file goes: to --out, else into the one crawl's directory.
func outFile(out string, crawls []*report.Crawl, name string) (string, error) {
	if out == "" && len(crawls) > 1 {
		return "", cli.Usagef("several crawls make one %s; say where with --out FILE", name)
	}
	return cmp.Or(out, crawls[0].Path(name)), nil
}

// output replaces the file at path with what write gives, or sends that to standard output.
func output(env cli.Env, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(env.Stdout)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0) // such as /dev/null, which must not be replaced
		if err != nil {
			return err
		}
		defer func() { _ = device.Close() }() // nothing is buffered
		return write(device)
	}
	return durable.Write(path, 0o666, write)
}
