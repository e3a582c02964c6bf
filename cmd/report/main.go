// Report answers questions about crawls: summaries, broken links, SQLite, HTML and graphs.
package main

import (
	"fmt"
	"strings"

	"pipecrawl/internal/base/cli"
)

const usage = `report - answer questions about one crawl or many

Usage: report COMMAND [options] DIR...

Commands:
%s
Each DIR is a crawl directory. It may be running, interrupted or compressed.
"report COMMAND --help" tells more.

Examples:
  report summary crawls/example.com
  report broken crawls/example.com | head
  report html --out sites.html crawls/*/`

var commands = []cli.Command{
	{Name: "summary", Usage: summaryUsage, Run: runSummary},
	{Name: "broken", Usage: brokenUsage, Run: runBroken},
	{Name: "pages", Usage: pagesUsage, Run: runPages},
	{Name: "links", Usage: linksUsage, Run: runLinks},
	{Name: "sections", Usage: sectionsUsage, Run: runSections},
	{Name: "why", Usage: whyUsage, Run: runWhy},
	{Name: "list", Usage: listUsage, Run: runList},
	{Name: "db", Usage: dbUsage, Run: runDB},
	{Name: "html", Usage: htmlUsage, Run: runHTML},
	{Name: "graph", Usage: graphUsage, Run: runGraph},
	{Name: "similar", Usage: similarUsage, Run: runSimilar},
	{Name: "audit", Usage: auditUsage, Run: runAudit},
	{Name: "diff", Usage: diffUsage, Run: runDiff},
	{Name: "traffic", Usage: trafficUsage, Run: runTraffic},
	{Name: "robots", Usage: robotsUsage, Run: runRobots},
}

func main() {
	var list strings.Builder
	for _, c := range commands {
		title, _, _ := strings.Cut(c.Usage, "\n")
		_, purpose, _ := strings.Cut(title, " - ")
		fmt.Fprintf(&list, "  %-9s %s\n", c.Name, purpose)
	}
	cli.Main("report", fmt.Sprintf(usage, &list), cli.Commands(commands...))
}
