package htmldoc

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/simd"
	"pipecrawl/internal/dev/testsite"
)

func pageOf(body string) *record.Record {
	return &record.Record{URL: "http://example.test/", Status: 200, Type: "text/html", Body: []byte(body)}
}

func parse(body string) record.Record { return new(Parser).Parse(pageOf(body)).Facts }

func TestFacts(t *testing.T) {
	doc := parse(`<html lang=" en-GB"><svg><title>icon</title></svg><TITLE> Fish &amp;
		<b>chips</title><title>second</title><meta name=Description content=" a  b "><meta name=description content=c>`)
	if got := [3]string{doc.Title, doc.Description, doc.Lang}; got != [3]string{"Fish & <b>chips", "a b", "en-GB"} {
		t.Errorf("got %q", got)
	}
	if got := parse("<title>a" + strings.Repeat("é", maxFact)).Title; got != "a"+strings.Repeat("é", maxFact/2-1) {
		t.Errorf("a long title is cut to %q", got)
	}
}

func TestHashIsOfTheVisibleTextAlone(t *testing.T) {
	long := strings.Repeat("word ", 10_000)
	hash := parse("<p>Café & tea</p>" + long).Hash
	same := "<title>T</title><style>p{}</style><h1>Caf&eacute;\n<b>&amp; tea</b><!-- x --><script>a()</script><template>t</template><noscript>n</noscript>"
	if got := parse(same + long).Hash; got != hash || len(hash) != 16 {
		t.Errorf("the same text gives %q and %q", hash, got)
	}
	if parse("<p>Cafe & tea</p>"+long).Hash == hash || parse("<p>Café & tea</p>"+long+".").Hash == hash {
		t.Error("other text gives the same hash")
	}
	if got := parse("<div> </div>").Hash; got != "" {
		t.Errorf("no text gives %q", got)
	}
}

func TestRobotsDirectives(t *testing.T) {
	for _, c := range []struct{ header, meta, want string }{
		{"", `name=ROBOTS content="NoIndex,follow"`, "true false"},
		{"", `name=robots content="none"`, "true true"},
		{"", `name=pipecrawl content="index nofollow"`, "false true"},
		{"", `name=otherbot content="none"`, "false false"},
		{"", `name=robots content="max-image-preview: none"`, "false false"},
		{"", `name=Googlebot content="none"`, "true false"},
		{"", `name=googlebot-news content="noindex"`, "false false"},
		{"googlebot: noindex, nofollow", "", "true false"},
		{"noindex, nofollow", "", "true true"},
		{"otherbot: noindex, nofollow", "", "false false"},
		{"otherbot: noindex\nnofollow", "", "false true"},
		{"otherbot: nofollow, PipeCrawl: noindex", "", "true false"},
		{"max-image-preview:none, unavailable_after: Fri, 25 Jun 2010 15:00:00 GMT, nofollow", "", "false true"},
	} {
		page := pageOf("<meta " + c.meta + ">")
		page.Headers = map[string]string{"x-robots-tag": c.header}
		doc := new(Parser).Parse(page).Facts
		if got := fmt.Sprint(doc.NoIndex, doc.NoFollow); got != c.want {
			t.Errorf("%q, <meta %s>: noindex and nofollow are %s, want %s", c.header, c.meta, got, c.want)
		}
	}
}

func TestAnotherRobotsView(t *testing.T) {
	for name, want := range map[string]bool{"googlebot": false, "bingbot": true, "robots": true} {
		facts := (&Parser{Agent: "BingBot/2.0"}).Parse(pageOf("<meta content=none name=" + name + ">")).Facts
		if facts.NoIndex != want || facts.NoFollow != want {
			t.Errorf("%s: noindex is %v and nofollow %v", name, facts.NoIndex, facts.NoFollow)
		}
	}
}

func TestUnavailableAfter(t *testing.T) {
	for date, want := range map[string]string{
		"2020-09-21": "2020-09-21T00:00:00Z", "2020-09-21T10:00:00+02:00": "2020-09-21T08:00:00Z", "soon": "",
		"Fri, 25 Jun 2010 15:00:00 GMT": "2010-06-25T15:00:00Z", "Friday, 25-Jun-10 15:00:00 GMT": "2010-06-25T15:00:00Z", "25 Jun 2010 15:00:00 UTC": "2010-06-25T15:00:00Z",
	} {
		page := pageOf("")
		page.Headers = map[string]string{"x-robots-tag": "otherbot: unavailable_after: 2000-01-01, googlebot: unavailable_after: " + date + ", noarchive"}
		if got := new(Parser).Parse(page).Facts.UnavailableAfter; got != want {
			t.Errorf("%s: got %q, want %q", date, got, want)
		}
	}
}

