package htmldoc

import (
	"fmt"
	"strings"
	"testing"
)

// long moves a page's end out of the last block, which is never skimmed.
func long(body string) string { return body + strings.Repeat(" ", 200) }

func TestMainText(t *testing.T) {
	want := parse("<p>The text.")
	for _, body := range []string{
		"<nav>Menu</nav><main><p>The</p> <b>text</b>.</main>Rendered in 0.2 s",
		`Menu<div role="main"><div><div></div>The</div><DIV>text.</DIV></div><div>Related</div>`,
		"<header>Site<nav>a<nav>b</nav></nav>c</header>The <aside>Box</aside>text.<footer>2026</footer>",
		`<div role="navigation"><div>Menu</div>More</div>The text.<section role=contentinfo>x</section>`,
		"<header>never closed<main><header>The</header><footer>text.</footer></main>",
		"<main hidden></main><main>The text.</main><noscript><main>no</noscript>",
	} {
		if got := parse(long(body)); got.MainHash != want.MainHash || got.Words != 2 || got.Hash == want.Hash && !strings.Contains(body, "hidden") {
			t.Errorf("%s: %d words, main hash %s, want %s", body, got.Words, got.MainHash, want.MainHash)
		}
		checkLexers(t, pageOf(long(body)))
	}
	if got := parse("Menu<main> </main>"); got.MainHash != "" || got.Words != 0 || got.Hash == "" {
		t.Errorf("an empty main text gives %+v", got)
	}
}

func TestWordsInAnyScript(t *testing.T) {
	for text, want := range map[string]int{
		"It's 3.5 km — or <a href=x>so</a>, (they&nbsp;say) » ...": 7,
		"<td>a</td><td>b</td> a&lt;b":                              3,
		"Это «просто» текст":                                       3,
		"هذا نص قصير":                                              3,
		"한국어 문장 입니다":                                               3,
		"東京は、Goの街。":                                                6,
		"สวัสดีครับผม":                                             3,
		strings.Repeat("word ", 5000) + strings.Repeat("x", 200):   5001,
	} {
		for shift := range 64 {
			if got := parse(strings.Repeat(" ", shift) + text).Words; got != want {
				t.Fatalf("%.60q after %d spaces has %d words, want %d", text, shift, got, want)
			}
		}
	}
}

func TestH1(t *testing.T) {
	for body, want := range map[string]string{
		"<h1> A <b>b</b>c<br>d &lt;e&gt;</h1>f<h1>g</h1>":      "A bc d <e> 2",
		"<h1></h1><H1><a href=/><img alt=Logo src=x></a></H1>": "Logo 2",
		"<h1>A</h2>b": "A 1",
		"<h1>A<h2>b":  "A 1",
		"<noscript><h1>No</h1></noscript><template><h1>No</h1></template><h2>b</h2>": " 0",
	} {
		if doc := parse(long(body)); fmt.Sprint(doc.H1, " ", doc.H1Count) != want {
			t.Errorf("%s: got %q and %d, want %q", body, doc.H1, doc.H1Count, want)
		}
	}
}

func TestPassagesOutlastATheme(t *testing.T) {
	var old, renewed string
	for i := range 12 {
		old += fmt.Sprintf("<p>It's paragraph %d%s</p>", i, strings.Repeat(" of the text", i+1))
		renewed += fmt.Sprintf("<div>\n  It&rsquo;s Paragraph\n  %d%s</div>", i, strings.Repeat(" of the text", i+1))
	}
	want := parse("<div>Old menu</div>" + old).Passages
	if got := parse("<div>A new menu</div>" + renewed).Passages; got != want || len(got) != 8*8 {
		t.Errorf("got %q, want %q", got, want)
	}
	if parse(strings.ReplaceAll(old, "paragraph", "section")).Passages == want {
		t.Error("another text has the same passages")
	}
}

