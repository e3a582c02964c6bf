package driver

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/trap"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

var (
	// shaping options decide which pages a crawl finds, so they cannot change within one.
	shaping = []string{crawldir.Starts, "seeds", "site", "subdomains", "include", "exclude", "max-depth", "strip-param",
		"keep-params", "assets", "follow-nofollow", "render", "render-all", "wait-for"}
	// reopening options may give a finished crawl more to do.
	reopening = []string{"max-pages", "pattern-budget", "no-sitemaps", "check-external", "no-report", "compress", "base", "gzip"}
	// paths are saved absolute, since the next run may start anywhere.
	paths = []string{"user-agent-file", "cookies", "cacert", "browser", "publish"}
)

// credentials is saved, as a switch, when a start URL has some.
const credentials = "credentials"

// A Request is the command line of one run.
type Request struct {
	Dir    string
	Status bool

	run   Run
	fresh bool
	given crawldir.Options // an empty list clears a saved option

	client web.Options
	scope  weburl.ScopeOptions
	lists  map[string][]string // by their file in options/
	seeds  *seeds
}

// Register defines the script's flags.
func (r *Request) Register(flags *pflag.FlagSet) {
	flags.StringVarP(&r.Dir, "dir", "d", "", "keep the crawl in `DIR` (default crawls/HOST)")
	flags.BoolVar(&r.run.Step, "step", false, "crawl one level, then exit")
	flags.Var(cli.Duration(&r.run.MaxTime), "max-time", "stop after this long, with the rest pending")
	flags.BoolVar(&r.Status, "status", false, "show how far the crawl is, and do nothing else")
	flags.BoolVarP(&r.run.Quiet, "quiet", "q", false, "print only errors")
	flags.BoolVar(&r.fresh, "fresh", false, "start anew, keeping the options and, until they are replaced, the outputs")
	flags.BoolVar(&r.run.Force, "force", false, "publish even a sitemap that is cut short or has shrunk to under half")

	r.given = crawldir.Options{}
	r.savedFlags().VisitAll(func(f *pflag.Flag) {
		if f.DefValue == "[]" {
			f.DefValue = ""
		}
		f.Value = recorder{f.Value, f.Name, r.given}
		flags.AddFlag(f)
	})
}

func (r *Request) savedFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.String("seeds", "", "also start from the URLs in `FILE`")
	flags.Var(cli.Count(new(int), 0), "max-pages", "stop after the first N URLs; a higher N goes on")
	flags.Var(cli.Count(new(trap.DefaultBudget), 0), "pattern-budget", "URLs that a pattern gets before it may be held as endless; 0: no limit")
	flags.Bool("no-sitemaps", false, "do not read the site's sitemaps")
	flags.Bool("check-external", false, "request each outbound link once")
	flags.Bool("no-report", false, "write only urls.txt and the sitemap")
	flags.Bool("keep-bodies", false, "keep the pages' text in each level's bodies.jsonl.zst")
	flags.Bool("compress", false, "compress each level once it is finished")
	flags.Var(cli.Duration(new(time.Duration)), "refresh", "start anew once the finished crawl is this old")
	flags.String("publish", "", "put the finished sitemap into the web root `DIR`")
	flags.String("base", "", "the `URL` under which the sitemap's parts will be served (default: the site's root)")
	flags.Bool("gzip", false, "compress the sitemap's parts")
	flags.Var(cli.Size(new(int64(64<<20))), "memory", "what dedupe may use for sorting")

	flags.StringArray("site", nil, "also follow links to this `URL`'s site (repeatable)")
	tools := pflag.NewFlagSet("", pflag.ContinueOnError)
	r.client.Register(tools)
	r.scope.Register(tools)
	adopt := func(names ...string) {
		for _, name := range names {
			flags.AddFlag(tools.Lookup(name))
		}
	}
	adopt(scopeFlags...)
	flags.Bool("assets", false, "also check images, scripts, styles and media")
	flags.Bool("follow-nofollow", false, "follow links that are marked nofollow")
	adopt(clientFlags...)
	adopt("header", "proxy")

	flags.Bool("render", false, "run the scripts of the pages that need it, in Chromium")
	flags.Bool("render-all", false, "run the scripts of every page")
	flags.Var(cli.Count(new(int), 1), "tabs", "pages to render at once (see render --help)")
	flags.Var(cli.Duration(new(20*time.Second)), "render-timeout", "give up rendering a page after this long")
	flags.String("wait-for", "", "render a page until an element matches `SELECTOR`")
	flags.String("browser", "", "the Chromium or Chrome at `PATH`")
	return flags
}

// A recorder notes a flag's values as typed, once the flag itself has accepted them.
type recorder struct {
	pflag.Value
	name  string
	given crawldir.Options
}

func (r recorder) Set(value string) (err error) {
	if value == "false" || value == "" {
		r.given[r.name] = nil
		return nil
	}
	if err := r.Value.Set(value); err != nil {
		return err
	}
	switch _, repeatable := r.Value.(pflag.SliceValue); {
	case repeatable:
		r.given[r.name] = append(r.given[r.name], value)
		return nil
	case r.Type() == "bool":
		if value = r.String(); value == "false" {
			return r.Set(value)
		}
	case slices.Contains(paths, r.name) && (r.name != "browser" || strings.Contains(value, "/")):
		value, err = filepath.Abs(value)
	}
	r.given[r.name] = []string{value}
	return err
}