func TestRefresh(t *testing.T) {
	for content, want := range map[string]string{
		"0; URL='/r' x": "/r", "0;url=/a?b=c": "/a?b=c", " 1.5 , Url = \"/a b": "/a b", "0 /a?b=c": "/a?b=c", "0;urls.html": "urls.html",
		"300": "", "5; url=": "", "url=/a": "", "0x;url=/a": "",
	} {
		if got := refreshTarget(content); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestNeedsJS(t *testing.T) {
	const script = `<script src=/app.js></script>`
	text, menu := "<p>"+strings.Repeat("Plain words. ", 40), strings.Repeat("<a href=/x>x</a>", 5)
	for want, bodies := range map[bool][]string{
		true: {
			`<div id=root></div>` + script,
			`<noscript>` + text + `</noscript><script type=module>start()</script>` + menu,
			text + script,
			menu + `<div id=app>Loading…</div>` + text + script,
			menu + text + `<script>list.innerHTML = '<a href="/y">y</a>'</script>`,
		},
		false: {
			`<div id=root></div>`,
			`<script type="application/ld+json">{}</script>`,
			`<script> </script>`,
			`<meta name=generator content=DokuWiki>` + script + `<div class="dokuwiki export"><h1>Start</h1>A short page.</div>`,
			script + `<h1>Start</h1>` + text + text,
			`<div id=app><div><header>` + menu + `</header><h1>Docs</h1>Fast and small.</div></div>` + script,
			menu + text + script,
			menu + `<div role=main><h1>Title</h1>One sentence.</div>` + script,
			`<a href=/x>x</a><a href=/y>y</a>` + strings.Repeat("A word. ", 100) + script,
			`<div id=root><div></div>` + menu + text + `</div>` + script,
			strings.Repeat(menu, 4) + script,
			`<meta http-equiv=refresh content="0;url=/new"><script>location = "/new"</script>`,
		},
	} {
		for _, body := range bodies {
			page := pageOf(body)
			if NeedsJS(page) != want {
				t.Errorf("want %v for %s", want, body)
			}
			if page.Rendered = true; NeedsJS(page) {
				t.Errorf("a rendered page still needs it: %s", body)
			}
		}
	}
}

// spelt returns a document apart from its links, whose anchors are spelt out.
func spelt(doc Document) (Document, []Link) {
	var links []Link
	for _, link := range doc.Links {
		link.alt, link.start, link.end, link.markup = doc.Anchor(&link), 0, 0, ""
		links = append(links, link)
	}
	doc.Links, doc.texts, doc.visible = nil, nil, nil
	return doc, links
}

// checkLexers reports whether the fast lexer took the page.
func checkLexers(t interface{ Fatalf(string, ...any) }, page *record.Record) bool {
	return checkLexersWith(t, page, false) && checkLexersWith(t, page, true)
}

func checkLexersWith(t interface{ Fatalf(string, ...any) }, page *record.Record, audit bool) bool {
	fast := Parser{Assets: true, Styles: audit, IDs: audit, Audit: audit}
	plain := fast
	if !fast.read(page, fast.scan) {
		return false
	}
	plain.read(page, plain.tokenize)
	got, gotLinks := spelt(fast.doc)
	want, wantLinks := spelt(plain.doc)
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotLinks, wantLinks) {
		t.Fatalf("%s %.300q\nfast:  %+v %+v\nplain: %+v %+v", page.URL, page.Body, got, gotLinks, want, wantLinks)
	}
	return true
}

var kinds = rapid.SampledFrom([]string{"text/html", "application/xhtml+xml"})

var pieces = []string{
	"<a href=", "<A HREF='", `<a rel=nofollow href="`, "</a>", "<p>", "<br/>", "<img alt=i src=", "<base href=", "<link rel=next href=",
	"<script>", "<script/>", "</script>", "</SCRIPT ", "<title>", "</title>", "<textarea>", "</textarea>", "<style>", "</style>", "<iframe src=f>", "</iframe>",
	"<noscript>", "</noscript>", "<template>", "</template>", "<svg>", "</svg>", "<div id=app>", "</div>", "<xmp>", `<div id="app">`, `<td class="a>b"`, `<p a="`, ` b="c"`,
	"<!--", "-->", "--!>", "-", "<!", "<?", "<![CDATA[", "]]>", "<!DOCTYPE", "<", "</", ">", ">", "/>", "/", "=", `"`, "'", " ", "\r\n", "\r",
	" hidden", "<p hidden>", `<div class="cookie-bar">`, "<div id=CONSENT>", "<button>", "</button>", "<ul class=menu>", "</ul>", "<article>", "<header>", "<aside>", "</aside>", "<td>", "<TH>", `<a href="#m">Skip`,
	"<main>", "</main>", "<nav>", "</NAV>", "<div role=main>", `<td ROLE="banner">`, "</td>", "<div>", "<h1>", "</h1>", "<h2>", "語",
	" name=n", ` style="a:url(b)"`, ` title="t"`, "<script type=application/ld+json>",
	"x", "é", "&", "&amp;", "&amp", "&copy=", "&copy", "&notit;", "&#x41;", "&#", "&nbsp;", ";",
}

func TestFastLexerEqualsPlain(t *testing.T) {
	bodies := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 20), 30, 30)
	rapid.Check(t, func(t *rapid.T) {
		kind := kinds.Draw(t, "type")
		for _, body := range bodies.Draw(t, "bodies") {
			checkLexers(t, &record.Record{Type: kind, Body: []byte(strings.Join(body, ""))})
		}
	})
}

