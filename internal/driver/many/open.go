package many

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/driver"
	"pipecrawl/internal/store/crawldir"
)

// Open locks the directory, saves the options in each site's crawl and lists
// the sites that have work left. It returns the arguments with which the script
// goes on, and the lock, which lasts while that file is open in any process.
func (r *Request) Open(ctx context.Context, env cli.Env) (args []string, lock *os.File, err error) {
	p := plan{Format: format, Flags: r.runFlags(), Quiet: r.quiet}
	if i := slices.IndexFunc(newRound, r.flags.Changed); i >= 0 {
		p.Anew = newRound[i]
	}
	in := record.Open([]string{r.sitesFile}, env.Stdin, func(err error) {
		p.Skipped++
		env.Warn("%v", err)
	})
	in.Warn = env.Warn
	sites, err := r.sites(in)
	if err != nil {
		return nil, nil, err
	}
	r.crawl.Dir = r.Dir.crawl(sites[0].name)
	if err := r.crawl.Check([]string{sites[0].starts[0].URL}, env.Input); err != nil {
		return nil, nil, err
	}
	if r.engine == engineSlurm {
		if r.tasks, err = arrayLimit(ctx, r.tasks); err != nil {
			return nil, nil, err
		}
	}
	if lock, err = r.Dir.claimIdle(ctx); err != nil {
		return nil, nil, err
	}
	queued, err := r.prepare(ctx, p, sites)
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return r.arguments(queued), lock, nil
}

func (r *Request) sites(in *record.Reader) ([]site, error) {
	starts, err := readStarts(in)
	if err != nil {
		return nil, err
	}
	sites := group(starts, r.hasSubdomains)
	switch {
	case len(sites) == 0:
		return nil, fmt.Errorf("%s names no site; list one URL a line", r.sitesFile)
	case len(sites) > maxSites:
		return nil, fmt.Errorf("%s names %d sites, and a directory takes %d; split the file", r.sitesFile, len(sites), maxSites)
	}
	return sites, nil
}

// hasSubdomains reports whether the crawl of that name has --subdomains, given now or saved.
func (r *Request) hasSubdomains(name string) bool {
	saved, _ := crawldir.Dir(r.Dir.crawl(name)).Settings() // a damaged crawl fails when it is opened
	return r.crawl.Over(saved).Subdomains
}

// claimIdle also sees that no job of an earlier run is left, since jobs hold no lock.
func (d Dir) claimIdle(ctx context.Context) (*os.File, error) {
	busy := func(what string) error {
		return cli.Pending(fmt.Errorf("%s is busy: %s; follow it with --status", d, what))
	}
	lock, err := d.claim()
	if errors.Is(err, crawldir.ErrBusy) {
		return nil, busy("another crawl-many is running there")
	} else if err != nil {
		return nil, err
	}
	queued, err := d.inSlurm(ctx)
	if queued {
		err = busy("Slurm still has its jobs " + d.jobs())
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// prepare returns how many sites have work left.
func (r *Request) prepare(ctx context.Context, p plan, sites []site) (int, error) {
	for _, s := range sites {
		p.Sites = append(p.Sites, s.name)
	}
	if err := errors.Join(r.Dir.clearWork(), crawldir.Save(r.Dir.work(planFile), p)); err != nil {
		return 0, err
	}
	var queue []string
	for _, s := range sites {
		switch wanted, err := r.save(s); {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case wanted:
			queue = append(queue, s.name)
		case err != nil && !errors.Is(err, crawldir.ErrBusy):
			if err := r.Dir.fail(s.name, err.Error()); err != nil {
				return 0, err
			}
		}
	}
	return len(queue), errors.Join(r.Dir.setList(crawlsFile, r.Dir.crawls(p)), r.Dir.setList(queueFile, queue))
}

// save gives a site's crawl its options, and reports whether running it would do anything.
func (r *Request) save(s site) (wanted bool, err error) {
	request, err := r.crawl.For(r.Dir.crawl(s.name), s.starts)
	if err != nil {
		return false, err
	}
	crawl, lock, err := driver.Open(request)
	if err != nil {
		return false, err
	}
	return crawl.HasWork(), lock.Close()
}

// arguments are those that scripts/crawl-many reads after `crawldir many-open`.
func (r *Request) arguments(queued int) []string {
	engine, jobs, tasks := r.engine, cmp.Or(r.jobs, localJobs), min(r.tasks, queued)
	if engine == engineSlurm {
		jobs = cmp.Or(r.jobs, tasks)
	}
	if r.detach {
		engine = "detach"
	}
	return append([]string{string(r.Dir), engine, strconv.Itoa(jobs), strconv.Itoa(tasks)}, r.sbatch...)
}
