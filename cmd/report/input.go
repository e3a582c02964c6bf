package main

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
)

// open reads the flags, and the crawls that the arguments name after the first few.
func open(env cli.Env, leading ...string) ([]string, []*report.Crawl, error) {
	args, err := env.Parse()
	if err != nil {
		return nil, nil, err
	}
	return openArgs(env, args, leading...)
}

// openArgs is open for a command that has read its flags.
func openArgs(env cli.Env, args []string, leading ...string) ([]string, []*report.Crawl, error) {
	if len(args) <= len(leading) {
		return nil, nil, cli.Usagef("name %s; see %s --help", strings.Join(append(leading, "a crawl directory"), " and "), env.Command())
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

func ignorePatterns(patterns []string) ([]*regexp.Regexp, error) {
	patterns, err := cli.Expand(patterns)
	if err != nil {
		return nil, err
	}
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		if strings.HasPrefix(pattern, `{"`) {
			return nil, cli.Usagef("--ignore takes a regular expression a line, and was given records; "+
				"to pass over known faults, use: %s", cli.Advice("report", "audit", "--baseline", "FILE"))
		}
		if compiled[i], err = regexp.Compile(pattern); err != nil {
			return nil, cli.Usagef("--ignore: %v", err)
		}
		if compiled[i].MatchString("") {
			return nil, cli.Usagef("--ignore %q matches the empty text, so it would hide faults of any URL; is a variable unset?", pattern)
		}
	}
	return compiled, nil
}
