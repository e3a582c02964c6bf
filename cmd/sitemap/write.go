package main

import (
	"context"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/crawldir"
	"pipecrawl/internal/record"
	"pipecrawl/internal/sitemap"
)

const writeUsage = `sitemap write - turn pages or URLs into urls.txt and sitemap.xml

Usage: sitemap write [options] [DIR|FILE...]

Reads the pages of a crawl, or records and bare URLs from files or standard input.
urls.txt gets every internal URL that answered 2xx, assets aside, sorted.
sitemap.xml gets those that are HTML or PDF, not noindex, and their own
canonical. A bare URL goes into both.

Past 50,000 URLs or 50 MiB, with several hosts or schemes, or with --gzip,
sitemap.xml is an index of parts. Files are replaced atomically. With no page
to list, the last sitemap stays.

Examples:
  sitemap write --out . crawls/example.com
  sitemap write --out maps --gzip --base https://example.com/maps/ my-urls.txt`

const externalUsage = `sitemap external - turn links into lists of what a site links out to

Usage: sitemap external [options] [DIR|FILE...]

Reads the links of a crawl, of files or of standard input, and counts those
marked external. A reference is one pair of a page and an outbound URL.

  external.csv          url,domain,pages,first_page: each outbound URL once
  domains.csv           domain,references,urls,pages: the most referenced first
  external-sitemap.xml  the site's own pages that link out, if there are any

Examples:
  sitemap external --out . crawls/example.com
  echo https://example.com/ | fetch | extract | sitemap external && head domains.csv`

// writing makes a command of a stage that turns records into files. Of a crawl directory it reads each levelFile.
func writing(levelFile string, stage func(*record.Reader, string, sitemap.Format, sitemap.Warn) error) cli.Run {
	return func(_ context.Context, env cli.Env) error {
		var format sitemap.Format
		out := env.Flags.String("out", ".", "write the files into `DIR`")
		format.Register(env.Flags)
		files, err := env.Parse()
		if err == nil {
			files, err = crawldir.Expand(files, levelFile)
		}
		if err != nil {
			return err
		}
		return stage(env.Input(files), *out, format, env.Warn)
	}
}
