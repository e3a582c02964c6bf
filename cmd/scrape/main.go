// Scrape reads pages with their bodies, and writes their content.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/result"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/stage/scrape"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

const usage = `scrape - take fields, text or Markdown from pages

Usage: scrape [options] [DIR|FILE...]

Reads pages with their bodies: a crawl made with --keep-bodies, files, or the
output of fetch on standard input. Writes a record for each HTML page that
answered 2xx, in the order of the input: url, title, and what was asked for.
Of a crawl, left_out says why its sitemap lacks a page.

A field's value is always an array of strings, one for each element that
matches. href and src are made absolute. The main text leaves out navigation
and sidebars. A page that is too large or nested too deeply gets a record with
"error" in place of its content.

Examples:
  echo https://example.com/ | fetch | scrape --field 'price=.price' --markdown
  scrape --field 'h1=h1' --field 'image=main img::attr(src)' --format csv crawls/example.com`

func main() { cli.Main("scrape", usage, run) }

func run(ctx context.Context, env cli.Env) error {
	options := scrape.Options{Warn: env.Warn}
	options.Register(env.Flags)
	format := env.Flags.String("format", "jsonl", "write `FORMAT`: jsonl, or csv with a column for each field")
	env.Flags.BoolVar(&options.Sort, "sort", false, "write in order of URL, once the input has ended")
	out := env.Flags.String("out", "", "replace `FILE` once all is done, rather than write to standard output")
	paths, err := env.Parse()
	if err != nil {
		return err
	}
	options.CSV = *format == "csv"
	if !options.CSV && *format != "jsonl" {
		return cli.Usagef("--format is jsonl or csv, not %q", *format)
	}
	files, err := bodyFiles(paths)
	if err != nil {
		return err
	}
	results, _, err := result.OfDirectories(paths, trap.OpenSpent)
	if err != nil {
		return err
	}
	defer results.Close()
	options.LeftOut = leftOutBy(results)
	write := func(w io.Writer) error { return scrape.Run(ctx, env.Input(files), w, options) }
	if *out == "" {
		return write(env.Stdout)
	}
	return durable.WriteOutput(*out, write)
}

// bodyFiles replaces each crawl directory by the files that hold its bodies.
func bodyFiles(paths []string) (all []string, _ error) {
	for _, path := range paths {
		files, err := crawldir.Expand([]string{path}, crawldir.Bodies)
		if err != nil {
			return nil, err
		}
		if slices.Equal(files, []string{os.DevNull}) && path != os.DevNull {
			return nil, fmt.Errorf("%s has no bodies; crawl it again with --keep-bodies --fresh", path)
		}
		all = append(all, files...)
	}
	return all, nil
}

func leftOutBy(results result.Rounds) func(url string) (string, error) {
	var mu sync.Mutex
	return func(url string) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		for _, r := range results {
			if e, err := r.Entry(url); e != nil {
				return e.LeftOut, nil
			} else if err != nil {
				return "", err
			}
		}
		return "", nil
	}
}
