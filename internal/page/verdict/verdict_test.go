package verdict

import (
	"testing"

	"pipecrawl/internal/base/record"
)

func TestVerdicts(t *testing.T) {
	type verdicts struct{ onSite, outbound string }
	for want, pages := range map[verdicts][]record.Record{
		{OK, OK}: {
			{Status: 200}, {Status: 204}, {Status: 304}, {Status: 200, Error: record.ErrorRender}, {Status: 200, Error: record.ErrorBody},
			{Status: 302, Headers: map[string]string{"location": "Tel:+123"}},
		},
		{Redirect, Redirect}: {{Status: 301, Location: "http://a.test/"}},
		{Dead, Dead}: {
			{Status: 404}, {Status: 410}, {Status: 500}, {Status: 522}, {Error: record.ErrorDNS}, {Error: record.ErrorConnect}, {Error: record.ErrorTLS},
			{Status: 302, Location: "http://a.test/", Error: record.ErrorRedirectLoop}, {Status: 302, Error: record.ErrorInvalid, Detail: "no URL"},
		},
		{Dead, Refused}: {
			{Status: 302, Detail: "no web URL", Headers: map[string]string{"location": "http://[bad"}},
			{Status: 302, Detail: "no web URL", Headers: map[string]string{"location": "file:///a"}},
			{Status: 301}, {Status: 400}, {Status: 405}, {Status: 406}, {Status: 418}, {Error: record.ErrorTimeout},
			{Status: 503, Error: record.ErrorThrottled}, {Status: 508, Error: record.ErrorThrottled},
		},
		{Refused, Refused}: {
			{Status: 401}, {Status: 403}, {Status: 429}, {Status: 999}, {Status: 429, Error: record.ErrorThrottled}, {Error: record.ErrorThrottled},
			{Error: record.ErrorRobots}, {Error: record.ErrorRobotsUnreachable}, {Error: record.ErrorPrivate}, {Error: record.ErrorProxy},
			{Error: record.ErrorProtocol}, {Status: 202, Error: record.ErrorChallenge}, {Status: 405, Error: record.ErrorChallenge},
		},
		{Unchecked, Unchecked}: {{Error: record.ErrorUnchecked}},
	} {
		for _, page := range pages {
			if got := (verdicts{Of(&page), OfOutbound(&page)}); got != want {
				t.Errorf("status %d with error %q is %v, want %v", page.Status, page.Error, got, want)
			}
		}
	}
}

func TestListed(t *testing.T) {
	for want, pages := range map[bool][]record.Record{
		true:  {{}, {Status: 200}, {Status: 200, Rendered: true, Location: "http://a.test/"}},
		false: {{Status: 404}, {Status: 202, Error: record.ErrorChallenge}, {Status: 200, Kind: record.KindAsset}, {Status: 200, Check: true}},
	} {
		for _, page := range pages {
			if got := Listed(&page); got != want {
				t.Errorf("%s gives %v", page.Append(nil), got)
			}
		}
	}
}
