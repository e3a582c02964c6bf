// Package styles completes an archive with what its style sheets name: fonts,
// images and further style sheets. They are not links, and get no records.
package styles

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/sortedset"
	"pipecrawl/internal/transport"
	"pipecrawl/internal/warc"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

const (
	maxImportDepth = 5
	sortMemory     = 16 << 20
)

// Archive requests each URL that a style sheet in dir names on its own site, unless the
// archive has an answer for it that is no older than the sheet. Its error may be web.ErrPending.
func Archive(ctx context.Context, dir string, opts web.Options) error {
	opts.WARC, opts.HeadersOnly = dir+"/", false
	asked := map[string]bool{} // also those that got no answer
	for range maxImportDepth {
		if err := warc.Finish(ctx, dir); err != nil {
			return err
		}
		client, err := web.New(opts)
		if err != nil {
			return err
		}
		before := len(asked)
		if err := errors.Join(requestMissing(ctx, dir, client, asked), client.Close()); err != nil || len(asked) == before {
			return err
		}
	}
	return nil
}

func requestMissing(ctx context.Context, dir string, client *web.Client, asked map[string]bool) error {
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(client.Options().PerHost)
	err := missing(dir, client.Options().MaxBody, func(url, sheet string) error {
		if !asked[url] {
			asked[url] = true
			requests.Go(func() error { return request(ctx, client, url, sheet) })
		}
		return ctx.Err()
	})
	return cmp.Or(requests.Wait(), err)
}

// request leaves the body to the transport, which reads and archives it on Close.
func request(ctx context.Context, client *web.Client, url, sheet string) error {
	resp, err := client.Follow(ctx, web.Request{URL: url, From: sheet})
	if err == nil {
		return resp.Body.Close()
	}
	if errors.As(err, new(*web.Error)) && !errors.Is(err, web.ErrPending) {
		return nil
	}
	return err
}

// missing sorts the archive's URLs and those that its sheets name by URL, then newest first, then answers first.
func missing(dir string, maxSheet int64, visit func(url, sheet string) error) error {
	sorter := sortedset.NewSorter(sortMemory, dir)
	defer sorter.Close()
	add := func(url string, date time.Time, sheet string) error {
		return sorter.Add([]byte(url+" "+strconv.FormatInt(2e12-date.Unix(), 10)+sheet), []byte(sheet))
	}
	err := warc.Captures(dir, func(c warc.Capture) error {
		if err := add(c.URL, c.Date, ""); err != nil || c.Status != http.StatusOK || !strings.EqualFold(c.Media, "text/css") {
			return err
		}
		css, err := read(c, maxSheet)
		for _, ref := range references(css) {
			if url, bad := weburl.Resolve(c.URL, ref); bad == nil && url != c.URL && weburl.Site(url) == weburl.Site(c.URL) {
				err = cmp.Or(err, add(url, c.Date, c.URL))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	last := ""
	return sorter.Each(func(key, sheet []byte) error {
		url, _, _ := strings.Cut(string(key), " ")
		newest := url != last
		if last = url; newest && len(sheet) > 0 {
			return visit(url, string(sheet))
		}
		return nil
	})
}

// read returns as much of a sheet as can be decoded.
func read(c warc.Capture, limit int64) (string, error) {
	resp, err := c.Open()
	if err != nil {
		return "", err
	}
	body := transport.Decode(resp)
	text, _ := io.ReadAll(io.LimitReader(body, limit))
	return string(text), body.Close()
}

const quoted = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	// Comments and other strings are matched so that nothing inside them is.
	token  = regexp.MustCompile(`(?is)/\*.*?\*/|(?:\burl\(|@import|image-set\(|\dx\s*,)\s*(` + quoted + `)|\burl\(\s*((?:[^)\s\\]|\\[0-9a-f]{1,6} ?|\\.)+)|` + quoted)
	escape = regexp.MustCompile(`(?is)\\([0-9a-f]{1,6} ?|.)`)
)

// references returns the URLs of a style sheet, as written.
func references(css string) (refs []string) {
	for _, m := range token.FindAllStringSubmatch(css, -1) {
		ref := m[2]
		if m[1] != "" {
			ref = m[1][1 : len(m[1])-1]
		}
		if ref != "" {
			refs = append(refs, escape.ReplaceAllStringFunc(ref, unescape))
		}
	}
	return refs
}

func unescape(escaped string) string {
	if code, err := strconv.ParseInt(strings.TrimSpace(escaped[1:]), 16, 32); err == nil {
		return string(rune(code))
	}
	return escaped[1:]
}
