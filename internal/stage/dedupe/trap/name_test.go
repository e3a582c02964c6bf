package trap

import (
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

func TestMakeUp(t *testing.T) {
	for link, want := range map[[2]string]string{
		{"/list?page=7&sort=a", "/list?page=8&sort=a"}:       "/list?page=987654321&sort=a",
		{"/t/9/a-title", "/t/10/a-title"}:                    "/t/987654321/a-title",
		{"/docs/red.html", "/docs/blue.html"}:                "/docs/pipecrawlnosucha.html",
		{"/loop/a/", "/loop/a/b/"}:                           "/loop/pipecrawlnosucha/",
		{"/agenda?dia=2024-01-01", "/agenda?dia=2024-01-02"}: "/agenda?dia=2987-01-01",
		{"/cal?y=2024&m=5", "/cal?y=2024&m=6"}:               "/cal?y=2987&m=5",
		{"/day/20240531.html", "/day/20240601.html"}:         "/day/29870531.html",
		{"/2024/05/?page=2", "/2024/05/?page=3"}:             "/2024/05/?page=987654321",
		{"/draw/2024", "/draw/2025"}:                         "/draw/987654321",
		{"/cart/delete?id=4", "/cart/delete?id=5"}:           "",
		{"/", "/a"}: "",
	} {
		first := append(makeUp(site+link[0], site+link[1], true, 0), site)[0]
		if first != site+want {
			t.Errorf("%v gives %s, want %s", link, first, want)
		}
	}
}

func TestStepsBack(t *testing.T) {
	for link, want := range map[[3]string]bool{
		{"/l?p=7", "/l?p=987654321", "/l?p=987654320"}: true,
		{"/l?p=7", "/l?p=987654321", "/l?p=987654322"}: false,
		{"/2024/5", "/2987/5", "/2987/4"}:              true,
		{"/2024/5", "/1287/5", "/1287/4"}:              false,
		{"/s/a", "/s/pipecrawlnosucha", "/s/b"}:        false,
	} {
		if got := stepsBack(link[0], link[1], link[2]); got != want {
			t.Errorf("stepsBack%v = %t", link, got)
		}
	}
}

func TestIsView(t *testing.T) {
	const real, madeUp = site + "/en/wiki/a", site + "/en/wiki/nosuch"
	for link, want := range map[string]bool{"/de/wiki/nosuch": true, "/en/wiki/Nosuch": true, "/en/wiki/nosuchb": false, "/en/wiki/nosuch/more": false} {
		if got := isView(real, madeUp, site+link); got != want {
			t.Errorf("isView(%s) = %t", link, got)
		}
	}
}

func TestRoomFor(t *testing.T) {
	for name, c := range map[string]struct {
		evidence
		given, goesOn bool
	}{
		"finite, far beyond the budget": {evidence{answer: finite, spent: 400_000, idle: 9000, pages: 400_000}, false, true},
		"finite, at the hard limit":     {evidence{answer: finite, spent: 500_000, pages: 500_000}, false, false},
		"finite, too deep":              {evidence{answer: finite, spent: 32_000, levels: 32_000, pages: 32_000}, false, false},
		"finite, but copies":            {evidence{answer: finite, spent: 300, pages: 300, copies: 250}, false, false},
		"unasked, at the budget":        {evidence{spent: 4000, pages: 4000}, false, false},
		"endless, and new":              {evidence{answer: endless, spent: 3000, idle: 39}, false, true},
		"endless, and idle":             {evidence{answer: endless, spent: 40, idle: 40}, false, false},
		"a gap in a calendar":           {evidence{answer: endless, spent: 40, idle: 40, dated: true}, false, true},
		"idle, within a given budget":   {evidence{answer: endless, spent: 3999, idle: 3999}, true, true},
	} {
		if r := roomFor(c.evidence, DefaultBudget, c.given); r.hasPlace() != c.goesOn {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

// A record's URL need not be one: fetch answers that, so it must get there.
func FuzzAnyTextHasAShape(f *testing.F) {
	f.Add(site+"/a/2024-05-31?b=1", site+"/a/2024-05-31/2?b=1&c")
	f.Add("http://[bad", "")
	f.Fuzz(func(t *testing.T, from, to string) {
		table, _ := loadTable(nil)
		for _, url := range makeUp(from, to, true, 0) {
			_, _ = stepsBack(from, url, to), grows(url, to)
		}
		if table.shapeOf(to) == nil || extends(to, to) {
			t.Errorf("%q has no shape, or extends itself", to)
		}
	})
}
