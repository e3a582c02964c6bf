package main

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"pipecrawl/internal/base/record"
)

// extract reads the Java manual's pages from a file, on one core and on two.
func (b *bench) extract() error {
	pages := filepath.Join(b.scratch, "pages.jsonl")
	if err := writePages(pages, javaManual+"/"); err != nil {
		return err
	}
	on := func(name, cores string, args ...string) contestant {
		command := []string{"taskset", "-c", cores, b.tool("extract"), "--pages", "pages.jsonl", "--links", "links.jsonl", pages}
		return contestant{name: name, command: append(command, args...)}
	}
	m, err := b.race(on("extract, one core", "0"), on("extract, two cores", "0,1"), on("extract --audit, two cores", "0,1", "--audit"))
	if err == nil {
		b.printf("on two cores it takes %.2f of its time on one\n", ratio(m[1].wall, m[0].wall))
	}
	return err
}

// writePages writes a record for each HTML file below root.
func writePages(path, root string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	err = filepath.WalkDir(root, func(name string, _ os.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".html") {
			return err
		}
		page := record.Record{URL: "http://manual.test/" + strings.TrimPrefix(name, root), Status: 200, Type: "text/html"}
		if page.Body, err = os.ReadFile(name); err == nil {
			_, err = w.Write(page.Append(nil))
		}
		return err
	})
	return errors.Join(err, w.Flush(), f.Close())
}
