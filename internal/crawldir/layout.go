// Package crawldir owns the crawl directory: its layout, its saved options,
// and the position from which a crawl goes on. docs/formats.md describes the
// files, and docs/architecture.md the order in which they are written.
package crawldir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// format is the version of the layout. Raise it only together with a migration.
const format = 1

// The files of a level. The outbound check has the first two.
const (
	Frontier = "frontier.jsonl"
	Pages    = "pages.jsonl"
	Links    = "links.jsonl"
	Held     = "held.jsonl"
	Bodies   = "bodies.jsonl.zst"
)

// What lies at the top of a crawl directory.
const (
	Seen           = "seen"
	State          = "state"
	Outbound       = "outbound"
	SitemapEntries = "sitemaps.jsonl" // what the site's own sitemaps list, once they are read
	URLList        = "urls.txt"
	Sitemap        = "sitemap.xml"
	Database       = "crawl.db"
	Report         = "report.html"
	Done           = "done"
	Levels         = "levels"

	formatFile = "format"
	lockFile   = "lock"
)

var errNoCrawl = errors.New("not a crawl directory")

// A Dir is the path of a crawl directory.
type Dir string

// Open checks that path is a crawl directory which this version can read.
func Open(path string) (Dir, error) {
	d := Dir(path)
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	text, err := os.ReadFile(d.Path(formatFile))
	if errors.Is(err, fs.ErrPermission) {
		return "", err
	}
	switch version, _ := strconv.Atoi(strings.TrimSpace(string(text))); {
	case version < 1:
		return "", fmt.Errorf("%s is %w", path, errNoCrawl)
	case version > format:
		return "", fmt.Errorf("%s has format %d, and this version knows only format %d; use a newer pipecrawl", path, version, format)
	}
	return d, nil
}

// Path returns the path of something in the directory.
func (d Dir) Path(names ...string) string { return filepath.Join(string(d), filepath.Join(names...)) }

// Level returns the path of one of a level's files, in its plain form.
func (d Dir) Level(n int, name string) string { return d.Path(Levels, fmt.Sprintf("%05d", n), name) }

// Stored returns the form in which a level's file exists: plain, else compressed, else "".
func Stored(path string) string {
	for _, name := range []string{path, path + ".zst"} {
		if _, err := os.Stat(name); err == nil {
			return name
		}
	}
	return ""
}
