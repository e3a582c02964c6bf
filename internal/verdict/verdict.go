// Package verdict owns the judgement of a URL by its record: whether it works,
// is listed, and may be indexed. Every output asks here, so that they agree.
package verdict

import (
	"net/http"

	"pipecrawl/internal/record"
	"pipecrawl/internal/weburl"
)

// What an answer says about a URL.
const (
	OK        = "ok"
	Redirect  = "redirect" // the answer is wherever it leads
	Dead      = "dead"
	Refused   = "refused" // it would not tell us, so it may well work for a person
	Unchecked = "unchecked"
)

// statusBotWall is not HTTP, but what some large sites answer to every crawler.
const statusBotWall = 999

// Of returns the verdict on a page of the crawled site.
func Of(page *record.Record) string {
	switch page.Error {
	case record.ErrorRobots, record.ErrorRobotsUnreachable, record.ErrorThrottled, record.ErrorPrivate, record.ErrorProxy:
		return Refused
	case record.ErrorRedirectLoop:
		return Dead
	}
	switch page.Status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusProxyAuthRequired,
		http.StatusTooManyRequests, http.StatusUnavailableForLegalReasons, http.StatusServiceUnavailable, statusBotWall:
		return Refused
	}
	switch {
	case page.Redirect():
		return Redirect
	case page.OK(), page.Status == http.StatusMultipleChoices, page.Status == http.StatusNotModified:
		return OK
	}
	return Dead
}

// OfOutbound returns the verdict on an answer of the outbound check.
func OfOutbound(hop *record.Record) string { return Of(hop) }

// Requested tells a page from a URL that was merely given, which is taken on trust.
func Requested(rec *record.Record) bool { return rec.Status != 0 || rec.Error != "" }

// Listed reports whether a record has a line in urls.txt.
func Listed(rec *record.Record) bool {
	return rec.Followed() && rec.Kind != record.KindAsset && (rec.OK() || !Requested(rec))
}

// Why a search engine would not index a page, besides Redirect.
const (
	Unlisted    = "unlisted"
	NoIndex     = "noindex"
	NotDocument = "type"
	Canonical   = "canonical"
)

// Indexable reports whether a search engine would index a page.
func Indexable(rec *record.Record) bool { return NotIndexable(rec) == "" }

// NotIndexable returns the reason why a page is not Indexable, or "".
func NotIndexable(rec *record.Record) string {
	switch {
	case !Listed(rec):
		return Unlisted
	case rec.Redirect():
		return Redirect
	case Requested(rec) && !rec.HTML() && rec.Type != "application/pdf":
		return NotDocument
	case rec.NoIndex:
		return NoIndex
	case rec.Canonical != "" && rec.Canonical != rec.URL:
		if other, err := weburl.Parse(rec.Canonical); err == nil && weburl.Strict(other) != weburl.Strict(rec.URL) {
			return Canonical
		}
	}
	return ""
}