// Pages of sound markup with a few oddities reach across the blocks and stretches of skimming.
func TestSkimmingEqualsPlain(t *testing.T) {
	sound := rapid.SampledFrom([]string{
		`<a href="x">`, `<a href="x?a=1&amp;b" title="t">`, `<a class=c href=y>`, `<a name="n">`, `<a href="z"/>`, "</a>", "</a>", "<b>", "</b>", "<br/>", "</P>", `<td class="a b">`,
		"text", " ", "\n", "it's", `"`, "=", ">", "é", "&lt;", strings.Repeat("long ", 9),
	})
	odd := rapid.SampledFrom(append([]string{`<a href=""`, ` rel="x"`, " REL = x", " Id=app", ` id="___gatsby"`, ` id="&#114;oot"`, ` id="rooted"`, `"id=app`, "?id=", " url=", ` x='>'`, ` x= ">"`, ` x=y="`, "<div", "<main/id=root>"}, pieces...))
	part := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(sound, 8, 20).Draw(t, "sound"), "") + strings.Join(rapid.SliceOfN(odd, 0, 3).Draw(t, "odd"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		kind := kinds.Draw(t, "type")
		body := "<script>x</script>" + strings.Join(rapid.SliceOfN(part, 1, 8).Draw(t, "parts"), "")
		for shift := range simd.BlockSize {
			for _, before := range []int{shift, stretchBlocks*simd.BlockSize - 3*shift} {
				checkLexers(t, &record.Record{Type: kind, Body: []byte(strings.Repeat(" ", before) + body + strings.Repeat(" ", 2*simd.BlockSize))})
			}
		}
	})
}

// The names come from the source, so that an element added later cannot be forgotten in skimming.
func TestSkimmingPassesNoElementThatMatters(t *testing.T) {
	for _, file := range []string{"elements.go", "assets.go", "scripted.go", "regions.go", "content.go", "facts.go"} {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`"([a-z][a-z0-9-]*)"`).FindAllSubmatch(source, -1) {
			for _, name := range []string{string(match[1]), strings.ToUpper(string(match[1]))} {
				for _, attributes := range []string{"", ` href="a" src="b" data="c" type="image" lang="d" name="robots" content="none"`} {
					checkLexers(t, pageOf("<script>x</script><a href=1><a href=2><a href=3></a>"+strings.Repeat("text ", 99)+
						"<"+name+attributes+"><title>t</title></"+name+">"+strings.Repeat("<b>text</b>", 20)))
				}
			}
		}
	}
}

func TestManuals(t *testing.T) {
	for name := range testsite.ManualRoots {
		t.Run(name, func(t *testing.T) {
			for page := range testsite.ManualPages(t, name, testsite.ManualSample()) {
				if !checkLexers(t, page) {
					t.Errorf("%s takes the slow path", page.URL)
				}
				if NeedsJS(page) {
					t.Errorf("%s is said to need a browser", page.URL)
				}
			}
		})
	}
}

func FuzzLexers(f *testing.F) {
	for i := range pieces {
		f.Add(strings.Join(pieces[i:min(i+5, len(pieces))], "")+`<a href="x?a=1&amp;b">t</a>`, i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, body string, xml bool) {
		page := pageOf(body + strings.Repeat(" ", len(body)%2*2*simd.BlockSize)) // the last block is never skimmed
		if xml {
			page.Type = "application/xhtml+xml"
		}
		checkLexers(t, page)
	})
}

// FuzzValues feeds the small parsers: of Link, Refresh, X-Robots-Tag and srcset.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{`</a,b>; title="x\";,"; rel="next", <c>;rel=prev`, "0; url='/a'", "bot: none, noindex", "a.png 1x,b,c.png, d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		p := Parser{Assets: true}
		p.readHeaders(map[string]string{"link": value, "refresh": value, "x-robots-tag": value})
		p.addSrcset(value, "")
		for _, link := range p.doc.Links {
			if link.Href == "" || link.Kind == "" || !strings.Contains(value, link.Href) {
				t.Fatalf("%q gives %+v", value, link)
			}
		}
	})
}
