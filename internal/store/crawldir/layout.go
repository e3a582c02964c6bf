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

// format is the version of the layout. Raise it only together with a conversion in result/older.go.
const format = 3

// The files of a level. The outbound check has the first three.
const (
	Frontier = "frontier.jsonl"
	Pages    = "pages.jsonl"
	Deferred = "deferred.jsonl" // URLs whose failure may pass, to be asked again when the links have run out
	Links    = "links.jsonl"
	Held     = "held.jsonl"
	Bodies   = "bodies.jsonl.zst"

	sizesFile = "sizes" // of the pages and the links, once the level is finished
)

// What a round collects.
const (
	Levels         = "levels"
	Seen           = "seen"
	Sites          = "sites" // Position.Sites, for the tools' --site
	Outbound       = "outbound"
	SitemapEntries = "sitemaps.jsonl"        // what the site's own sitemaps list, once they are read
	SitemapsUnread = "sitemaps-unread.jsonl" // a page record for each that could not be read
	SitemapWork    = "sitemaps"              // how far the reading has come
	NotFound       = "not-found.jsonl"       // the answers by which soft 404s are known
	MadeUp         = "made-up.jsonl"         // the answers to the URLs that were made up to see whether patterns end
	MadeUpLinks    = "made-up-links.jsonl"
	Result         = "result" // a record for each URL with its judgement, sorted
	LastRound      = "last"   // the last round's pages, for this one to look up
)

// The outputs.
const (
	URLList         = "urls.txt"
	Sitemap         = "sitemap.xml"
	LeftOut         = "left-out.csv"
	ManyWork        = ".crawl-many"  // beside the crawls of crawl-many
	Traffic         = "traffic.json" // what the logs of --log show
	ListTable       = "list.csv"
	OutboundURLs    = "external.csv"
	OutboundDomains = "domains.csv"
	OutboundSitemap = "external-sitemap.xml"
	Content         = "content.jsonl"
	Database        = "crawl.db"
	Report          = "report.html"
	Done            = "done"
)

// Scratch files, which mean nothing once their step is committed.
const (
	Next      = "next.jsonl"      // what the step wrote
	NextHeld  = "next-held.jsonl" // where a batch that belongs to no level may hold links
	NextAsk   = "next-ask.jsonl"  // the made-up URLs that the batch waits for
	NextInput = "next-input"      // what the step reads, if that is no other file
)

// What outlasts a round.
const (
	State   = "state"
	Archive = "warc"
	Rounds  = "rounds"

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

// Older reports whether the directory has a format before this version's.
func (d Dir) Older() bool {
	text, _ := os.ReadFile(d.Path(formatFile)) // Open has read it
	return strings.TrimSpace(string(text)) != strconv.Itoa(format)
}

// Path returns the path of something in the directory.
func (d Dir) Path(names ...string) string { return filepath.Join(string(d), filepath.Join(names...)) }

// Remove removes files and directories, if they exist.
func (d Dir) Remove(names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(d.Path(name)))
	}
	return err
}

// Level returns the path of one of a level's files, in its plain form.
func (d Dir) Level(n int, name string) string { return d.Path(Levels, numbered(n), name) }

func numbered(n int) string { return fmt.Sprintf("%05d", n) }

// Stored returns the form in which a level's file exists: plain, else compressed, else "".
func Stored(path string) string {
	for _, name := range []string{path, path + ".zst"} {
		if _, err := os.Stat(name); err == nil {
			return name
		}
	}
	return ""
}
