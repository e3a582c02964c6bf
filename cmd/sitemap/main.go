// Sitemap reads a site's sitemaps, and writes and publishes those of a crawl.
package main

import (
	"pipecrawl/internal/base/cli"
)

const usage = `sitemap - read, write and publish sitemaps

Usage: sitemap COMMAND [options] [ARGUMENT...]

The commands, each with a --help of its own:

  read      list the entries of a site's sitemaps as frontier records
  write     turn pages or URLs into urls.txt and sitemap.xml
  external  turn links into external.csv, domains.csv and external-sitemap.xml
  publish   put a written sitemap into a web root

Examples:
  sitemap read https://example.com/ | fetch --no-body | grep '"status":404'
  sitemap write --out . crawls/example.com
  sitemap external --out . crawls/example.com
  sitemap publish --to /var/www/html crawls/example.com`

func main() {
	cli.Main("sitemap", usage, cli.Commands(
		cli.Command{Name: "read", Usage: readUsage, Run: read},
		cli.Command{Name: "write", Usage: writeUsage, Run: write},
		cli.Command{Name: "external", Usage: externalUsage, Run: external},
		cli.Command{Name: "publish", Usage: publishUsage, Run: publish},
	))
}
