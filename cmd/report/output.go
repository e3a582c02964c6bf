package main

import (
	"cmp"
	"io"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/durable"
)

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
	return durable.WriteOutput(path, write)
}
