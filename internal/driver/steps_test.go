package driver

import (
	"testing"

	"pipecrawl/internal/store/crawldir"
)

func TestSuccessor(t *testing.T) {
	type at = crawldir.Position
	fetched := at{Levels: 2, Fetched: 2}
	read := at{Levels: 2, Fetched: 2, SitemapsRead: true}
	ended := func(outbound string) at { return at{Outcome: crawldir.Complete, Outbound: outbound} }
	for _, c := range []struct {
		options, committed string
		at                 at
		want               string
	}{
		{"", "probe", at{}, "seed"},
		{"", "probe", at{Moved: map[string][]string{home: {"http://other.test/"}}}, "probe"},
		{"", "seed", at{Levels: 1}, "level"},
		{"", "level", at{Levels: 3, Fetched: 2}, "level"},
		{"", "level", fetched, "sitemaps"},
		{"", "release", fetched, "sitemaps"},
		{"", "sitemaps", at{Levels: 3, Fetched: 2, SitemapsRead: true}, "level"},
		{"", "sitemaps", read, "not-found"},
		{"--no-sitemaps", "level", fetched, "not-found"},
		{"--audit", "level", at{Levels: 2, Fetched: 2, DepthCut: true}, "nofollow"},
		{"--audit", "nofollow", at{SitemapsRead: true, Taken: []string{"nofollow"}}, "not-found"},
		{"--audit", "level", at{Levels: 2, Fetched: 1, Outcome: crawldir.MaxPages}, "not-found"},
		{"", "release", at{SitemapsRead: true, Taken: []string{"not-found"}}, "list"},
		{"", "not-found", at{Taken: []string{"not-found"}, NotFoundFailed: true}, "not-found"},
		{"", "not-found", at{Taken: []string{"not-found"}}, "list"},
		{"", "list", ended(""), "report"},
		{"--no-report", "list", ended(""), "done"},
		{"--publish " + t.TempDir(), "list", ended("pending"), "publish-early"},
		{"--text", "content", ended("pending"), "list-outbound"},
		{"--text --max-time 9m", "content", ended("pending"), "report"},
		{"--max-time 9m", "report", ended("pending"), "list-outbound"},
		{"", "list", ended("checked"), "report"},
		{"", "list-outbound", ended("pending"), "outbound"},
		{"", "outbound", ended("again"), "outbound"},
		{"", "outbound", ended("checked"), "list"},
		{"--text --warc", "report", ended("checked"), "archive"},
		{"", "report", ended("checked"), "done"},
	} {
		crawl, err := open(t, t.TempDir(), c.options+" "+home)
		must(t, err)
		crawl.at = c.at
		if got, _ := crawl.successor(c.committed); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// Kept rounds hold these sums, and are compared with a new round only if its sum is the same.
func TestScopeSumsAreThoseReleased(t *testing.T) {
	for options, want := range map[string]string{
		"":                     "1e13758fc90fccaf",
		"--keep-bodies --warc": "1e13758fc90fccaf",
		"--exclude /a --exclude b$ --max-depth 2 --no-sitemaps --audit --delay 1s": "53ac825abdf63559",
		"--under /docs/ --render --markdown --user-agent x":                        "758a4cfba4531093",
	} {
		c, err := open(t, t.TempDir(), options+" "+home)
		must(t, err)
		if got := scope(c.options); got != want {
			t.Errorf("%q: got %s, want %s", options, got, want)
		}
	}
}
