package driver

import (
	"time"

	"github.com/spf13/pflag"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
)

// An option is a flag of crawl that is saved with the crawl.
type option struct {
	name   string
	tools  tool   // those that get it
	change change // what another value means for a crawl that has begun
	path   bool   // it is saved absolute, since the next run may start anywhere
	secret string // the file that keeps its values; the saved option is only a switch

	// define declares a flag of crawl's own. The others are declared by their tools; see Request.toolFlags.
	define func(flags *pflag.FlagSet, name string)
}

type change int

const (
	holdsFromNow change = iota
	reopens             // a finished crawl may have more to do, and writes its outputs again
	needsFresh          // the option decides which pages a crawl finds
)

// options is in the order of the help.
var options = []option{
	{name: "seeds", change: needsFresh, define: text("also start from the URLs in `FILE`")},
	{name: "max-pages", change: reopens, define: count("stop after the first N URLs; a higher N goes on")},
	{name: "pattern-budget", tools: toDedupe, change: reopens},
	{name: "no-sitemaps", change: reopens, define: toggle("do not read the site's sitemaps")},
	{name: "check-external", change: reopens, define: toggle("request each outbound link once")},
	{name: "no-report", change: reopens, define: toggle("write only urls.txt and the sitemap")},
	{name: "keep-bodies", define: toggle("keep the pages' text in each level's " + crawldir.Bodies)},
	{name: "compress", change: reopens, define: toggle("compress each level once it is finished")},
	{name: "refresh", define: duration("start anew once the finished crawl is this old")},
	{name: "publish", path: true, define: text("put the finished sitemap into the web root `DIR`")},
	{name: "base", tools: toWrite, change: reopens},
	{name: "gzip", tools: toWrite, change: reopens},
	{name: "memory", tools: toDedupe},

	{name: "site", tools: toClients | toScopes, change: needsFresh, define: texts("also follow links to this `URL`'s site (repeatable)")},
	{name: "subdomains", tools: toScopes, change: needsFresh},
	{name: "include", tools: toScopes, change: needsFresh},
	{name: "exclude", tools: toScopes, change: needsFresh},
	{name: "max-depth", tools: toScopes, change: needsFresh},
	{name: "strip-param", tools: toScopes, change: needsFresh},
	{name: "keep-params", tools: toScopes, change: needsFresh},
	{name: "assets", tools: toExtract, change: needsFresh},
	{name: "follow-nofollow", tools: toExtract, change: needsFresh},

	{name: "concurrency", tools: toClients},
	{name: "per-host", tools: toClients},
	{name: "delay", tools: toClients},
	{name: "timeout", tools: toClients},
	{name: "retries", tools: toClients},
	{name: "max-body", tools: toClients},
	{name: "user-agent", tools: toClients},
	{name: "user-agent-file", tools: toClients, path: true},
	{name: "robots-agent", tools: toClients},
	{name: "ignore-robots", tools: toClients},
	{name: "cookies", tools: toClients, path: true},
	{name: "cacert", tools: toClients, path: true},
	{name: "insecure", tools: toClients},
	{name: "allow-private", tools: toClients},
	{name: "header", tools: toClients, secret: crawldir.HeaderList},
	{name: "proxy", tools: toClients, secret: crawldir.ProxyList},

	{name: "render", change: needsFresh, define: toggle("run the scripts of the pages that need it, in Chromium")},
	{name: "render-all", change: needsFresh, define: toggle("run the scripts of every page")},
	{name: "tabs", tools: toRender},
	{name: "render-timeout", tools: toRender},
	{name: "wait-for", tools: toRender, change: needsFresh},
	{name: "browser", tools: toRender, path: true},
}

func toggle(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.Bool(name, false, help) }
}

func text(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.String(name, "", help) }
}

func texts(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.StringArray(name, nil, help) }
}

func count(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.Var(cli.Count(new(int), 0), name, help) }
}

func duration(help string) func(*pflag.FlagSet, string) {
	return func(flags *pflag.FlagSet, name string) { flags.Var(cli.Duration(new(time.Duration)), name, help) }
}
