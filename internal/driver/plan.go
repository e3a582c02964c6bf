package driver

import (
	"fmt"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/crawldir"
)

// A tool is a set of the commands that the script runs.
type tool uint

const (
	toFetch tool = 1 << iota
	toRender
	toExtract
	toDedupe
	toRead // sitemap read
	toWrite
	toPublish
	toScrape
	toArchive

	toClients = toFetch | toRender | toRead | toArchive
	toScopes  = toExtract | toRead
)

// arrays are the script's names for the tools' flags, in the order above.
var arrays = [...]string{"fetch", "render", "extract", "dedupe", "read", "write", "publish", "scrape", "archive"}

// A Plan is one step for the script to run: its files, and each tool's flags.
type Plan struct {
	step                            string
	input, pages, links, held, next string
	rendering                       bool
	flags                           [len(arrays)][]string
}

func (p *Plan) add(tools tool, name string, value any) {
	for i := range arrays {
		if tools&(1<<i) != 0 {
			p.flags[i] = append(p.flags[i], fmt.Sprintf("--%s=%v", name, value))
		}
	}
}

// String returns the plan as assignments for bash.
func (p *Plan) String() string {
	q := cli.ShellWord
	text := fmt.Sprintf("step=%s rendering=%t input=%s pages=%s links=%s held=%s next=%s",
		p.step, p.rendering, q(p.input), q(p.pages), q(p.links), q(p.held), q(p.next))
	for i, name := range arrays {
		var words []string
		for _, flag := range p.flags[i] {
			words = append(words, q(flag))
		}
		text += fmt.Sprintf("\n%s=(%s)", name, strings.Join(words, " "))
	}
	return text
}

// plan returns what all steps have in common.
func (c *Crawl) plan(step string) *Plan {
	d := c.dir
	p := &Plan{step: step, input: d.Path(crawldir.NextInput), held: d.Path(crawldir.NextHeld), next: d.Path(crawldir.Next)}
	// Secrets go to the sites that the user named; the scope also has those that they led to.
	p.add(toClients|toScopes, "site", "@"+d.Path(crawldir.StartList))
	p.add(toClients|toScopes, "site", "@"+d.Path(crawldir.SeedSites))
	p.add(toScopes, "site", "@"+d.Path(crawldir.Sites))
	p.add(toClients, "state", d.Path(crawldir.State))
	p.add(toDedupe, "set", d.Path(crawldir.Seen))
	p.add(toDedupe, "batch", c.at.Batch)
	p.add(toDedupe, "ask", d.Path(crawldir.NextAsk))
	p.add(toDedupe, "answers", d.Path(crawldir.MadeUp))
	p.add(toDedupe, "answer-links", d.Path(crawldir.MadeUpLinks))
	p.add(toWrite, "out", d)
	p.add(toScrape, "out", d.Path(crawldir.Content))
	p.add(toPublish, "to", c.options.Publish)
	p.add(toPublish, "force", c.Run.Force)
	for _, o := range options {
		for _, value := range c.options.Saved[o.name] {
			if o.secret != "" {
				value = "@" + d.Path(o.secret)
			} else if o.pattern && strings.HasPrefix(value, "@") {
				value = `\` + value // the same pattern, and no file's name
			}
			p.add(o.tools, o.name, value)
			if o.name == "exclude" {
				p.add(toClients, "forbid", value)
			}
		}
	}
	for _, site := range c.options.HeaderSites {
		p.add(toClients, crawldir.HeaderSites, site)
	}
	c.addImplied(p)
	return p
}

// addImplied adds what crawl's own options mean for the tools.
func (c *Crawl) addImplied(p *Plan) {
	o := c.options
	p.rendering = o.Render
	if c.Run.Step {
		p.add(toClients, "outage-wait", 0) // the next run will ask
	}
	if o.Render {
		p.add(toExtract, "routes", true)
	}
	if o.Preview != "" {
		p.add(toClients, "root-url", withoutQuery(o.Starts[0]))
	}
	if o.RenderAll {
		p.add(toRender, "when", "always")
	}
	if o.WARC {
		p.add(toClients, "warc", c.dir.Path(crawldir.Archive)+"/")
		p.add(toArchive, "styles", o.Assets)
	}
	if o.List {
		p.add(toExtract, "only-redirects", true)
	}
	if o.List || c.root != nil && o.PatternBudget == nil {
		p.add(toDedupe, "pattern-budget", 0) // a list and a folder have an end
	}
	if c.root != nil {
		p.add(toClients, "root-url", c.root.URL())
		p.add(toScopes, "rest-outbound", true)
	}
	if c.root != nil && o.Under == nil {
		p.add(toScopes, "under", weburl.Target(c.root.URL()))
	}
}
