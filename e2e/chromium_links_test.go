package e2e_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/stage/render"
)

// An oddPage is an answer that a browser reads, and that a crawler may read wrongly.
type oddPage struct {
	types []string // each is a Content-Type header
	body  string
}

var oddPages = func() map[string]oddPage {
	html := []string{"text/html"}
	late := "<script>/*" + strings.Repeat(" filler", 160) + "*/</script>"
	const xhtml = `<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>`
	return map[string]oddPage{
		"/late-utf-8":     {html, late + `<meta charset=utf-8><a href="/café?é">x</a>`},
		"/late-shift-jis": {html, late + "<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'><a href='/\x93\x8c\x8b\x9e?\x93\x8c'>x</a>"},
		"/late-koi8":      {html, "<title>t</title><style>/*" + strings.Repeat(" <p>", 400) + "*/</style><meta charset=koi8-r><a href='/\xd6'>x</a>"},
		"/header-first":   {[]string{"text/html; charset=iso-8859-2"}, "<meta charset=utf-8><a href='/\xb1'>x</a>"},
		"/xml-in-html":    {html, "<?xml version='1.0' encoding='windows-1251'?><a href='/\xe6'>x</a>"},
		"/xml":            {[]string{"application/xhtml+xml"}, "<?xml version='1.0' encoding='iso-8859-7'?>" + xhtml + "<a href='/\xe1'/></body></html>"},
		"/xml-undeclared": {[]string{"application/xhtml+xml"}, xhtml + late + "<a href='/é'/></body></html>"},
		"/xhtml-as-xml":   {[]string{"application/xml"}, xhtml + "<a href='/ü'/></body></html>"},
		"/no-semicolon":   {[]string{"text/html charset=utf-8"}, "<meta charset=utf-8><a href='/ö'>x</a>"},
		"/two-semicolons": {[]string{"text/html;;charset=utf-8"}, late + "<a href='/ä'>x</a>"},
		"/two-headers":    {[]string{"text/html", "text/html; charset=utf-8"}, late + "<a href='/ß'>x</a>"},
		"/noscript":       {html, `<body><noscript><iframe src="/ns"/></noscript><a href="/a">x</a><noscript><!-- </noscript><a href="/b">x</a>`},
		"/object":         {html, `<body><object data=/terms></object><embed src=/terms.html>`},
		"/hidden":         {html, `<textarea><a href=/no></textarea><template><a href=/no></template><!-- <a href=/no> --><map><area href=/area></map>`},
	}
}()

func serveOddPages(w http.ResponseWriter, r *http.Request) {
	page, odd := oddPages[r.URL.Path]
	switch {
	case odd:
		w.Header()["Content-Type"] = page.types
		_, _ = io.WriteString(w, page.body)
	case r.URL.Path == "/":
		testsite.WritePage(w, "Home", append(slices.Sorted(maps.Keys(oddPages)), "/guarded", "/language")...)
	case r.URL.Path == "/guarded" && r.Header.Get("Cookie") == "":
		http.Redirect(w, r, "/check?to=/guarded", http.StatusFound)
	case r.URL.Path == "/check":
		w.Header().Set("Set-Cookie", `checked={"a":1,"é":[2]}; Path=/`)
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
	case r.URL.Path == "/guarded":
		testsite.WritePage(w, "Guarded", "/sent?"+url.QueryEscape(r.Header.Get("Cookie")))
	case r.URL.Path == "/language" && r.Header.Get("Accept-Language") == "":
		http.Error(w, "no language", http.StatusInternalServerError)
	case r.URL.Path == "/language":
		testsite.WritePage(w, "Language", "/in-a-language")
	case strings.HasSuffix(r.URL.Path, ".txt"), strings.HasSuffix(r.URL.Path, ".xml"):
		http.NotFound(w, r)
	default:
		testsite.WritePage(w, r.URL.Path)
	}
}

// chromiumLinks adds the links of each page, as a new visitor's browser has them, to those found.
func chromiumLinks(t *testing.T, browser *render.Browser, site string, scripts bool, found map[string][]string) {
	// The site is its own proxy, so the browser reaches nothing else.
	visitor, err := browser.Chromium.NewContext(playwright.BrowserNewContextOptions{
		Proxy: &playwright.Proxy{Server: site}, JavaScriptEnabled: &scripts, Locale: new("en"),
	})
	must(t, err)
	tab, err := visitor.NewPage()
	must(t, err)
	tab.SetDefaultTimeout(120_000)
	for path := range found {
		if !scripts && path != "/noscript" {
			continue
		}
		_, err := tab.Goto(site + path)
		must(t, err)
		links, err := tab.Evaluate(`[...document.querySelectorAll("a,area,iframe,object,embed")].map(e => e.href || e.src || e.data).join(" ")`)
		must(t, err)
		found[path] = append(found[path], strings.Fields(fmt.Sprint(links))...)
	}
}

// A crawl finds what Chromium finds with scripts or without, and nothing else.
func TestLinksAreThoseOfChromium(t *testing.T) {
	t.Parallel()
	needRender(t)
	server := testsite.Serve(t, http.HandlerFunc(serveOddPages))
	want := map[string][]string{"/guarded": nil, "/language": nil}
	for path := range oddPages {
		want[path] = nil
	}
	browser, err := render.Start(t.Context(), "")
	must(t, err)
	defer browser.Close()
	chromiumLinks(t, browser, server.URL, true, want)
	chromiumLinks(t, browser, server.URL, false, want)

	got := map[string][]string{}
	for _, link := range records(t, crawled(t, "--no-report", server.URL), "levels/*/links.jsonl") {
		path := strings.TrimPrefix(link.From, server.URL)
		got[path] = append(got[path], link.URL)
	}
	for path, links := range want {
		slices.Sort(links)
		if slices.Sort(got[path]); len(links) == 0 || !slices.Equal(got[path], slices.Compact(links)) {
			t.Errorf("%s: we find %q, and Chromium %q", path, got[path], links)
		}
	}
}
