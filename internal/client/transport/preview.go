package transport

import (
	"context"
	"net/http"
	"regexp"
	"time"

	"pipecrawl/internal/base/weburl"
)

// cookieDomain would name the preview's host, for which no URL of the site could take the cookie.
var cookieDomain = regexp.MustCompile(`(?i);\s*domain\s*=[^;]*`)

// fromPreview asks the preview for a URL of its site, and gives the answer as the site's.
func (t *Transport) fromPreview(ctx context.Context, req Request, preview weburl.Preview) (*Response, error) {
	if public := preview.Public(preview.Served(req.URL)); public != req.URL { // the other scheme, or "www."
		raw := &http.Response{StatusCode: http.StatusMovedPermanently, Header: http.Header{"Location": {public}}, Body: http.NoBody}
		return newResponse(req.URL, raw, newBody(ctx, t.limits.Timeout), time.Now()), nil
	}
	req.URL, req.Named, req.Header = preview.Served(req.URL), true, req.Header.Clone()
	if origin := req.Header.Get("Origin"); origin != "" {
		req.Header.Set("Origin", weburl.Origin(preview.Served(origin+"/")))
	}
	if referrer := req.Header.Get("Referer"); referrer != "" {
		req.Header.Set("Referer", preview.Served(referrer))
	}
	resp, err := t.overNetwork(ctx, req)
	if err != nil {
		return nil, err
	}
	if public := preview.Public(resp.Location); public != resp.Location {
		_, fragment := weburl.CutRoute(resp.Header.Get("Location"))
		resp.Location = public
		resp.Header.Set("Location", public+fragment)
	}
	for i, line := range resp.Header["Set-Cookie"] {
		resp.Header["Set-Cookie"][i] = cookieDomain.ReplaceAllString(line, "")
	}
	return resp, nil
}
