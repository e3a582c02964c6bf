package verdict

import (
	"testing"

	"pipecrawl/internal/record"
)

func TestOf(t *testing.T) {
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
			if got := Of(&page); got != want {
				t.Errorf("status %d with error %q is %s, want %s", page.Status, page.Error, got, want)
			}
		}
	}
}
