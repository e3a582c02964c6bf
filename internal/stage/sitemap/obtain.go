package sitemap

import (
	"cmp"
	"context"
	"errors"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
)

// maxInterruptions is how often a sitemap may leave the reading pending although
// its host has just been shown to work, as one does that always answers 429.
const maxInterruptions = 2

// obtain returns the result for a sitemap, and requests it if this walk should.
//
// A first failure is never final: it may be the host's bad minute. The second
// request comes after the other sitemaps, and after a page that has worked has
// worked again.
func (t *tree) obtain(ctx context.Context, req web.Request, guess bool, depth int) (*outcome, error) {
	before := t.outcome(req.URL)
	if before != nil && (before.Final || !t.again) {
		return before, nil
	}
	if before != nil && !before.Checked {
		if err := t.checkOnce(ctx, req); err != nil {
			return nil, err
		}
	}

	started := false
	req.Once, req.OnStart = before == nil, func() { started = true }
	res, err := t.request(ctx, req, depth)
	switch {
	case errors.Is(err, web.ErrPending) && started:
		return t.interrupted(req.URL, before, err)
	case errors.Is(err, web.ErrPending) && before != nil:
		checked := *before // or else, with time for one request a run, each run would end with the check
		checked.Checked = true
		return nil, cmp.Or(t.save(&checked), err)
	case err != nil:
		return nil, err
	case res.Final:
		return res, nil
	case before != nil || !res.failed():
		res.Final = true
	case guess && res.Failure.Absent && !started:
		res.Final = true
	}
	return res, t.save(res)
}

func (w *walk) checkOnce(ctx context.Context, req web.Request) error {
	origin := weburl.Origin(req.URL)
	if w.working[origin] {
		return nil
	}
	w.working[origin] = true // or else the walk ends here
	return w.Client.CheckHost(ctx, req)
}

// interrupted notes a request that left the reading pending, so that the next run asks for the other sitemaps first.
func (w *walk) interrupted(url string, before *outcome, pending error) (*outcome, error) {
	res := &outcome{URL: url, Failure: &failure{Word: record.ErrorThrottled, Detail: "each request for it was put off: " + pending.Error()}}
	if before != nil {
		res.Failure, res.Interruptions = before.Failure, before.Interruptions+1
	}
	res.Final = res.Interruptions == maxInterruptions
	if err := w.save(res); err != nil || res.Final {
		return res, err
	}
	return nil, pending
}

// request downloads a sitemap and writes its entries. What is wrong with the sitemap is in the result.
func (t *tree) request(ctx context.Context, req web.Request, depth int) (*outcome, error) {
	body, err := download(ctx, t.Client, req)
	if f := failureOf(err); f != nil {
		return &outcome{URL: req.URL, Failure: f}, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }() // only read from
	if req.Once {                       // it will be asked again, and its entries must not be written twice
		if f, err := body.breaksOff(); f != nil || err != nil {
			return &outcome{URL: req.URL, Failure: f}, err
		}
	}
	ours := t.Crawl != nil && isOurs(t.Crawl.Dir, body)
	res, err := t.list(body.url, t.siteOf(body.url, depth), ours, func(visit func(entry) error) error { return parse(body, visit) })
	switch {
	case err != nil || body.url == req.URL:
		return res, err
	case res.failed():
		return &outcome{URL: req.URL, Failure: res.Failure}, nil
	}
	return &outcome{URL: req.URL, MovedTo: body.url}, nil
}
