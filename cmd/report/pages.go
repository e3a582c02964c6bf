package main

import (
	"context"
	"errors"
	"io"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/listing"
)

const pagesUsage = `report pages - list every URL that was asked for, with its facts and verdict

Usage: report pages [options] DIR...

Writes a record for each URL of the site, in order: the page's record, and then
verdict and final_url (at the end of its redirects), indexable, left_out and
instead (as in left-out.csv), section and inlinks. As csv it opens in Excel.

Examples:
  report pages crawls/example.com | grep '"left_out":"canonical"'
  report pages --format csv --out pages.csv crawls/example.com`

const linksUsage = `report links - list the links to or from a URL, with what their targets answer

Usage: report links [options] DIR...

Writes the link records, each with its target's status, and with the verdict and
final_url at the end of the target's redirects. Without --to or --from it writes
all links. A URL may be a path on the crawled site.

Examples:
  report links --to /old/page --format text crawls/example.com
  report links --from https://example.com/ crawls/example.com | grep '"verdict":"dead"'`

const sectionsUsage = `report sections - count the pages and findings of each top folder

Usage: report sections [options] DIR...

Writes a record for each section (/blog/; / for the pages at the top), the largest
first: pages, indexable, errors, warnings, notices, median_words and median_ms.

Examples:
  report sections --format text crawls/example.com`

func runSections(ctx context.Context, env cli.Env) error {
	return writeRows(env, listing.NewSectionWriter, func(c *report.Crawl, write func(*listing.Section) error) error {
		return listing.Sections(ctx, c, write)
	})
}

func runPages(ctx context.Context, env cli.Env) error {
	return writeRows(env, listing.NewPageWriter, func(c *report.Crawl, write func(listing.Page) error) error {
		return listing.Pages(ctx, c, write)
	})
}

func runLinks(_ context.Context, env cli.Env) error {
	env.Flags.String("to", "", "only the links to `URL`")
	env.Flags.String("from", "", "only the links on the page at `URL`")
	return writeRows(env, listing.NewLinkWriter, func(c *report.Crawl, write func(listing.Link) error) error {
		to, err := urlsOfFlag(env, "to", c)
		if err != nil {
			return err
		}
		from, err := urlsOfFlag(env, "from", c)
		if err != nil {
			return err
		}
		return listing.Links(c, to, from, write)
	})
}

// urlsOfFlag returns the URLs that a flag may mean, or nil if it is not given.
func urlsOfFlag(env cli.Env, name string, c *report.Crawl) ([]string, error) {
	if !env.Flags.Changed(name) {
		return nil, nil
	}
	urls, err := c.Candidates(env.Flags.Lookup(name).Value.String())
	if err != nil {
		return nil, cli.Usagef("--%s: %v", name, err)
	}
	return urls, nil
}

// writeRows runs a command that writes the rows of each crawl.
func writeRows[Row any](env cli.Env, newWriter func(io.Writer, string) *listing.Writer[Row], each func(*report.Crawl, func(Row) error) error) error {
	format, out := formatFlag(env), outFlag(env, "standard output")
	_, crawls, err := open(env)
	if err == nil {
		err = checkFormat(*format)
	}
	if err != nil {
		return err
	}
	return output(env, *out, func(out io.Writer) error {
		w := newWriter(out, *format)
		for _, c := range crawls {
			if !c.Ended() {
				env.Warn("%s is unfinished, so there may be more; go on with: %s", cli.ShellWord(c.Path()), cli.Advice("crawl", "-d", c.Path()))
			}
			if err := each(c, w.Write); err != nil {
				return errors.Join(err, w.Flush())
			}
		}
		return w.Flush()
	})
}
