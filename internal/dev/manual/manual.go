// Manual makes manual pages from the tools' --help, so that the two cannot
// disagree. It takes a directory for the pages, and the programs. It is not shipped.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
)

var listedVerb = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*)  `)

func main() {
	for _, program := range os.Args[2:] {
		text, err := manualPage(program, os.Args[2:])
		if err == nil {
			err = os.WriteFile(filepath.Join(os.Args[1], filepath.Base(program)+".1"), []byte(text), 0o666)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// manualPage returns the manual page of the program at path, with a section for each
// of its commands. It refers to the other programs among all.
func manualPage(path string, all []string) (string, error) {
	name := filepath.Base(path)
	title, body, err := help(path)
	if err != nil {
		return "", err
	}
	var page roff
	page.macro("TH", strings.ToUpper(name), "1", "", "pipecrawl "+cli.Version, "pipecrawl manual")
	page.WriteString(".nh\n.ad l\n") // flags and URLs must not be hyphenated
	page.macro("SH", "NAME")
	page.text(title)
	page.sections(body, "SH")

	for _, verb := range verbs(body) {
		title, body, err := help(path, verb)
		if err != nil {
			return "", err
		}
		page.macro("SH", strings.ToUpper(name+" "+verb))
		page.text(title)
		page.sections(body, "SS")
	}

	var others []string
	for _, other := range all {
		if other != path {
			others = append(others, filepath.Base(other)+"(1)")
		}
	}
	slices.Sort(others)
	page.macro("SH", "SEE ALSO")
	page.text(strings.Join(others, ", "))
	return page.String(), nil
}

// help returns the first line of a command's help, and the rest.
func help(path string, verb ...string) (title, body string, err error) {
	command := strings.Join(append([]string{filepath.Base(path)}, verb...), " ")
	out, err := exec.Command(path, append(verb, "--help")...).Output()
	if err != nil {
		return "", "", fmt.Errorf("%s --help: %w", command, err)
	}
	title, body, _ = strings.Cut(string(out), "\n\n")
	if !strings.HasPrefix(title, command+" - ") || !strings.HasPrefix(body, "Usage:") {
		return "", "", fmt.Errorf("%s --help does not open with its name and its usage", command)
	}
	return title, body, nil
}

// verbs returns the commands that the help of a tool such as sitemap lists.
func verbs(body string) (names []string) {
	if usage, _, _ := strings.Cut(body, "\n"); !strings.Contains(usage, "COMMAND") {
		return nil
	}
	for _, match := range listedVerb.FindAllStringSubmatch(body, -1) {
		names = append(names, match[1])
	}
	return names
}
