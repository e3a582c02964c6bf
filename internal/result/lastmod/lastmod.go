// Package lastmod owns the dates of a sitemap: their forms, and which can be believed.
package lastmod

import (
	"net/http"
	"time"

	"pipecrawl/internal/base/record"
)

// timeLayouts are those of the W3C's profile of ISO 8601, of HTTP and of RSS, and common slips.
var timeLayouts = []string{
	time.RFC3339, http.TimeFormat, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02Z07:00", "2006-01", "2006",
	"Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 MST", time.RFC850, time.ANSIC,
}

// Normal returns a date as it is, a time as RFC 3339 in UTC, and "" for anything else.
func Normal(s string) string {
	if isDate(s) {
		return s
	} else if t, ok := parseTime(s); ok {
		return t.Format(time.RFC3339)
	}
	return ""
}

func isDate(s string) bool {
	if len(s) != len(time.DateOnly) {
		return false
	}
	t, err := time.Parse(time.DateOnly, s)
	return err == nil && t.Year() > 0
}

func parseTime(s string) (time.Time, bool) {
	for i := 0; i < len(timeLayouts) && s != ""; i++ {
		t, err := time.ParseInLocation(timeLayouts[i], s, time.UTC)
		t = t.UTC()
		if err == nil && t.Year() > 0 && t.Year() < 10000 {
			return t.Truncate(time.Second), true
		}
	}
	return time.Time{}, false
}

// earliest is the year of the first web page. A build that drops file times gives 1970 or 1980.
const earliest = "1991"

// Possible returns a date in Normal form, or "" if a page that was seen at that time cannot have it.
func Possible(date string, seen time.Time) string {
	const zones = 24 * time.Hour // a date may be that of any time zone
	date = Normal(date)
	if date < earliest || date > seen.Add(zones).UTC().Format(time.RFC3339) {
		return ""
	}
	return date
}

// Credible returns a page's Last-Modified in Normal form, or "" if it says
// nothing of the page. A page that is made on request has the time of that request.
func Credible(page *record.Record) string {
	modified := Normal(page.Modified)
	if modified < earliest {
		return ""
	} else if isDate(modified) {
		return modified
	}
	when, _ := parseTime(modified)
	for _, answered := range []string{page.Headers["date"], page.At} {
		if now, ok := parseTime(answered); ok && !when.Before(now.Add(-time.Second)) {
			return ""
		}
	}
	return modified
}
