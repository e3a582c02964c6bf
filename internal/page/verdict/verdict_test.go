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
			{Status: 302, Detail: "the redirect leads to mailto:a@a.test, which is no web URL"},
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

func TestNotIndexable(t *testing.T) {
	const url, html = "http://a.test/a|b", "text/html"
	for want, pages := range map[string][]record.Record{
		"": {{}, {Status: 200, Type: html}, {Status: 200, Type: "application/pdf"}, {Status: 200, Type: html, Canonical: "http://a.test/a%7Cb"}},
		Unlisted: {
			{Status: 404, Type: html}, {Status: 202, Type: html, Error: record.ErrorChallenge},
			{Status: 200, Type: html, Kind: record.KindAsset}, {Status: 200, Type: html, Check: true},
		},
		Redirect:    {{Status: 200, Type: html, Rendered: true, Location: "http://a.test/"}},
		NotDocument: {{Status: 200, Type: "image/png"}},
		NoIndex:     {{Status: 200, Type: html, NoIndex: true}},
		Canonical:   {{Status: 200, Type: html, Canonical: "http://a.test/"}},
	} {
		for _, page := range pages {
			page.URL = url
			if got := NotIndexable(&page); got != want {
				t.Errorf("%s gives %q, want %q", page.Append(nil), got, want)
			}
		}
	}
}
