package render

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
)

// A loader answers the browser's requests, from the cache or through the client.
// Its errors are the client's: final, pending, or the machine's.
type loader struct {
	client  *web.Client
	cache   *cache
	timeout time.Duration // of a page
	hung    hung
}

func (l *loader) load(ctx context.Context, page string, r request, clock *clock) (answer, error) {
	load := func() (answer, error) {
		if r.elsewhere {
			return l.requestElsewhere(ctx, page, r)
		}
		return l.request(ctx, page, r, clock, nil)
	}
	if !r.static || l.client.Local(r.url) { // a folder may be built anew at any time
		return load()
	}
	// A tab may hold a copy and ask only whether it has changed, but the answer must serve all tabs.
	r.header.Del("If-None-Match")
	r.header.Del("If-Modified-Since")
	// Who asks decides what CORS and the rule on private addresses allow.
	key := strings.Join([]string{weburl.Origin(page), r.header.Get("Origin"), r.url}, " ")
	return l.cache.get(ctx, key, clock, func() (answer, error) {
		a, err := load()
		a.Header.Del("Set-Cookie") // the jar has it, and the cache must not
		return a, err
	})
}

func (l *loader) request(ctx context.Context, page string, r request, clock *clock, onStart func()) (answer, error) {
	release := func() {}
	defer func() { release() }()
	onWait := func(waiting bool) {
		release()
		if waiting {
			release = clock.pause()
		}
	}
	limit := l.client.Options().MaxBody
	var body []byte
	resp, err := l.client.Read(ctx,
		web.Request{
			Method: r.method, URL: r.url, From: page, Header: outgoing(r.header), Body: r.body,
			Cookies: r.cookies, Optional: r.elsewhere, OnWait: onWait, OnStart: onStart,
		},
		func(resp *web.Response) (err error) {
			body, err = io.ReadAll(io.LimitReader(resp.Body, limit+1))
			return err
		})
	if err != nil {
		return answer{}, err
	}
	if int64(len(body)) > limit {
		return answer{}, &web.Error{Word: record.ErrorBody, Detail: "longer than --max-body"}
	}
	resp.Header.Del("Content-Length") // of the body as it was compressed
	return answer{resp.Status, resp.Header, body}, nil
}

// outgoing leaves out what names the browser: to the server this is the client that fetched the page.
func outgoing(header http.Header) http.Header {
	header = header.Clone()
	for name := range header {
		if strings.HasPrefix(name, "Sec-Ch-") {
			delete(header, name)
		}
	}
	return header
}
