// Manual makes manual pages from the tools' --help, so that the two cannot
// disagree. It takes a directory for the pages, and the programs. It is not shipped.
package main

import (
	"flag"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/help"
)

func main() {
	prefix := flag.String("prefix", "", "put this before the name of each page but the dispatcher's")
	flag.Parse()
	names := map[string]string{}
	for _, program := range flag.Args()[1:] {
		if names[program] = filepath.Base(program); names[program] != cli.Dispatcher {
			names[program] = *prefix + names[program]
		}
	}
	for program, name := range names {
		page, err := help.Read(program)
		if err == nil {
			err = os.WriteFile(filepath.Join(flag.Arg(0), name+".1"), []byte(manualPage(name, page, slices.Sorted(maps.Values(names)))), 0o666)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// manualPage has a section for each of the program's verbs, and refers to the other pages among all.
func manualPage(name string, program help.Page, all []string) string {
	var page roff
	page.macro("TH", strings.ToUpper(name), "1", "", "pipecrawl "+cli.Version, "pipecrawl manual")
	page.WriteString(".nh\n.ad l\n") // flags and URLs must not be hyphenated
	page.macro("SH", "NAME")
	page.WriteString(name + " \\- " + escape(program.Purpose()) + "\n")
	page.sections(program.Body, "SH")
	for _, verb := range program.Verbs {
		page.macro("SH", strings.ToUpper(verb.Command))
		page.text(verb.Title)
		page.sections(verb.Body, "SS")
	}
	page.macro("SH", "SEE ALSO")
	page.text(strings.Join(slices.DeleteFunc(all, func(other string) bool { return other == name }), "(1), ") + "(1)")
	return page.String()
}
