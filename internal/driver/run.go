// Package driver owns the decisions behind scripts/crawl: which options hold,
// which step comes next, and what a finished step commits. The script itself
// only runs the pipeline that each step names.
package driver

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/client/folder"
	"pipecrawl/internal/store/crawldir"
)

// runVariable carries a Run from `crawldir open`, through the script, to the other verbs.
const runVariable = "PIPECRAWL_RUN"

// stepWait is the longest pause that --step sits through without --max-time.
// It covers the usual Retry-After of a minute.
const stepWait = 90 * time.Second

// A Run is what holds for one invocation of the script only.
type Run struct {
	Step    bool
	Quiet   bool
	Force   bool
	MaxTime time.Duration
	Began   time.Time
	Level   int  // the first level that this run works on
	Idle    bool // the crawl was finished before this run began
}

// Variable returns the run as an entry of the script's environment.
func (r Run) Variable() string {
	text, _ := json.Marshal(r) // its fields all have a form in JSON
	return runVariable + "=" + string(text)
}

// left returns what remains of --max-time, 0 meaning no limit, and whether any does.
func (r Run) left() (time.Duration, bool) {
	if r.MaxTime == 0 {
		return 0, true
	}
	left := (r.MaxTime - max(time.Since(r.Began), 0)).Round(time.Millisecond)
	return left, left > 0
}

// A Crawl is a locked directory and the run that works on it.
type Crawl struct {
	Run     Run
	dir     crawldir.Dir
	options crawldir.Settings
	at      crawldir.Position
	root    *folder.Folder // that of --root

	// Notes are what the user should know, and what is no error.
	Notes []string
}

func (c *Crawl) say(format string, args ...any) {
	if !c.Run.Quiet {
		c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
	}
}

// Resume returns the crawl that the script around this process has opened.
func Resume(path string) (*Crawl, error) {
	var run Run
	if json.Unmarshal([]byte(os.Getenv(runVariable)), &run) != nil {
		return nil, fmt.Errorf("this is a step of crawl and does not work alone; run %s", cli.Advice("crawl", "-d", path))
	}
	c, err := load(crawldir.Dir(path), run)
	if err == nil {
		c.root, err = openRoot(c.options)
	}
	return c, err
}

func openRoot(o crawldir.Settings) (*folder.Folder, error) {
	if o.Root == "" || len(o.Starts) == 0 {
		return nil, nil
	}
	return folder.Open(o.Root, o.Starts[0], o.Fallback)
}

func load(dir crawldir.Dir, run Run) (c *Crawl, err error) {
	c = &Crawl{Run: run, dir: dir}
	if c.options, err = dir.Settings(); err != nil {
		return nil, err
	}
	c.at, err = dir.Position()
	return c, err
}
