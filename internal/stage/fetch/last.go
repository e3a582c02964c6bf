package fetch

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/result/lastmod"
)

// obtain returns a URL's page, from the last round if that has not changed or is not to be asked for.
func (r *run) obtain(ctx context.Context, entry record.Record, how ask) (*page, error) {
	if r.last == nil {
		return r.request(ctx, entry, how)
	}
	old, err := r.last.Page(&entry, how.checkOnly)
	switch {
	case err != nil:
		return &page{}, err
	case old != nil && r.RetryFailed:
		if how.started != nil {
			how.started()
		}
		return &page{Record: *old}, nil
	case old == nil || !old.OK() || old.Rendered || len(conditions(old)) == 0:
		return r.request(ctx, entry, how)
	}
	conditional := how
	conditional.header = conditions(old)
	p, err := r.request(ctx, entry, conditional)
	if err != nil || p.Status != http.StatusNotModified {
		return p, err
	}
	r.drop([]*page{p})
	if !sameSteering(old.Headers, p.Headers) {
		return r.request(ctx, entry, how)
	}
	old.At, old.MS, old.ETag = p.At, p.MS, cmp.Or(p.ETag, old.ETag)
	if p.answer.Class == health.Page && old.Hash != "" {
		p.answer.Kind = "are unchanged (" + old.Hash + ")"
	}
	p.Record = *old
	return p, nil
}

// conditions echoes a page's validators, but no date that a build or a wrong clock has fixed. Apache adds the coding to the ETag
// of a compressed page, and then knows that page only by the ETag without it.
func conditions(old *record.Record) http.Header {
	header := http.Header{}
	if old.ETag != "" {
		header.Set("If-None-Match", old.ETag)
	}
	for _, suffix := range []string{`-gzip"`, `-br"`, `-zstd"`, `-deflate"`} {
		if plain, found := strings.CutSuffix(old.ETag, suffix); found {
			header.Set("If-None-Match", old.ETag+", "+plain+`"`)
		}
	}
	if modified, err := time.Parse(time.RFC3339, lastmod.Credible(old)); err == nil {
		header.Set("If-Modified-Since", modified.UTC().Format(http.TimeFormat))
	}
	return header
}

// sameSteering reports whether a 304's headers say what the page's said. A
// site can turn noindex, or back, by a header alone. Most servers leave the others out of a 304.
func sameSteering(old, now map[string]string) bool {
	for name := range steering {
		name = strings.ToLower(name)
		if now[name] != old[name] && (now[name] != "" || name == "x-robots-tag") {
			return false
		}
	}
	return true
}