func TestCoreHash(t *testing.T) {
	type page struct{ path, body string }
	filler := strings.Repeat("more words here ", 150)
	for same, pairs := range map[bool][][2]page{
		true: {
			{{"/zz-9f3", "<title>Not found</title>The page /zz-9f3 was not found"}, {"/no/such/page", "<title>Not found</title>The page /no/such/page was not found"}},
			{{"/zz", "No http://example.test/zz here"}, {"/caf%C3%A9", "No http://example.test/café here"}},
			{{"/zz", "No /zz here"}, {"/caf%C3%A9", "No /caf%C3%A9 here"}},
			{{"/s?q=red+shoes", "<title>Search: Red shoes</title>No red shoes. 0.2 s"}, {"/s?q=%E6%9D%B1%E4%BA%AC", "<title>Search: 東京</title>No 東京. 0.31 s"}},
			{{"/d/1", "Events on 2024-01-01 <a href=2>January</a><nav>x</nav>"}, {"/d/2", "Events on 2031-12-30 <a href=3><b>December</b> next</a><nav>y</nav>"}},
			{{"/a-b-c", "/a-b-c" + " " + filler + "at 10:01"}, {"/d", "/d " + filler + "at 11:12"}},
			{{"/a", `Text<img src=/count?a width=1 height=1>`}, {"/b", `Text<img src=/count?b width=1 height=1>`}},
		},
		false: {
			{{"/p/1", "<title>Photo 1</title><a href=2><img src=1.jpg></a>"}, {"/p/2", "<title>Photo 2</title><a href=3><img src=2.jpg></a>"}},
			{{"/p/1", "<img src=blank.gif data-src=1.jpg>"}, {"/p/2", "<img src=blank.gif data-src=2.jpg>"}},
			{{"/1", "<title>Oak</title>Text"}, {"/2", "<title>Elm</title>Text"}},
			{{"/red-shoes", "Red hats"}, {"/blue-shoes", "Blue hats"}},
			{{"/1", filler + "An end"}, {"/2", filler + "A longer end"}},
		},
	} {
		for _, pair := range pairs {
			var sums [2]string
			for i, p := range pair {
				page := pageOf(long(p.body))
				page.URL = "http://example.test" + p.path
				sums[i] = new(Parser).Parse(page).Facts.CoreHash
				checkLexers(t, page)
			}
			if (sums[0] == sums[1]) != same {
				t.Errorf("%.80q: the same core should be %v", pair, same)
			}
		}
	}
}

func TestStyles(t *testing.T) {
	const css = `@charset "utf-8"; @import "a.css" screen; @import url(b.css); @namespace svg url(http://ns.test/);
		/* url(no.png) */ p::after { content: "url(no.png)"; background: URL( 'c d.png' ), url( e\).png ), url(#filter), url() }
		@media print { q { background: image-set("f.png" 1x, url(g.png) 2x, "h.avif" type("image/avif")); font-family: "no" } }
		@font-face { src: url("\69 .woff") format("woff") } .my-url(no) { a: url(data:image/png;base64,AA) }`
	page := pageOf(css)
	page.Type, page.Kind = "text/css", "asset"
	var got []string
	for _, link := range (&Parser{Styles: true}).Parse(page).Links {
		got = append(got, link.Href)
	}
	if want := "a.css|b.css|c d.png|e).png|f.png|g.png|h.avif|i.woff|data:image/png;base64,AA"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	if links := (&Parser{Assets: true}).Parse(page).Links; len(links) > 0 {
		t.Errorf("without Styles, got %+v", links)
	}
}

func TestCharset(t *testing.T) {
	script := "<script>" + strings.Repeat("// <meta charset=koi8-r> <p>\n", 60) + "</script>"
	for _, c := range []struct{ media, label, body, want string }{
		{"text/html", "", script + "<meta charset=utf-8>", "utf-8"},
		{"text/html", "", script + `<META content='text/html; Charset="Shift_JIS"' http-equiv=Content-Type>`, "shift_jis"},
		{"text/html", "nonsense", script + "<meta charset=nonsense><meta charset=latin2>", "iso-8859-2"},
		{"text/html", "", script + "<meta charset=utf-16>", "utf-8"},
		{"text/html", "", script + "<body><meta charset=utf-8>", "windows-1252"},
		{"text/html", "", "<body><meta charset=gbk>", "gbk"},
		{"text/html", "", `<!-- <meta charset=gbk> --><title><meta charset=gbk></title><link title="<meta charset=gbk>"><meta charset=latin2>`, "iso-8859-2"},
		{"text/html", "", `<meta name=x content="charset=gbk"><meta http-equiv=content-type content="charsets; charset = 'latin2'">`, "iso-8859-2"},
		{"text/html", "", "<meta charset=gbk", "windows-1252"},
		{"text/html", "", `<?xml version="1.0" encoding="EUC-JP"?><html>`, "euc-jp"},
		{"text/html", "latin2", "<meta charset=utf-8>", "iso-8859-2"},
		{"text/html", "latin2", "\uFEFF<meta charset=gbk>", "utf-8"},
		{"application/xhtml+xml", "", `<?xml version='1.0' encoding='windows-1251'?>`, "windows-1251"},
		{"application/xhtml+xml", "", `<html><meta charset="gbk"/>`, "utf-8"},
		{"application/ld+json", "", "{}", "utf-8"},
		{"text/css", "", `@charset "latin2";`, "iso-8859-2"},
	} {
		if _, got := Charset([]byte(c.body), c.media, c.label); got != c.want {
			t.Errorf("%s; %s, ending in %s: got %s, want %s", c.media, c.label, c.body[max(len(c.body)-70, 0):], got, c.want)
		}
	}
}
