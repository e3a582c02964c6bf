// Package styles completes an archive with what its style sheets name: fonts,
// images and further style sheets. They are not links, and get no records.
package styles

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/transport"
	"pipecrawl/internal/client/warc"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/store/sortedset"
)

const (
	styleSheet     = "text/css"
	maxImportDepth = 5
	sortMemory     = 16 << 20
	// An answer this much older than a sheet still goes with it: a page may have named the same file.
	sameAge = time.Hour
)

// Archive requests each URL that a style sheet in dir names on its own site, unless the
// archive has an answer for it that is as new as the sheet. Its error may be web.ErrPending.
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
		if err := add(c.URL, c.Date, ""); err != nil || c.Status != http.StatusOK || !strings.EqualFold(c.Media, styleSheet) {
			return err
		}
		css, err := read(c, maxSheet)
		for _, link := range (&htmldoc.Parser{Styles: true}).Parse(&record.Record{URL: c.URL, Type: styleSheet, Body: css}).Links {
			if url, bad := weburl.Resolve(c.URL, link.Href); bad == nil && url != c.URL && weburl.Site(url) == weburl.Site(c.URL) {
				err = cmp.Or(err, add(url, c.Date.Add(-sameAge), c.URL))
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
		last = url
		if newest && len(sheet) > 0 {
			return visit(url, string(sheet))
		}
		return nil
	})
}

// read returns as much of a sheet as can be decoded.
func read(c warc.Capture, limit int64) ([]byte, error) {
	resp, err := c.Open()
	if err != nil {
		return nil, err
	}
	body := transport.Decode(resp)
	text, _ := io.ReadAll(io.LimitReader(body, limit))
	return text, body.Close()
}
