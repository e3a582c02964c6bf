// Package help reads the --help of our programs, from which manual pages and completions are made, so that none can disagree.
package help

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A Page is the help of a program, or of one of its verbs.
type Page struct {
	Command     string // as in "sitemap write"
	Title, Body string // the first line, and the rest
	Verbs       []Page
}

// A Flag is one entry of a help's options.
type Flag struct {
	Name, Value, Text string // without dashes; the word for its value, if it takes one; its first line
}

var (
	listedVerb = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*)  `)
	listedFlag = regexp.MustCompile(`(?m)^  (?:-\w,|   ) --([a-z-]+)(?: (\S+))?\s\s+(.*)$`)
)

// Read runs the program at path, and each verb that its help lists.
func Read(path string, verb ...string) (Page, error) {
	p := Page{Command: strings.Join(append([]string{filepath.Base(path)}, verb...), " ")}
	out, err := exec.Command(path, append(verb, "--help")...).Output()
	if err != nil {
		return p, fmt.Errorf("%s --help: %w", p.Command, err)
	}
	p.Title, p.Body, _ = strings.Cut(string(out), "\n\n")
	if !strings.HasPrefix(p.Title, p.Command+" - ") || !strings.HasPrefix(p.Body, "Usage:") {
		return p, fmt.Errorf("%s --help does not open with its name and its usage", p.Command)
	}
	if usage, _, _ := strings.Cut(p.Body, "\n"); !strings.Contains(usage, "COMMAND [options]") {
		return p, nil
	}
	for _, match := range listedVerb.FindAllStringSubmatch(p.Body, -1) {
		page, err := Read(path, match[1])
		if err != nil {
			return p, err
		}
		p.Verbs = append(p.Verbs, page)
	}
	return p, nil
}

// Name is the last word of the command.
func (p Page) Name() string { return p.Command[strings.LastIndexByte(p.Command, ' ')+1:] }

// Purpose is what the title says after the command.
func (p Page) Purpose() string { return strings.TrimPrefix(p.Title, p.Command+" - ") }

// Flags returns the command's options.
func (p Page) Flags() (all []Flag) {
	for _, match := range listedFlag.FindAllStringSubmatch(p.Body, -1) {
		all = append(all, Flag{match[1], match[2], match[3]})
	}
	return all
}
