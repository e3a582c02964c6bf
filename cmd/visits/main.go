// Visits reads access logs and writes a record for each request.
package main

import (
	"bufio"
	"context"
	"errors"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/stage/visits"
)

const usage = `visits - turn the lines of access logs into records

Usage: visits [options] [FILE...]

Writes url, at, method, status, bytes, from (the referrer), agent, address, ms if
it is logged, and robot: the name that a robot gives itself, which is only a claim.

Reads the common, combined and vhost formats of Apache and nginx, the JSON of Caddy
and nginx, the W3C logs of IIS and CloudFront, and its own output; also as gzip or
zstd. Lines that are no request are counted and passed over. Where neither the log
nor --site names the host, url is only a path.

Examples:
  visits access.log | grep '"robot":"GPTBot"'
  visits --site https://example.com access.log* | grep '"status":404' | dedupe --all | fetch --no-body`

func main() { cli.Main("visits", usage, run) }

func run(_ context.Context, env cli.Env) error {
	site := env.Flags.String("site", "", "the `URL` of the site that the logs are of")
	files, err := env.Parse()
	if err != nil {
		return err
	}
	logs := visits.Reader{Stdin: env.Stdin}
	if env.Flags.Changed("site") {
		url, _, err := weburl.Typed(*site)
		if err != nil {
			return cli.Usagef("--site: %v", err)
		}
		logs.Sites = []string{url}
	}
	if len(files) == 0 {
		files = []string{"-"}
	}
	out := bufio.NewWriterSize(env.Stdout, 64<<10)
	err = logs.Each(files, func(v *visits.Visit) error {
		_, err := out.Write(v.Append(out.AvailableBuffer()))
		return err
	})
	if note := logs.Note(); note != "" && err == nil {
		env.Warn("%s", note)
	}
	return errors.Join(err, out.Flush())
}
