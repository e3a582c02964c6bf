package trap

import (
	"fmt"
	"math"
	"testing"
)

const site = "https://www.example.test"

func TestNameOf(t *testing.T) {
	for target, want := range map[string]string{
		"/":                            "/",
		"/about":                       "/*",
		"/about/":                      "/*",
		"/page17.html":                 "/page#",
		"/w.php?title=A":               "/w.php?title",
		"/2020/05/12/a-title":          "/#/#/#/*",
		"/en-gb/search/cats":           "/{lang}/search/*",
		"/shop/list/5?b=1&a=2&a=3":     "/shop/list/#?a&b",
		"/shop/items-5.html":           "/shop/items-#",
		"/a9f3c/x":                     "/*/*",
		"/docs/a/b/c/d/e/f":            "/docs/*/*/*/*/**",
		"/docs/a?x=1&sid=7":            "/**?sid",
		"/docs/a?k=0123456789abcdef01": "/**?k",
		"/q?f1=a&f2=b&zz":              "/q?*&f#",
	} {
		if got := nameOf(site + target); got != "example.test"+want {
			t.Errorf("%s has the shape %s, want %s", target, got, want)
		}
	}
}

func TestPaging(t *testing.T) {
	for link, want := range map[[2]string]bool{
		{"/t/9", "/t/9?page=2"}:                  true,
		{"/t/a-title/", "/t/a-title/page/30/"}:   true,
		{"/t/9?page=29", "/t/9?page=30"}:         true,
		{"/v?t=9&start=75", "/v?t=9&start=105"}:  true,
		{"/t/977", "/t/977/2"}:                   true,
		{"/t/9?page=50", "/t/9?page=51"}:         false,
		{"/t/9?page=2", "/t/10?page=3"}:          false,
		{"/tree/1", "/tree/1/2"}:                 false,
		{"/v?t=9&start=750", "/v?t=9&start=765"}: false,
		{"/a%20", "/a%21"}:                       false,
	} {
		if got := paging(site+link[0], site+link[1]); got != want {
			t.Errorf("paging%v = %t", link, got)
		}
	}
}

func TestYearOf(t *testing.T) {
	for target, want := range map[string]int{
		"/calendar/2024-05-31": 2024, "/2031/5/": 2031, "/day/20240531.html": 2024, "/cal/2024/05/31?view=list": 2024,
		"/cal?month=5&year=1900": 1900, "/cal?d=2024-05-31": 2024,
		"/2024/05/31/a-title": 0, "/2024/05/story-5": 0, "/thread/2024": 0, "/thread/7000/5": 0,
	} {
		if got := yearOf(site + target); got != want {
			t.Errorf("yearOf(%s) = %d, want %d", target, got, want)
		}
	}
}

func TestSketchCounts(t *testing.T) {
	for _, n := range []int{0, 50, 1000, 30_000} {
		var s sketch
		for i := range 2 * n {
			s = s.with(hashOf(fmt.Sprint(site, "/item/", i%n)))
		}
		if math.Abs(s.count()-float64(n)) > 0.25*float64(n) {
			t.Errorf("%d URLs are counted as %.0f", n, s.count())
		}
	}
}

// A record's URL need not be one: fetch answers that, so it must get there.
func FuzzAnyTextHasAShape(f *testing.F) {
	f.Add(site+"/a/2024-05-31?b=1", site+"/a/2024-05-31/2?b=1&c")
	f.Add("http://[bad", "")
	f.Fuzz(func(t *testing.T, from, to string) {
		table, _ := loadTable(nil)
		a, b := nameOf(from), nameOf(to)
		_, _, _, _ = paging(from, to), yearOf(to), echoes(from, to), generalize(a, b)
		if table.shapeOf(to) == nil || grows(a, a) {
			t.Errorf("%q has no shape, or grows out of itself", to)
		}
	})
}

func TestSerialNumbersAndNesting(t *testing.T) {
	for target, want := range map[string][2]bool{
		"/photo/17": {true}, "/bolt/m7-x12": {true}, "/item?id=17": {true}, "/w.php?title=Page_17": {true}, "/page/900": {true}, "/t?id=4&page=3": {true},
		"/about": {}, "/search/17": {}, "/s/9f3a7c1": {}, "/x?s=123456789012": {}, "/shop?fit=1&size=2": {}, "/list?page=51": {}, "/blog/page/51": {},
		"/login?next=/a": {}, "/login?next=%2Fa%3Fq%3Dx": {}, "/go?to=photo=x": {},
		"/login?next=/login?next=/": {false, true}, "/login?next=%2Flogin%3Fnext%3D%252F": {false, true},
	} {
		if url := "http://a.test" + target; [2]bool{isSerial(url), nests(url)} != want {
			t.Errorf("%s: serial %t, nests %t", target, isSerial(url), nests(url))
		}
	}
}
