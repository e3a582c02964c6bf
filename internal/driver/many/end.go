package many

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/store/crawldir"
)

// The states of a site.
const (
	done       = "done"
	failed     = "failed"
	unfinished = "unfinished"
)

// maxNamed is how many unfinished sites the last message names.
const maxNamed = 10

func (d Dir) state(site string) string {
	switch {
	case crawldir.Stored(d.work(site+failedEnding)) != "":
		return failed
	case crawldir.Stored(crawldir.Dir(d.crawl(site)).Path(crawldir.Done)) != "":
		return done
	}
	return unfinished
}

// End shows the table, names the sites that failed, and returns the error with which the run exits.
func (d Dir) End(env cli.Env) error {
	p, err := d.plan()
	if err != nil {
		return err
	}
	table, err := os.ReadFile(d.work(summaryFile))
	compared := err == nil
	if compared && !p.Quiet {
		// A reader that has gone must not turn a failure into exit 0.
		_, _ = fmt.Fprintf(env.Stdout, "%s\nCompared in %s\n", table, d.crawl(crawldir.Report))
	}
	failures, err := d.NameFailures(env)
	switch left := d.sitesThatAre(unfinished, p); {
	case err != nil:
		return err
	case failures > 0 && len(left) > 0:
		return fmt.Errorf("%d of %d sites failed, and %d are unfinished (%s); %s tries them again", failures, len(p.Sites), len(left), shortList(left), p.again())
	case failures > 0:
		return fmt.Errorf("%d of %d sites failed; %s tries them again", failures, len(p.Sites), p.again())
	case !compared && d.jobs() != "":
		return fmt.Errorf("the report's job was cancelled or failed; see %s, and run %s", d.work(slurmLog), p.again())
	case !compared:
		return fmt.Errorf("the crawls were not compared; %s tries again", p.again())
	case len(left) > 0 && p.Quiet:
		return cli.Pending(nil)
	case len(left) > 0:
		return cli.Pending(fmt.Errorf("%d of %d sites are unfinished (%s); %s goes on", len(left), len(p.Sites), shortList(left), p.again()))
	case p.Skipped > 0:
		env.Skip(fmt.Errorf("the sites are done, but %d of the file's lines named none and were skipped", p.Skipped))
	}
	return nil
}

// NameFailures names each site that failed in the latest run, with the cause, and counts them.
func (d Dir) NameFailures(env cli.Env) (int, error) {
	p, err := d.plan()
	sites := d.sitesThatAre(failed, p)
	for _, site := range sites {
		cause, _ := os.ReadFile(d.work(site + failedEnding)) // it is named all the same
		env.Warn("%s failed: %s", site, cause)
	}
	return len(sites), err
}

func (d Dir) sitesThatAre(state string, p plan) (sites []string) {
	for _, site := range p.Sites {
		if d.state(site) == state {
			sites = append(sites, site)
		}
	}
	return sites
}

func shortList(sites []string) string {
	if len(sites) > maxNamed {
		return strings.Join(sites[:maxNamed], ", ") + ", …"
	}
	return strings.Join(sites, ", ")
}

// Interrupted waits for the crawls to stop, which each hold the lock until then, and says so.
func (d Dir) Interrupted() error {
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); {
		if lock, err := d.claim(); !errors.Is(err, crawldir.ErrBusy) {
			_ = lock.Close() // or there is none
			break
		}
	}
	p, err := d.plan()
	if err != nil {
		return err
	}
	return cli.Pending(fmt.Errorf("interrupted; %s goes on", p.again()))
}
