package main

import (
	"context"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/result"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/stage/sitemap"
	"pipecrawl/internal/store/crawldir"
)

const writeUsage = `sitemap write - turn pages or URLs into urls.txt and sitemap.xml

Usage: sitemap write [options] [DIR|FILE...]

Reads the pages of a crawl, or records and bare URLs from files or standard input.
urls.txt gets every internal URL that answered 2xx, assets aside, sorted.
sitemap.xml gets the HTML and PDF pages among them, each under one URL. It lacks
those that are noindex, redirect at once, or have a working canonical elsewhere;
given a crawl directory, also soft 404s, error pages and the pages of held traps.
left-out.csv has the reason for each. A bare URL goes into both lists.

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

// output holds the flags of a command that turns records into files.
type output struct {
	dir    string
	format sitemap.Format
}

func (o *output) parse(env cli.Env) (paths []string, _ error) {
	env.Flags.StringVar(&o.dir, "out", ".", "write the files into `DIR`")
	o.format.Register(env.Flags)
	return env.Parse()
}

func write(_ context.Context, env cli.Env) error {
	var out output
	paths, err := out.parse(env)
	if err != nil {
		return err
	}
	all, err := results(env, paths)
	if err != nil {
		return err
	}
	defer all.Close()
	r := all[0]
	if len(all) > 1 {
		if r, err = result.Combine(all); err != nil {
			return err
		}
		defer r.Close()
	}
	return sitemap.Write(r, out.dir, out.format, env.Warn)
}

// results returns that of each crawl directory among the paths, and one for all other input.
func results(env cli.Env, paths []string) (result.Rounds, error) {
	all, files, err := result.OfDirectories(paths, trap.OpenSpent)
	if err != nil || len(files) == 0 && len(all) > 0 {
		return all, err
	}
	r, err := sitemap.ResultOf(env.Input(files))
	if err != nil {
		all.Close()
		return nil, err
	}
	return append(all, r), nil
}

func external(_ context.Context, env cli.Env) error {
	var out output
	paths, err := out.parse(env)
	if err != nil {
		return err
	}
	files, err := crawldir.Expand(paths, crawldir.Links)
	if err != nil {
		return err
	}
	return sitemap.External(env.Input(files), out.dir, out.format, env.Warn)
}
