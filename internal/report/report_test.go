package report

import "testing"

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 pages are", 1: "1 page is", 1200: "1,200 pages are"} {
		if got := Count(n, "page(s) (is|are)"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
