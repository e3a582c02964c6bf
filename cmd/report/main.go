// Report answers questions about crawls: summaries, broken links, SQLite, HTML and graphs.
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/durable"
	"pipecrawl/internal/report"
)

const usage = `report - answer questions about one crawl or many

Usage: report COMMAND [options] DIR...

Commands:
%s
Each DIR is a crawl directory. It may be running, interrupted or compressed.
"report COMMAND --help" tells more.

Examples:
  report summary crawls/example.com
  report broken crawls/example.com | head
  report html --out sites.html crawls/*/`

var commands = []cli.Command{
	{Name: "summary", Usage: summaryUsage, Run: runSummary},
	{Name: "broken", Usage: brokenUsage, Run: runBroken},
	{Name: "why", Usage: whyUsage, Run: runWhy},
	{Name: "list", Usage: listUsage, Run: runList},
	{Name: "db", Usage: dbUsage, Run: runDB},
	{Name: "html", Usage: htmlUsage, Run: runHTML},
	{Name: "graph", Usage: graphUsage, Run: runGraph},
	{Name: "similar", Usage: similarUsage, Run: runSimilar},
}

func main() {
	var list strings.Builder
	for _, c := range commands {
		title, _, _ := strings.Cut(c.Usage, "\n")
		_, purpose, _ := strings.Cut(title, " - ")
		fmt.Fprintf(&list, "  %-9s %s\n", c.Name, purpose)
	}
	cli.Main("report", fmt.Sprintf(usage, &list), cli.Commands(commands...))
}

// open reads the flags, and the crawls that the arguments name after the first few.
func open(env cli.Env, leading ...string) ([]string, []*report.Crawl, error) {
	args, err := env.Parse()
	if err != nil {
		return nil, nil, err
	}
	if len(args) <= len(leading) {
		return nil, nil, cli.Usagef("name %s; see %s --help", strings.Join(append(leading, "a crawl directory"), " and "), env.Flags.Name())
	}
	if last := len(args) - 1; len(leading) == 1 && isCrawl(args[0]) && !isCrawl(args[last]) {
		args = append([]string{args[last]}, args[:last]...) // the directory was typed first
	}
	crawls, err := report.Open(directories(env, args[len(leading):])...)
	return args[:len(leading)], crawls, err
}

func isCrawl(path string) bool {
	_, err := crawldir.Open(path)
	return err == nil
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
