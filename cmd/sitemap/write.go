package main

import (
	"context"
	"errors"
	"strings"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/record"
	"pipecrawl/internal/sitemap"
	"pipecrawl/internal/weburl"
)

const writeUsage = `sitemap write - turn pages or URLs into urls.txt and sitemap.xml

Usage: sitemap write [options] [FILE...]

Reads page records or bare URLs from the files, else from standard input.
urls.txt gets every internal URL that answered 2xx, assets aside, sorted.
sitemap.xml gets those that are HTML or PDF, not noindex, and their own
canonical. A bare URL goes into both.

Past 50,000 URLs or 50 MiB, with several hosts or schemes, or with --gzip,
sitemap.xml is an index of parts. Files are replaced atomically. With no page
to list, the last sitemap stays.

Examples:
  sitemap write --out . crawls/example.com/levels/*/pages.jsonl
  sitemap write --out maps --gzip --base https://example.com/maps/ my-urls.txt`

const externalUsage = `sitemap external - turn links into lists of what a site links out to

Usage: sitemap external [options] [FILE...]

Reads link records from the files, else from standard input, and counts those
marked external. A reference is one pair of a page and an outbound URL.

  external.csv          url,domain,pages,first_page: each outbound URL once
  domains.csv           domain,references,urls,pages: the most referenced first
  external-sitemap.xml  the site's own pages that link out, if there are any

Examples:
  sitemap external --out . crawls/example.com/levels/*/links.jsonl
  echo https://example.com/ | fetch | extract | sitemap external && head domains.csv`

// writing makes a command of a stage that turns records into files.
func writing(stage func(*record.Reader, string, sitemap.Format, sitemap.Warn) error) cli.Run {
	return func(_ context.Context, env cli.Env) error {
		var format sitemap.Format
		out := env.Flags.String("out", ".", "write the files into `DIR`")
		env.Flags.Func("base", "the `URL` under which the parts will be served (default: the site's root)", func(s string) (err error) {
			format.Base, err = directoryURL(s)
			return err
		})
		env.Flags.BoolVar(&format.Gzip, "gzip", false, "compress the parts; the index stays plain")
		files, err := env.Parse()
		if err != nil {
			return err
		}
		return stage(env.Input(files), *out, format, env.Warn)
	}
}

func directoryURL(typed string) (string, error) {
	if strings.HasPrefix(typed, "/") || strings.Contains(typed, "?") {
		return "", errors.New("want a directory's full URL, such as https://example.com/maps/")
	}
	url, _, err := weburl.Typed(typed)
	return strings.TrimSuffix(url, "/") + "/", err
}
