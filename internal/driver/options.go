package driver

import (
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/store/crawldir"
)

// An option is a flag of crawl that is saved with the crawl.
type option struct {
	name    string
	tools   tool   // those that get it
	change  change // what another value means for a crawl that has begun
	path    bool   // it is saved absolute, since the next run may start anywhere
	secret  string // the file that keeps its values; the saved option is only a switch
	pattern bool   // its values are regular expressions

	// define declares a flag of crawl's own. The others are declared by their tools; see Request.toolFlags.
	define  func(flags *pflag.FlagSet, name string)
	heading string // its group's
}

type change int

const (
	holdsFromNow change = iota // for the requests to come
	altersPages                // the same, and the next round takes no page over
	holdsAlways                // also for a finished crawl
	reopens                    // a finished crawl may have more to do, and writes its outputs again
	needsFresh                 // the option decides which pages a crawl finds
)

// A group is the options for one task, under their heading in the help.
type group struct {
	heading string
	options []option
}

var groups = []group{
	{"What to crawl", []option{
		{name: "list", change: needsFresh, define: text("request only the URLs in `FILE` and their redirects, and write " + crawldir.ListTable)},
		{name: "seeds", change: needsFresh, define: text("also start from the URLs in `FILE`")},
		{name: "root", tools: toClients, change: needsFresh, path: true, define: text("take the built folder `DIR` as the site at the start URL, without the network; each run is a new round")},
		{name: "fallback", tools: toClients, change: needsFresh},
		{name: "preview", tools: toClients | toExtract, change: needsFresh},
		{name: "under", tools: toScopes, change: needsFresh},
		{name: "site", tools: toClients | toScopes, change: needsFresh, define: texts("also follow links to this `URL`'s site (repeatable)")},
		{name: "subdomains", tools: toScopes, change: needsFresh},
		{name: "include", tools: toScopes, change: needsFresh, pattern: true},
		{name: "exclude", tools: toScopes, change: needsFresh, pattern: true},
		{name: "strip-param", tools: toScopes, change: needsFresh},
		{name: "keep-params", tools: toScopes, change: needsFresh},
		{name: "follow-nofollow", tools: toExtract, change: needsFresh},
		{name: "follow-actions", tools: toClients | toExtract, change: needsFresh},
		{name: "no-sitemaps", change: reopens, define: toggle("do not read the site's sitemaps")},
	}},
	{"Limit the crawl", []option{
		{name: "max-pages", change: reopens, define: count(0, "stop after the first N URLs; a higher N goes on")},
		{name: "max-depth", tools: toScopes, change: needsFresh},
		{name: "pattern-budget", tools: toDedupe, change: reopens},
		{name: "memory", tools: toDedupe},
		{name: "compress", change: reopens, define: toggle("compress each level once it is finished")},
	}},
	{"Check and report", []option{
		{name: "audit", tools: toExtract, change: needsFresh},
		{name: "fragments", tools: toExtract, change: needsFresh},
		{name: "assets", tools: toExtract, change: needsFresh},
		{name: "check-external", change: reopens, define: toggle("request each outbound link once")},
		{name: "log", change: reopens, path: true, define: texts("read the site's access log `FILE`, or those of a quoted glob, in each round (repeatable)")},
		{name: "title", change: reopens, define: text("the `TEXT` that names the HTML report")},
		{name: "no-report", change: reopens, define: toggle("write only urls.txt and the sitemap")},
	}},
	{"Keep a sitemap up to date", []option{
		{name: "refresh", change: holdsAlways, define: duration("start a new round once the finished crawl is this old")},
		{name: "keep-rounds", change: holdsAlways, define: count(crawldir.DefaultRoundsKept, "how many earlier rounds to remember; 0: none, and no conditional requests")},
		{name: "publish", change: holdsAlways, path: true, define: text("put the finished sitemap into the web root `DIR`")},
		{name: "base", tools: toWrite, change: reopens},
		{name: "gzip", tools: toWrite, change: reopens},
	}},
	{"Keep the content", []option{
		{name: "field", tools: toScrape, change: reopens},
		{name: "text", tools: toScrape, change: reopens},
		{name: "markdown", tools: toScrape, change: reopens},
		{name: "warc", change: altersPages, define: toggle("archive every request and its answer in " + crawldir.Archive + "/, which grows with each round")},
		{name: "replay", tools: toClients, change: needsFresh, path: true},
		{name: "keep-bodies", define: toggle("keep the pages' text in each level's " + crawldir.Bodies)},
	}},
	{"Run JavaScript", []option{
		{name: "render", change: needsFresh, define: toggle("run the scripts of the pages that need it, in Chromium")},
		{name: "render-all", change: needsFresh, define: toggle("run the scripts of every page")},
		{name: "tabs", tools: toRender},
		{name: "render-timeout", tools: toRender},
		{name: "wait-for", tools: toRender, change: needsFresh},
		{name: "click", tools: toRender, change: needsFresh},
		{name: "browser", tools: toRender, path: true},
	}},
	{"Set the pace", []option{
		{name: "delay", tools: toClients},
		{name: "per-host", tools: toClients},
		{name: "concurrency", tools: toClients},
		{name: "timeout", tools: toClients},
		{name: "retries", tools: toClients},
		{name: "max-body", tools: toClients, change: altersPages},
	}},
	{"Sign in and connect", []option{
		{name: "header", tools: toClients, change: altersPages, secret: crawldir.HeaderList},
		{name: "cookies", tools: toClients, change: altersPages, path: true},
		{name: "no-cookies", tools: toClients, change: altersPages},
		{name: "user-agent", tools: toClients, change: altersPages},
		{name: "user-agent-file", tools: toClients, change: altersPages, path: true},
		{name: "robots-agent", tools: toClients | toExtract, change: altersPages},
		{name: "ignore-robots", tools: toClients, change: altersPages},
		{name: "proxy", tools: toClients, secret: crawldir.ProxyList},
		{name: "cacert", tools: toClients, path: true},
		{name: "insecure", tools: toClients},
		{name: "allow-private", tools: toClients},
	}},
}

// options is all rows of the table.
var options = func() (all []option) {
	for _, g := range groups {
		for _, o := range g.options {
			o.heading = g.heading
			all = append(all, o)
		}
	}
	return all
}()

func toggle(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.Bool(name, false, help) }
}

func text(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.String(name, "", help) }
}

func texts(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.StringArray(name, nil, help) }
}

func count(standard int, help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.Var(cli.Count(new(standard), 0), name, help) }
}

func duration(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.Var(cli.Duration(new(time.Duration)), name, help) }
}
