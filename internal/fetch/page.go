package fetch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/record"
	"pipecrawl/internal/web"
	"pipecrawl/internal/weburl"
)

// maxBounces is how often a URL is asked for again because a redirect came back to it with a new cookie.
const maxBounces = 2

// A page is a record, and its body as it came.
type page struct {
	record.Record
	body        *body
	contentType string
	started     time.Time
	newCookie   bool
}

// visit requests a URL, with --follow those that it leads to, and writes their records together.
func (r *run) visit(ctx context.Context, l *lane, next record.Record, started func()) error {
	var chain []*page
	defer func() { r.drop(chain) }()
	checkOnly := r.NoBody || next.Kind == record.KindAsset
	for bounces := 0; ; {
		p, err := r.request(ctx, next, checkOnly, started)
		if chain = append(chain, p); err != nil {
			return err
		}
		back := slices.IndexFunc(chain, func(earlier *page) bool { return earlier.URL == p.Location })
		switch {
		case p.Location == "" || back < 0 && !r.Follow:
		case back >= 0 && bounces < maxBounces && slices.ContainsFunc(chain[back:], func(p *page) bool { return p.newCookie }):
			next, bounces = chain[back].Frontier(), bounces+1
			r.drop(chain[back:])
			chain = chain[:back]
			continue
		case back >= 0:
			p.Error, p.Detail = record.ErrorRedirectLoop, "the redirect leads back to "+p.Location
		case len(chain) > web.MaxRedirects:
			p.Error, p.Detail = record.ErrorRedirectLoop, fmt.Sprintf("more than %d redirects", web.MaxRedirects)
		default:
			next = hop(p)
			continue
		}
		return r.deliver(ctx, l, chain)
	}
}

// hop is the link record that a redirect stands for.
func hop(p *page) record.Record {
	return record.Record{URL: p.Location, Depth: p.Depth + 1, From: p.URL, Kind: record.KindRedirect, External: p.External, Orphan: p.Orphan}
}

func (r *run) drop(pages []*page) {
	for _, p := range pages {
		r.bodies.release(p.body)
		p.body = nil
	}
}

// request always returns a page, which is to be dropped. With an error it is no record.
func (r *run) request(ctx context.Context, entry record.Record, checkOnly bool, started func()) (*page, error) {
	p := &page{Record: entry, started: time.Now()}
	resp, err := r.client.Read(ctx, web.Request{URL: entry.URL, From: entry.From, OnStart: started}, func(resp *web.Response) (err error) {
		r.bodies.release(p.body)
		*p = page{Record: entry, started: resp.Started, newCookie: resp.NewCookie}
		if p.describe(resp); !checkOnly && p.Location == "" {
			err = r.readBody(p, resp)
		}
		p.MS = max(1, int(time.Since(resp.Started).Milliseconds()))
		return err
	})
	if resp == nil { // what an earlier attempt gave does not count
		r.bodies.release(p.body)
		*p = page{Record: entry, started: p.started}
	}
	p.At = p.started.UTC().Format(time.RFC3339)
	if final, ok := errors.AsType[*web.Error](err); ok && !errors.Is(err, web.ErrPending) {
		p.Error, p.Detail, err = final.Word, final.Detail, nil
	}
	if p.Error == record.ErrorInvalid {
		p.URL = weburl.Redact(p.URL)
	}
	return p, err
}

// steering names the headers that say where a crawl goes, and what joins several of one name.
var steering = map[string]string{"Link": ", ", "Refresh": "\n", "X-Robots-Tag": "\n"}

func (p *page) describe(resp *web.Response) {
	p.Status, p.Location, p.Bytes = resp.Status, resp.Location, int(max(resp.Length, 0))
	p.ETag = resp.Header.Get("Etag")
	if modified, err := http.ParseTime(resp.Header.Get("Last-Modified")); err == nil {
		p.Modified = modified.UTC().Format(time.RFC3339)
	}
	if types := resp.Header["Content-Type"]; len(types) > 0 {
		p.contentType = types[len(types)-1]
		p.Type = mediaType(p.contentType)
	}
	for name, joint := range steering {
		if values := resp.Header[name]; len(values) > 0 {
			if p.Headers == nil {
				p.Headers = map[string]string{}
			}
			p.Headers[strings.ToLower(name)] = strings.Join(values, joint)
		}
	}
	if to := resp.Header.Get("Location"); resp.Status/100 == 3 && to != "" && p.Location == "" {
		p.Detail = fmt.Sprintf("the redirect leads to %.200s, which is no web URL", weburl.Redact(to))
	}
}

// mediaType returns "" for a Content-Type that says nothing.
func mediaType(contentType string) string {
	media := strings.ToLower(strings.TrimSpace(contentType[:strings.IndexAny(contentType+";", ";,")]))
	if !strings.Contains(media, "/") || media == "*/*" || strings.HasSuffix(media, "/unknown") {
		return ""
	}
	return media
}

func (r *run) readBody(p *page, resp *web.Response) (err error) {
	var text io.Reader = resp.Body
	if p.Type == "" {
		sniffed := bufio.NewReader(text)
		head, _ := sniffed.Peek(512) // the client knows of a failure
		if text = sniffed; len(head) > 0 {
			p.Type = mediaType(http.DetectContentType(head))
		}
	}
	if !isText(p.Type) {
		return nil
	}
	var more bool
	p.body, more, err = r.bodies.read(text, resp.Length)
	if p.Bytes, p.Truncated = p.body.size(), more || err != nil; more {
		p.Detail = fmt.Sprintf("only the first %d bytes of the body are kept; --max-body allows more", p.Bytes)
	}
	return err
}
