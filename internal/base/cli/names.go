package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Dispatcher is the program that runs all others.
const Dispatcher = "pipecrawl"

// Programs are the tools and scripts that people run.
var Programs = []string{"crawl", "crawl-many", "report", "sitemap", "fetch", "render", "extract", "dedupe", "scrape", "visits"}

// Path returns where one of our programs is: beside this one, or among a checkout's scripts. It is "" if there is none.
func Path(program string) string {
	self, _ := os.Executable() // else nothing is found
	self, _ = filepath.EvalSymlinks(self)
	for _, path := range []string{filepath.Join(self, "..", program), filepath.Join(self, "..", "..", "scripts", program)} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && self != "" {
			return path
		}
	}
	return ""
}

// onPath reports whether a program's name runs ours.
func onPath(program string) bool {
	found, _ := exec.LookPath(program)
	theirs, err := os.Stat(found)
	ours, _ := os.Stat(Path(program))
	return err == nil && os.SameFile(theirs, ours)
}

// Advice returns a command line that this user can paste: with the program's own name, after the dispatcher's, or with its path.
func Advice(program string, args ...string) string {
	switch path := Path(program); {
	case path == "" || onPath(program):
	case onPath(Dispatcher):
		program = Dispatcher + " " + program
	default:
		program = ShellWord(path)
	}
	for _, arg := range args {
		program += " " + ShellWord(arg)
	}
	return program
}

var commandStart = regexp.MustCompile(`(?m)(^Usage: |^ +|\| |&& )(` + strings.Join(Programs, "|") + `)( \S|$)`)

// dispatched rewrites the commands in a help's usage and examples for a user who has only the dispatcher.
func dispatched(lines string) string {
	if !onPath(Dispatcher) {
		return lines
	}
	return commandStart.ReplaceAllStringFunc(lines, func(start string) string {
		parts := commandStart.FindStringSubmatch(start)
		return parts[1] + Advice(parts[2]) + parts[3]
	})
}
