package lastmod

import (
	"testing"

	"pipecrawl/internal/base/record"
)

func TestDates(t *testing.T) {
	for in, want := range map[string]string{
		"2024-05-06":                     "2024-05-06",
		"2024-05-06T10:00+02:00":         "2024-05-06T08:00:00Z",
		"2024-05-06T10:00:00.25-01:00":   "2024-05-06T11:00:00Z",
		"2024-05-06 10:00:00":            "2024-05-06T10:00:00Z",
		"Mon, 06 May 2024 10:00:00 GMT":  "2024-05-06T10:00:00Z",
		"Mon, 6 May 2024 10:00:00 +0200": "2024-05-06T08:00:00Z",
		"0000-01-01":                     "",
		"2024-02-30":                     "",
		"<yesterday>":                    "",
	} {
		if got := Normal(in); got != want {
			t.Errorf("%q gives %q, want %q", in, got, want)
		}
	}
}

func TestCredible(t *testing.T) {
	const at = "2024-05-06T10:00:00Z"
	for _, c := range []struct{ name, modified, date, want string }{
		{"earlier", "2024-05-06T09:00:00Z", "", "2024-05-06T09:00:00Z"},
		{"the time of the request", at, "", ""},
		{"that time, by a clock that is behind", "2024-05-06T09:00:00Z", "Mon, 06 May 2024 09:00:00 GMT", ""},
		{"the future", "2031-01-01T00:00:00Z", "", ""},
		{"1970", "1970-01-01T00:00:01Z", "", ""},
		{"none", "", "", ""},
	} {
		page := record.Record{At: at, Modified: c.modified, Headers: map[string]string{"date": c.date}}
		if got := Credible(&page); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
