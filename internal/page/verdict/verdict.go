// Package verdict owns the judgement of a URL by its record: whether it works,
// and is listed. Every output uses it, so that they agree.
package verdict

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
)

// What an answer says about a URL.
const (
	OK        = "ok"
	Redirect  = "redirect" // the answer is wherever it leads
	Dead      = "dead"
	Refused   = "refused"   // it turned the crawler away, and may work for a person
	Unchecked = "unchecked" // it was not asked
)

// MostHops is where a browser gives up on redirects. A longer chain counts as a loop.
const MostHops = 20

// statusNoCrawlers is not HTTP, but what some large sites answer to every crawler.
const statusNoCrawlers = 999

// Of returns the verdict on a page of the crawled site. There every lasting
// error is dead, except a demand to sign in, a ban and a rate limit.
func Of(page *record.Record) string {
	if judged := onAnySite(page); judged != "" {
		return judged
	}
	switch page.Status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusProxyAuthRequired,
		http.StatusTooManyRequests, http.StatusUnavailableForLegalReasons, statusNoCrawlers:
		return Refused
	}
	if page.Error == record.ErrorThrottled && page.Status/100 != 5 {
		return Refused
	}
	return Dead
}

// OfOutbound returns the verdict on an answer of the outbound check. Other
// sites turn crawlers away in many ways, so dead takes evidence that a person
// would get an error too.
func OfOutbound(hop *record.Record) string {
	if judged := onAnySite(hop); judged != "" {
		return judged
	}
	switch {
	case hop.Status == http.StatusNotFound, hop.Status == http.StatusGone:
		return Dead
	case hop.Status == http.StatusServiceUnavailable, hop.Error == record.ErrorThrottled:
		return Refused
	case hop.Status/100 == 5, hop.Error == record.ErrorDNS, hop.Error == record.ErrorConnect, hop.Error == record.ErrorTLS:
		return Dead
	}
	return Refused
}

// onAnySite returns the verdict that does not depend on whose URL it is, or "".
func onAnySite(page *record.Record) string {
	switch page.Error {
	case record.ErrorRobots, record.ErrorRobotsUnreachable, record.ErrorPrivate, record.ErrorProxy, record.ErrorChallenge, record.ErrorProtocol, record.ErrorAction:
		return Refused
	case record.ErrorRedirectLoop, record.ErrorInvalid, record.ErrorSoftNotFound, record.ErrorWrongType:
		return Dead
	case record.ErrorUnchecked:
		return Unchecked
	}
	switch {
	case page.Redirect():
		return Redirect
	case page.OK(), page.Status == http.StatusMultipleChoices, page.Status == http.StatusNotModified:
		return OK
	case page.Status/100 == 3 && page.Error == "" && leadsToApp(page):
		return OK
	}
	return ""
}

var appScheme = regexp.MustCompile(`^\s*([a-z][a-z0-9+.-]*):`)

// leadsToApp reports whether a redirect without a web URL names one that a browser hands to
// another program, such as mailto: or tel:.
func leadsToApp(page *record.Record) bool {
	scheme := appScheme.FindStringSubmatch(strings.ToLower(page.Headers["location"]))
	return scheme != nil && !slices.Contains([]string{"http", "https", "file", "data", "javascript", "blob", "about"}, scheme[1])
}

// Requested tells a page from a URL that was merely given, which is assumed to work.
func Requested(rec *record.Record) bool { return rec.Status != 0 || rec.Error != "" }

// Listed reports whether a record has a line in urls.txt.
func Listed(rec *record.Record) bool {
	return rec.Followed() && !rec.CheckedOnly() && rec.Error != record.ErrorChallenge && (rec.OK() || !Requested(rec))
}
