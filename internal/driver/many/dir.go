// Package many owns the decisions behind scripts/crawl-many: which lines make
// one crawl, which crawls have work left, and how a run has ended. The script
// hands the crawls to xargs or to Slurm.
//
// Options and secrets are saved in each crawl's own directory before anything
// runs. A task therefore needs only a site's name, and may be run any number of times.
package many

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// workDir holds the files of the latest run. The next run writes them anew.
const workDir = crawldir.ManyWork

// The script knows these names too.
const (
	queueFile   = "queue"       // the sites that have work left
	crawlsFile  = "crawls"      // the crawl directories to compare
	jobsFile    = "jobs"        // what sbatch answered
	summaryFile = "summary.txt" // the table; it is written last
	slurmLog    = "slurm.log"
)

const (
	lockFile = "lock"
	planFile = "plan.json"

	logEnding    = ".log"    // after a site's name: its crawl's output
	failedEnding = ".failed" // after a site's name: why it failed
)

// format is the version of the work files.
const format = 1

// A Dir is the path of a directory of crawls.
type Dir string

// A plan is what the steps of a run need to know of its command line. It holds no secret.
type plan struct {
	Format  int      `json:"format"`
	Sites   []string `json:"sites"`
	Flags   []string `json:"flags"` // those of crawl that are not saved
	Skipped int      `json:"skipped_lines"`
	Quiet   bool     `json:"quiet"`
	Anew    string   `json:"anew"` // the flag that started new rounds, if any
}

// again names the command that goes on from where this run ends.
func (p plan) again() string {
	if p.Anew != "" {
		return "the same command without --" + p.Anew
	}
	return "the same command"
}

func (d Dir) crawl(site string) string { return string(d) + "/" + site }

func (d Dir) work(name string) string { return filepath.Join(string(d), workDir, name) }

func (d Dir) plan() (p plan, err error) {
	switch err := crawldir.Load(d.work(planFile), &p); {
	case err != nil:
		return p, err
	case p.Format == 0:
		return p, fmt.Errorf("no sites have been crawled in %s yet", d)
	case p.Format > format:
		return p, fmt.Errorf("%s has format %d, and this version knows only format %d; use a newer pipecrawl", d, p.Format, format)
	}
	return p, nil
}

// claim makes the directory and locks it.
func (d Dir) claim() (*os.File, error) {
	if _, err := crawldir.Open(string(d)); err == nil {
		return nil, fmt.Errorf("%s holds the crawl of one site; name another directory with -d", d)
	}
	if p, err := d.plan(); p.Format > format {
		return nil, err
	}
	if err := os.MkdirAll(d.work(""), 0o777); err != nil {
		return nil, err
	}
	return crawldir.Lock(d.work(lockFile))
}

// clearWork removes the work files of the run before.
func (d Dir) clearWork() error {
	entries, err := os.ReadDir(d.work(""))
	for _, entry := range entries {
		if entry.Name() != lockFile {
			err = errors.Join(err, os.Remove(d.work(entry.Name())))
		}
	}
	return err
}

func (d Dir) setList(name string, lines []string) error {
	return durable.WriteFile(d.work(name), []byte(strings.Join(append(lines, ""), "\n")), 0o666)
}

func (d Dir) fail(site, cause string) error {
	return durable.WriteFile(d.work(site+failedEnding), []byte(cause), 0o666)
}

// Crawls returns the paths of the latest run's crawl directories.
func (d Dir) Crawls() ([]string, error) {
	p, err := d.plan()
	return d.crawls(p), err
}

func (d Dir) crawls(p plan) (paths []string) {
	for _, site := range p.Sites {
		if _, err := crawldir.Open(d.crawl(site)); err == nil {
			paths = append(paths, d.crawl(site))
		}
	}
	return paths
}
