package cookies

import (
	"testing"

	"golang.org/x/net/http/httpguts"
)

func FuzzCookieFile(f *testing.F) {
	f.Add("# Netscape\r\n#HttpOnly_.a.test\tTRUE\t/\tFALSE\t0\tsid\ta b\r\n")
	f.Add("a.test:8080 FALSE / TRUE 1e99 empty")
	f.Add(`[{"name":"sid"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		cookies, _ := parseCookies(text)
		for _, c := range cookies {
			if line := c.pair(); !httpguts.ValidHeaderFieldValue(line) {
				t.Errorf("%q cannot be sent", line)
			}
		}
	})
}
