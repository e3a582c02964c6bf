package web

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/hoststate"
	"pipecrawl/internal/client/robots"
)

// Local reports whether a canonical URL is answered from a folder or an archive.
// Such a request has no pace and one attempt, and says nothing of the real host.
func (c *Client) Local(url string) bool { return c.transport.Local(url) }

// Public returns the site's URL for a canonical one of its preview, and any other as it is.
func (c *Client) Public(url string) string { return c.transport.Preview(url).Public(url) }

func (c *Client) previewed(url string) bool { return c.transport.Preview(url).Holds(url) }

// localRules are those of a folder's, an archive's or a preview's own robots.txt, if it has one.
// Each process reads them anew, and they never stand for the real host's.
func (x *exchange) localRules(ctx context.Context) (_ *robots.Rules, err error) {
	o := x.origin
	o.localOnce.Do(func() {
		text, _ := x.readOwn(ctx, o.name+robotsPath)
		var setAside []string
		if x.client.previewed(x.URL) {
			text, setAside = x.setBlanketsAside(ctx, text)
		}
		o.localRules = robots.Parse(text, x.client.opts.RobotsAgent)
		for kind, value := range map[string][]byte{hoststate.LocalRobots: append(make([]byte, 8), text...), hoststate.SetAside: []byte(strings.Join(setAside, " and "))} {
			if store := x.client.store; store != nil && err == nil { // for the result and the summary
				err = store.Update(kind, o.name, func([]byte) []byte { return value })
			}
		}
	})
	return o.localRules, err
}

// readOwn returns the text and header at the end of a URL's redirects within its source. What fails has neither.
func (x *exchange) readOwn(ctx context.Context, url string) (text []byte, header http.Header) {
	for hops := 0; hops <= robotsRedirects && (x.client.Local(url) || x.client.previewed(url)); hops++ {
		var next string
		hop, err := x.ownRequest(url, "", func(resp *Response) (err error) {
			next, header = resp.Location, resp.Header
			if resp.Status/100 == 2 {
				text, err = io.ReadAll(io.LimitReader(resp.Body, robots.MaxSize+1))
			}
			return err
		})
		if err != nil {
			break
		}
		_, _ = hop.once(ctx)
		hop.end()
		if url = next; url == "" || x.client.Excluded(url) {
			break
		}
	}
	return text, header
}

var (
	disallowAll = regexp.MustCompile(`(?im)^[ \t]*disallow[ \t]*:[ \t]*/\*?[ \t]*(#.*)?\r?$`)
	saysNoIndex = regexp.MustCompile(`(?i)\b(noindex|none)\b`)
)

// setBlanketsAside finds what keeps robots out of a whole preview: a robots.txt that forbids
// the start URL, and a noindex header that the start page has. It returns the robots.txt without that rule.
func (x *exchange) setBlanketsAside(ctx context.Context, text []byte) (_ []byte, names []string) {
	start := x.origin.name + "/"
	if given, _, err := weburl.Typed(x.client.opts.RootURL); err == nil {
		start = given
	}
	_, header := x.readOwn(ctx, start)
	blanket := slices.DeleteFunc(slices.Clone(header["X-Robots-Tag"]), func(value string) bool { return !saysNoIndex.MatchString(value) })
	if x.origin.blanket.Store(&blanket); len(blanket) > 0 {
		names = append(names, "noindex header")
	}
	for _, agent := range []string{x.client.opts.RobotsAgent, "Googlebot"} {
		if allowed, _ := robots.Parse(text, agent).Check("/"); !allowed && disallowAll.Match(text) {
			return disallowAll.ReplaceAll(text, []byte("Disallow:")), append(names, "Disallow: /")
		}
	}
	return text, names
}

// dropBlanket takes a preview's blanket noindex out of an answer's header.
func (o *origin) dropBlanket(header http.Header) {
	if blanket := o.blanket.Load(); blanket != nil && header["X-Robots-Tag"] != nil {
		header["X-Robots-Tag"] = slices.DeleteFunc(header["X-Robots-Tag"], func(value string) bool { return slices.Contains(*blanket, value) })
	}
}
