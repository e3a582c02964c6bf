package report

import (
	"testing"

	"pipecrawl/internal/record"
)

func TestJudge(t *testing.T) {
	for want, pages := range map[string][]record.Record{
		OK:       {{Status: 200}, {Status: 204}, {Status: 304}, {Status: 200, Error: record.ErrorRender}, {Status: 200, Error: record.ErrorBody}},
		Redirect: {{Status: 301, Location: "http://a.test/"}},
		Dead: {
			{Status: 404}, {Status: 410}, {Status: 500}, {Status: 301}, {Error: record.ErrorDNS}, {Error: record.ErrorTimeout},
			{Status: 302, Location: "http://a.test/", Error: record.ErrorRedirectLoop},
		},
		Refused: {
			{Status: 401}, {Status: 403}, {Status: 429}, {Status: 999}, {Status: 503, Error: record.ErrorThrottled},
			{Error: record.ErrorRobots}, {Error: record.ErrorRobotsUnreachable}, {Error: record.ErrorPrivate}, {Error: record.ErrorProxy},
		},
	} {
		for _, page := range pages {
			if got := Judge(&page); got != want {
				t.Errorf("status %d with error %q is %s, want %s", page.Status, page.Error, got, want)
			}
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 pages are", 1: "1 page is", 1200: "1,200 pages are"} {
		if got := Count(n, "page(s) (is|are)"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
