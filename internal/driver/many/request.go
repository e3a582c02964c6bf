package many

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/driver"
)

// The engines.
const (
	engineLocal = "local"
	engineSlurm = "slurm"
)

// localJobs is how many crawls run at once on one machine. A crawl mostly waits for its server.
const localJobs = 8

var (
	// oneSite are the options of crawl that cannot hold for several sites alike.
	oneSite = []string{"seeds", "list", "root", "preview", "site", "publish", "base"}
	// eachRun are those that crawl does not save, and that hold for each task.
	eachRun = []string{"step", "max-time", "force"}
	// newRound are those that take effect once, in Open: a task that is requeued must not start over.
	newRound = []string{"fresh", "again", "retry-failed"}
	// slurmOnly are the options that mean nothing to the local engine.
	slurmOnly = []string{"tasks", "detach"}
)

// A Request is the command line of one run.
type Request struct {
	Dir    Dir
	Status bool

	engine    string
	jobs      int
	tasks     int
	detach    bool
	quiet     bool
	sbatch    []string
	sitesFile string

	crawl driver.Request
	flags *pflag.FlagSet
}

// Register defines the script's flags and, hidden from the help, those of crawl, for the command line args.
func (r *Request) Register(flags *pflag.FlagSet, typed func(word string) bool) {
	r.flags, r.tasks = flags, 1000
	flags.StringVarP((*string)(&r.Dir), "dir", "d", "", "keep a crawl for each site under `DIR`")
	flags.StringVar(&r.engine, "engine", engineLocal, "run the crawls with this `ENGINE`: local or slurm")
	flags.VarP(cli.Count(&r.jobs, 1), "jobs", "j", "crawl at most N sites at once (default: 8, and with slurm what the cluster allows)")
	flags.Var(cli.Count(&r.tasks, 1), "tasks", "with slurm, share the sites among at most N array tasks")
	flags.BoolVar(&r.detach, "detach", false, "with slurm, exit once the jobs are submitted")
	flags.BoolVar(&r.Status, "status", false, "show how far the crawls are, and do nothing else")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "print only errors")

	crawl := pflag.NewFlagSet("", pflag.ContinueOnError)
	r.crawl.Register(crawl, typed)
	crawl.VisitAll(func(f *pflag.Flag) { f.Hidden = true })
	flags.AddFlagSet(crawl) // but for those that are defined above
}

// Check completes the request once its flags are parsed.
func (r *Request) Check(args []string) (err error) {
	if dash := r.flags.ArgsLenAtDash(); dash >= 0 {
		args, r.sbatch = args[:dash], args[dash:]
	}
	switch {
	case r.Dir == "":
		return cli.Usagef("name a directory for the crawls with -d; see %s", cli.Advice("crawl-many", "--help"))
	case strings.Contains(string(r.Dir), "\n"):
		return cli.Usagef("the directory's name has a line break; choose another")
	case len(args) != 1 && !r.Status:
		return cli.Usagef("name one file that lists the sites, a URL a line; see %s", cli.Advice("crawl-many", "--help"))
	case len(args) == 1 && strings.Contains(args[0], "://"):
		return cli.Usagef("give a file that lists the sites, not a URL; for one site use crawl")
	case len(args) == 1:
		r.sitesFile = args[0]
	}
	if err := r.checkFlags(); err != nil {
		return err
	}
	dir := filepath.Clean(string(r.Dir))
	if r.engine == engineSlurm || strings.ContainsAny(dir[:1], "-@") { // a job starts elsewhere; a tool would see a flag
		dir, err = filepath.Abs(dir)
	}
	r.Dir = Dir(dir)
	return err
}

func (r *Request) checkFlags() error {
	if i := slices.IndexFunc(oneSite, r.flags.Changed); i >= 0 {
		return cli.Usagef("--%s is about one site; give it to that site's crawl with %s", oneSite[i], cli.Advice("crawl", "-d", "DIR/SITE"))
	}
	switch i := slices.IndexFunc(slurmOnly, r.flags.Changed); {
	case r.engine == engineSlurm:
	case r.engine != engineLocal:
		return cli.Usagef("unknown engine %q; use local or slurm", r.engine)
	case i >= 0:
		return cli.Usagef("--%s needs --engine slurm", slurmOnly[i])
	case len(r.sbatch) > 0:
		return cli.Usagef("what follows -- is for sbatch and needs --engine slurm; crawl's options go before it")
	}
	return nil
}

func (r *Request) runFlags() []string {
	var flags []string
	for _, name := range eachRun {
		if f := r.flags.Lookup(name); f.Changed {
			flags = append(flags, "--"+name+"="+f.Value.String())
		}
	}
	return flags
}
