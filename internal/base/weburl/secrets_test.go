package weburl

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	for _, text := range []string{
		"http://a.test/?token=@", "/share?id=3&access_token=@&x=1", `<a href="/x?a=1&amp;_wpnonce=@">/x?API-Key=@</a>`, `{"url":"/x?a\u0026sig=@"}`,
		"/in?next=%2Fshare%3Faccess_token%3D@%26x%3D1", "/a?X-Amz-Signature=@,200", "/?password=@ and /?auth=@",
	} {
		got, want := Mask(strings.ReplaceAll(text, "@", "s3cr.et-9")), strings.ReplaceAll(text, "@", Masked)
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, url := range []string{"/?token=BTC", "/?pageToken=abcdefgh", "/token=abcdefgh", "/?oauth=provider", "/?q=token", "/?design=abcdefgh", "/%", "="} {
		if HasSecret(url) {
			t.Errorf("%s became %s", url, Mask(url))
		}
	}
}
