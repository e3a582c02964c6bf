package driver

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/stage/dedupe"
	"pipecrawl/internal/stage/extract"
	"pipecrawl/internal/stage/render/renderflags"
	"pipecrawl/internal/stage/scrape/fields"
	"pipecrawl/internal/stage/sitemap"
	"pipecrawl/internal/store/crawldir"
)

// A Request is the command line of one run.
type Request struct {
	Dir    string
	Status bool
	Run    Run

	fresh, again, retryFailed bool
	given                     crawldir.Options // an empty list clears a saved option

	client web.Options
	scope  weburl.ScopeOptions
	lists  map[string][]string // by their file in options/
	seeds  *seeds
}

// Register defines the script's flags, for the command line args.
func (r *Request) Register(flags *pflag.FlagSet, args []string) {
	flags.StringVarP(&r.Dir, "dir", "d", "", "keep the crawl in `DIR` (default crawls/HOST)")
	flags.BoolVar(&r.Run.Step, "step", false, "crawl one level, then exit")
	flags.Var(cli.Duration(&r.Run.MaxTime), "max-time", "stop after this long, with the rest pending")
	flags.BoolVar(&r.Status, "status", false, "show how far the crawl is, and do nothing else")
	flags.BoolVarP(&r.Run.Quiet, "quiet", "q", false, "print only errors")
	flags.BoolVar(&r.fresh, "fresh", false, "start a new round that asks for everything; the options stay, and the outputs until they are replaced")
	flags.BoolVar(&r.again, "again", false, "if the crawl is finished, start a new round that asks only for what has changed")
	flags.BoolVar(&r.retryFailed, "retry-failed", false, "if the crawl is finished, start a new round that asks only for what failed")
	flags.BoolVar(&r.Run.Force, "force", false, "publish even a sitemap that is cut short, lacks unread parts, has shrunk to under half or comes from a signed-in crawl")

	r.given = crawldir.Options{}
	own, tools := pflag.NewFlagSet("", pflag.ContinueOnError), r.toolFlags()
	for _, o := range options {
		f := tools.Lookup(o.name)
		if o.define != nil {
			o.define(own, o.name)
			f = own.Lookup(o.name)
		}
		f.DefValue = strings.TrimPrefix(f.DefValue, "[]")
		f.Value = recorder{f.Value, o, r.given, slices.Contains(args, "--"+o.name+"=false")}
		flags.AddFlag(cli.Under(o.heading, f))
	}
}

// toolFlags returns the flags as the tools declare them, so that each has one help text and one check.
func (r *Request) toolFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	r.client.Register(flags)
	r.scope.Register(flags)
	ofExtract := pflag.NewFlagSet("", pflag.ContinueOnError) // it shares a flag with the client
	new(extract.Options).Register(ofExtract)
	flags.AddFlagSet(ofExtract)
	new(renderflags.Options).Register(flags)
	new(dedupe.Options).Register(flags)
	new(sitemap.Format).Register(flags)
	new(fields.Options).Register(flags)
	return flags
}

// A recorder notes a flag's values as typed, once the flag itself has accepted them.
type recorder struct {
	pflag.Value
	option
	given crawldir.Options
	// cleared tells --NAME=false from --NAME false, which pflag hands over alike.
	cleared bool
}

func (r recorder) Set(value string) (err error) {
	if value == "" { // as from a variable that is not set
		return fmt.Errorf("the value is empty; give one, or clear the saved option with --%s=false", r.name)
	}
	if value == "false" && r.cleared && r.Type() != "bool" {
		if r.given[r.name] != nil {
			return errors.New("that clears the option, which is also given a value; give one or the other")
		}
		r.given[r.name] = nil
		return nil
	}
	if err := r.Value.Set(value); err != nil {
		return err
	}
	switch {
	case r.Type() == "stringArray":
		r.given[r.name] = append(r.given[r.name], value)
		return nil
	case r.Type() == "bool" && r.String() == "false":
		r.given[r.name] = nil
		return nil
	case r.Type() == "bool":
		value = "true"
	case r.path && (r.name != "browser" || strings.Contains(value, "/")):
		value, err = filepath.Abs(value)
	}
	r.given[r.name] = []string{value}
	return err
}
