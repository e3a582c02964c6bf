package sitemap

import (
	"net/http"
	"time"
)

// timeLayouts are those of the W3C's profile of ISO 8601, of HTTP and of RSS, and common slips.
var timeLayouts = []string{
	time.RFC3339, http.TimeFormat, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02Z07:00", "2006-01", "2006",
	"Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 MST", time.RFC850, time.ANSIC,
}

// w3cTime returns a date as it is, a time as RFC 3339 in UTC, and "" for anything else.
func w3cTime(s string) string {
	if s == "" {
		return ""
	}
	if t, err := time.Parse(time.DateOnly, s); err == nil && t.Year() > 0 {
		return s
	}
	for _, layout := range timeLayouts {
		t, err := time.ParseInLocation(layout, s, time.UTC)
		if t = t.UTC(); err == nil && t.Year() > 0 && t.Year() < 10000 {
			return t.Format(time.RFC3339)
		}
	}
	return ""
}
