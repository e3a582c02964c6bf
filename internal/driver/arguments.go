package driver

import "pipecrawl/internal/crawldir"

var (
	clientFlags = []string{"concurrency", "per-host", "delay", "timeout", "retries", "max-body", "user-agent", "user-agent-file",
		"robots-agent", "ignore-robots", "cookies", "cacert", "insecure", "allow-private"}
	scopeFlags = []string{"subdomains", "include", "exclude", "max-depth", "strip-param", "keep-params"}
)

// The saved options that go on to a tool as they are, by the script's name for their list.
var handedOn = []struct {
	list  string
	flags []string
}{
	{"client", clientFlags},
	{"scope", scopeFlags},
	{"links", []string{"assets", "follow-nofollow"}},
	{"render", []string{"tabs", "render-timeout", "wait-for", "browser"}},
	{"dedupe", []string{"memory", "pattern-budget"}},
	{"sitemap", []string{"base", "gzip"}},
}

// Arguments returns the saved options as the script takes them: pairs of a list's name and a flag.
func (c *Crawl) Arguments() []string {
	var args []string
	add := func(list string, flags ...string) {
		for _, flag := range flags {
			args = append(args, list, flag)
		}
	}
	fromFile := func(flag, name string) string { return "--" + flag + "=@" + c.dir.Path(name) }

	// Secrets go to the sites that the user named; the scope also has those that they led to.
	add("client", "--state="+c.dir.Path(crawldir.State), fromFile("site", crawldir.StartList), fromFile("site", crawldir.SeedSites))
	add("scope", fromFile("site", crawldir.StartList), fromFile("site", crawldir.SeedSites), fromFile("site", sitesFile))
	for _, site := range c.options["site"] {
		add("client", "--site="+site)
		add("scope", "--site="+site)
	}
	add("dedupe", "--set="+c.dir.Path(crawldir.Seen))
	add("sitemap", "--out="+string(c.dir))
	add("publish", "--to="+c.options.Value("publish"))
	for _, when := range []struct {
		on         bool
		list, flag string
	}{
		{c.options.On("header"), "client", fromFile("header", crawldir.HeaderList)},
		{c.options.On("proxy"), "client", fromFile("proxy", crawldir.ProxyList)},
		{c.options.On("render"), "render", "--when=auto"},
		{c.options.On("render-all"), "render", "--when=always"},
		{c.options.On("keep-bodies"), "bodies", crawldir.Bodies},
		{c.Run.Force, "publish", "--force"},
	} {
		if when.on {
			add(when.list, when.flag)
		}
	}
	for _, tool := range handedOn {
		if tool.list == "render" && !c.options.On("render") && !c.options.On("render-all") {
			continue
		}
		for _, name := range tool.flags {
			for _, value := range c.options[name] {
				add(tool.list, "--"+name+"="+value)
			}
		}
	}
	return args
}
