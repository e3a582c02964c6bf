package web

import (
	"context"
	"io"

	"pipecrawl/internal/client/robots"
)

// Local reports whether a canonical URL is answered from a folder or an archive.
// Such a request has no pace and one attempt, and says nothing of the real host.
func (c *Client) Local(url string) bool { return c.transport.Local(url) }

// localRules are those of the folder's or the archive's own robots.txt, if it has one.
func (x *exchange) localRules(ctx context.Context) (_ *robots.Rules, err error) {
	x.origin.localOnce.Do(func() {
		var text []byte
		for url, hops := x.origin.name+robotsPath, 0; url != "" && hops <= robotsRedirects && x.client.Local(url); hops++ {
			hop, err := x.ownRequest(url, "", func(resp *Response) (err error) {
				url = resp.Location
				if resp.Status/100 == 2 {
					text, err = io.ReadAll(io.LimitReader(resp.Body, robots.MaxSize+1))
				}
				return err
			})
			if err != nil {
				break
			}
			url = ""
			_, _ = hop.once(ctx) // no file, no rules
			hop.end()
		}
		x.origin.localRules = robots.Parse(text, x.client.opts.RobotsAgent)
		if store := x.client.store; store != nil { // for the result, which reads it as a search engine does
			err = store.Update("local-robots", x.origin.name, func([]byte) []byte { return append(make([]byte, 8), text...) })
		}
	})
	return x.origin.localRules, err
}
