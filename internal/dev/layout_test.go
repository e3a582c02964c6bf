// Package dev_test holds the source to its layout.
package dev_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// groups are the folders of internal/, from the top down. Dev stands apart: it may import any group, and none imports it.
var groups = []string{"dev", "driver", "report", "stage", "result", "client", "page", "store", "base"}

// refusal says why one package of internal/ may not import another, or returns "".
func refusal(from, to string) string {
	importer, imported := strings.Split(from+"/", "/"), strings.Split(to+"/", "/")
	switch {
	case !slices.Contains(groups, importer[0]):
		return "it is in no group"
	case slices.Index(groups, imported[0]) < slices.Index(groups, importer[0]):
		return "that runs upward"
	case importer[0] == "stage" && imported[0] == "stage" && importer[1] != imported[1]:
		return "a stage imports no other"
	}
	return ""
}

func TestImportsRunDownward(t *testing.T) {
	imports := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "pipecrawl/internal/"); ours {
				imports++
				if why := refusal(path.Dir(name), to); why != "" {
					t.Errorf("%s imports %s: %s", name, to, why)
				}
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Fatalf("read %d imports: %v", imports, err)
	}
}

func TestWrongImportsAreRefused(t *testing.T) {
	for _, wrong := range [][2]string{{"stage/sitemap", "report"}, {"stage/fetch", "stage/extract"}, {"driver", "dev/testsite"}, {"misc", "base/cli"}} {
		if refusal(wrong[0], wrong[1]) == "" {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}
