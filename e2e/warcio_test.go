//go:build all

package e2e_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pipecrawl/internal/dev/testbin"
)

// readWithWarcio prints each record's URL, status, headers and decoded body.
const readWithWarcio = `
import fs from "node:fs";
import { WARCParser } from "warcio";
for (const file of process.argv.slice(1)) {
  for await (const record of new WARCParser(fs.createReadStream(file))) {
    const body = Buffer.from(await record.readFully(true)).toString("base64");
    const headers = JSON.stringify([...(record.httpHeaders?.headers ?? [])]);
    console.log(JSON.stringify({ url: record.warcTargetURI, status: record.httpHeaders?.statusCode, headers, body }));
  }
}`

func TestWarcioReadsTheArchiveOfAKilledCrawl(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "npm")
	modules := filepath.Join(testbin.Root(), ".cache", "warcio")
	if !exists(modules, "node_modules", "warcio") {
		start(t, "npm", "install", "--prefix", modules, "--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "warcio@2.4.11").exits(0)
	}
	files := archivedFiles(300)
	site, dir := serveFiles(t, files), t.TempDir()
	args := []string{"--warc", "--assets", "--header", "X-Key: s3cret", site.URL}
	for _, requests := range []int{5, 30, 100, 180, 260} {
		killed := crawl(t, dir, args...).until(site, requests)
		killed.signal(syscall.SIGKILL)
		killed.code()
	}
	crawl(t, dir, args...).exits(0)
	archives := glob(t, dir, "warc/*.warc.gz*")

	missing := maps.Clone(files)
	parsed := start(t, "env", append([]string{"-C", modules, "node", "--input-type=module", "-e", readWithWarcio}, archives...)...).exits(0)
	for line := range strings.Lines(parsed.stdout.String()) {
		var r struct {
			URL, Headers string
			Status       int
			Body         []byte
		}
		must(t, json.Unmarshal([]byte(line), &r))
		path := strings.TrimPrefix(r.URL, site.URL)
		if strings.Contains(r.Headers, "s3cret") || r.Status == 200 && string(r.Body) != files[path] {
			t.Errorf("%s: headers %s, body %.100q", r.URL, r.Headers, r.Body)
		}
		if r.Status == 200 {
			delete(missing, path)
		}
	}
	if len(missing) > 0 {
		t.Errorf("the archive lacks %v", slices.Sorted(maps.Keys(missing)))
	}

	theirs := start(t, filepath.Join(modules, "node_modules", ".bin", "warcio"), append([]string{"cdx-index"}, archives...)...).exits(0)
	ours := slices.Collect(strings.Lines(read(t, dir, "warc", "index.cdxj")))
	if want := slices.Sorted(strings.Lines(theirs.stdout.String())); !slices.Equal(ours, want) {
		t.Errorf("our index has %d lines:\n%.600s\nand warcio's %d:\n%.600s", len(ours), strings.Join(ours, ""), len(want), strings.Join(want, ""))
	}
}
