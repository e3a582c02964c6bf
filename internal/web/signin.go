package web

import (
	"context"
	"net/http"
)

// SignsIn reports whether requests for a canonical URL carry credentials that the user gave.
func (c *Client) SignsIn(url string) bool {
	t := c.identity.trust(url)
	return t.secrets() && (c.identity.signsIn || t.basic != "")
}

// Recheck asks again for the last page of req.URL's origin that answered 2xx, to
// see whether it still does, with the user's credentials or as a stranger.
// The response is nil if there is none, or no answer.
func (c *Client) Recheck(ctx context.Context, req Request, signedIn bool) (*Response, error) {
	x, err := c.begin(req)
	if err != nil {
		return nil, err
	}
	defer x.end()
	good := x.origin.health.goodPage()
	if good == "" {
		return nil, nil
	}
	resp, err := c.Read(ctx, Request{Method: http.MethodGet, URL: good, From: req.From, stranger: !signedIn}, skim)
	if _, final := err.(*Error); final {
		return nil, nil
	}
	return resp, err
}
