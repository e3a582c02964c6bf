package testsite

import (
	"bytes"
	"io/fs"
	"iter"
	"os"
	"path"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testbin"
)

// ManualRoots says where Debian's packages put the manuals that serve as real sites.
var ManualRoots = map[string]string{
	"openjdk-17-doc":    "/usr/share/doc/openjdk-17-jre-headless/api",
	"postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
	"python3.11-doc":    "/usr/share/doc/python3.11/html",
	"sqlite3-doc":       "/usr/share/doc/sqlite3",
}

// ManualSample is the step with which tests go through a manual. With MANUALS=all they read every page.
func ManualSample() int {
	if os.Getenv("MANUALS") == "all" {
		return 1
	}
	return 50
}

// ManualPages gives every step-th HTML file of a manual as a page of http://manual.test/.
// If it is not installed the test is skipped, or fails in CI.
func ManualPages(t testing.TB, debianPackage string, step int) iter.Seq[*record.Record] {
	root := os.DirFS(ManualRoots[debianPackage])
	if _, err := fs.Stat(root, "index.html"); err != nil {
		testbin.Lack(t, "Debian's %s", debianPackage)
	}
	return func(yield func(*record.Record) bool) {
		n := 0
		err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".html" {
				return err
			}
			n++
			if n%step != 0 {
				return nil
			}
			body, err := fs.ReadFile(root, name)
			page := record.Record{URL: "http://manual.test/" + name, Status: 200, Type: "text/html", Body: bytes.ToValidUTF8(body, []byte("\uFFFD"))}
			if err == nil && !yield(&page) {
				return fs.SkipAll
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
