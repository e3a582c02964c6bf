package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testbin"
)

func TestTranscripts(t *testing.T) { testbin.Transcripts(t, nil) }

func TestAPageOfAMillionLinksCostsOnlyItself(t *testing.T) {
	page := record.Record{URL: "https://example.test/all", Status: 200, Type: "text/html"}
	for i := range 1_000_000 {
		page.Body = fmt.Appendf(page.Body, `<a href="/page/%d">x</a>`, i)
	}
	input := page.Append(nil)
	page.URL, page.Body = "https://example.test/next", []byte("<a href=/last>")
	pages := filepath.Join(t.TempDir(), "pages")

	cmd := exec.Command(filepath.Join(testbin.Dir(t), "extract"), "--pages", pages)
	cmd.Stdin = bytes.NewReader(page.Append(input))
	links, err := cmd.Output()
	if n := bytes.Count(links, []byte("\n")); err != nil || n != 250_001 || !bytes.Contains(links, []byte("/last")) {
		t.Fatalf("%d links, %v", n, err)
	}
	if recorded, _ := os.ReadFile(pages); bytes.Count(recorded, []byte(`"truncated":true`)) != 1 {
		t.Errorf("the pages are recorded as %s", recorded)
	}
}
