package driver

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/stage/dedupe"
	"pipecrawl/internal/store/crawldir"
)

const home = "http://site.test/"

// open runs a command line as far as the first step.
func open(t *testing.T, dir, line string) (*Crawl, error) {
	t.Helper()
	var r Request
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	r.Register(flags, func(word string) bool { return slices.Contains(strings.Fields(line), word) })
	must(t, flags.Parse(append(strings.Fields(line), "-d", dir)))
	must(t, r.Check(flags.Args(), nil))
	c, lock, err := Open(&r)
	if err == nil {
		must(t, lock.Close())
	}
	return c, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// makeLevel gives a directory the files of a crawl of one page.
func makeLevel(t *testing.T, dir crawldir.Dir) {
	must(t, os.MkdirAll(dir.Level(0, ""), 0o777))
	for _, path := range []string{dir.Level(0, crawldir.Pages), dir.Level(0, crawldir.Links), dir.Level(0, crawldir.Bodies), dir.Path(crawldir.Sites)} {
		must(t, touch(path, 0o666))
	}
	must(t, os.WriteFile(dir.Level(0, crawldir.Frontier), []byte(home+"\n"), 0o666))
	_, err := dedupe.Run(t.Context(), record.Open(nil, strings.NewReader(home), nil), io.Discard, dedupe.Options{Set: dir.Path(crawldir.Seen), Memory: 1 << 20})
	must(t, err)
}

func TestWhereACrawlGoesOn(t *testing.T) {
	const noDoneFile = -1
	built := t.TempDir()
	must(t, os.WriteFile(built+"/index.html", nil, 0o666))
	for _, c := range []struct {
		first, step, outcome string // the first command, and how far it came
		age                  time.Duration
		second, want         string // want is a step, or the start of a refusal
	}{
		{"", "level", "", noDoneFile, "", "level"},
		{"", "level", "", noDoneFile, "--delay 1s --max-pages 5", "level"},
		{"", "level", "", noDoneFile, "--fresh --exclude x", "probe"},
		{"", "level", "", noDoneFile, "--exclude x", "--exclude differs"},
		{"", "level", "", noDoneFile, "http://other.test/", "the start URL differs"},
		{"", "level", "", noDoneFile, "--refresh 1s", "level"},
		{"", "probe", "complete", noDoneFile, "--assets", "probe"},
		{"--assets", "level", "", noDoneFile, "--assets", "level"},
		{"--assets", "level", "", noDoneFile, "--assets=false", "--assets differs"},
		{"--render", "level", "", noDoneFile, "--render-all", "--render differs"},
		{"", "done", "complete", 0, "", "done"},
		{"", "done", "complete", 0, "--delay 1s", "done"},
		{"", "done", "complete", 0, "--follow-nofollow", "--follow-nofollow differs"},
		{"", "done", "complete", 0, "--check-external", "release"},
		{"", "done", "held", 0, "--pattern-budget 0", "release"},
		{"", "report", "complete", noDoneFile, "--gzip", "release"},
		{"", "done", "complete", noDoneFile, "", "list"},
		{"", "done", "complete", 0, "--again --exclude x", "probe"},
		{"", "done", "complete", 0, "--retry-failed", "probe"},
		{"", "level", "", noDoneFile, "--again", "level"},
		{"", "level", "", noDoneFile, "--again --exclude x", "--exclude differs"},
		{"", "done", "complete", 0, "--keep-bodies", "done"},
		{"", "done", "complete", 0, "--text", "the crawl in"},
		{"--keep-bodies", "done", "complete", 0, "--text", "release"},
		{"--root " + built, "done", "complete", 0, "", "probe"},
		{"--root " + built, "level", "", noDoneFile, "", "probe"},
		{"--root " + built, "level", "", noDoneFile, "--step", "level"},
		{"", "done", "complete", 0, "--root " + built, "--root differs"},
		{"--max-pages 1", "done", "max-pages", 0, "", "done"},
		{"--max-pages 1", "done", "max-pages", 0, "--max-pages 2", "level"},
		{"--refresh 2h", "done", "complete", time.Hour, "", "done"},
		{"--refresh 2h", "done", "complete", 3 * time.Hour, "", "probe"},
		{"--refresh 2h", "done", "complete", 3 * time.Hour, "--exclude x", "probe"},
	} {
		first, err := open(t, t.TempDir(), c.first+" "+home)
		must(t, err)
		dir := first.dir
		makeLevel(t, dir)
		must(t, dir.SetPosition(crawldir.Position{Step: c.step, Outcome: c.outcome, Levels: 1, Size: 1, Sites: []string{home}}))
		if c.age != noDoneFile {
			must(t, os.WriteFile(dir.Path(crawldir.Done), nil, 0o666))
			must(t, os.Chtimes(dir.Path(crawldir.Done), time.Time{}, time.Now().Add(-c.age)))
		}
		_, refusal := open(t, string(dir), c.second)
		at, err := dir.Position()
		must(t, err)
		if refusal == nil && at.Step != c.want || refusal != nil && (!strings.HasPrefix(refusal.Error(), c.want) || at.Step != c.step) {
			t.Errorf("%+v: at %s, with %v", c, at.Step, refusal)
		}
	}
}
