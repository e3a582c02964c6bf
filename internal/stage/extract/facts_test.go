package extract

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/page/verdict"
)

// readPage returns a page with its facts, and its links. Spaces move its end out of the last block, which is never skimmed.
func readPage(t *testing.T, options Options, body string) (*record.Record, []record.Record) {
	page := pageOf(origin+"/a/b", body+strings.Repeat(" ", 200))
	return page, decodeAll(t, (&linker{options: &options}).read(page, nil))
}

func TestFactsThatNameURLs(t *testing.T) {
	for _, c := range []struct {
		body string
		fact func(*record.Record) any
		want string
	}{
		{`<link rel=canonical href=c><link rel=canonical href="/a/c?utm_source=x">`, canonicals, "/a/c []"},
		{`<link rel=canonical href="file:///x.html">`, canonicals, " [file:///x.html]"},
		{`<link rel=canonical href=/c><link rel=canonical href=/d>`, canonicals, "/c [/c /d]"},
		{`<meta http-equiv=refresh content="0.0; url=c">`, refresh, "/a/c"},
		{`<meta http-equiv=refresh content="5; url=c">`, refresh, "/a/c"},
		{`<meta http-equiv=refresh content="1800; url=signed-out">`, refresh, ""},
		{`<meta http-equiv=refresh content="5; url=setup.zip">`, refresh, ""},
		{`<script>location.replace("c"+location.hash)</script><noscript><meta http-equiv=refresh content="0; url=c"></noscript>`, refresh, "/a/c"},
		{`<script>if (old) location = "/b"</script><noscript><meta http-equiv=refresh content="0; url=plain"></noscript>`, refresh, ""},
		{`<head></head><link rel=canonical href=c><body>`, inHead, "/a/c map[] map[]"},
		{`<head><noscript><img src=p></noscript><link rel=canonical href=c>`, inHead, "/a/c map[] map[]"},
		{`<head><div></div><link rel=canonical href=c><link rel=alternate hreflang=de href=d></head>`, inHead, " map[] map[/a/c:canonical after <div> /a/d:hreflang after <div>]"},
		{`<body><link rel=canonical href=c><script>self.__next_f.push([1])</script>`, inHead, "/a/c map[] map[]"},
		{`<meta http-equiv=refresh content="0; url=#top">`, refresh, ""},
		{`<noscript><meta http-equiv=refresh content="0; url=c"></noscript>`, refresh, ""},
		{`<link rel=alternate hreflang=de href=/de><link rel=alternate hreflang=de href=/at><link rel=alternate hreflang=de href=/de>
			<link rel=alternate hreflang=en type=application/rss+xml href=/feed><link rel=alternate hreflang=en_US href="ftp://x/">`,
			func(p *record.Record) any { return p.Hreflang }, "map[de:/de\n/at en_US:ftp://x/]"},
		{`<img src=1><img src=1><img src=2 alt=""><img src=3 role=none><img src=4 width=1 height=1><img src="data:,x"><noscript><img src=5></noscript><img srcset="6 2x">`,
			func(p *record.Record) any { return p.NoAlt }, "[/a/1 data: /a/6]"},
	} {
		page, _ := readPage(t, defaults(t), c.body)
		if got := strings.ReplaceAll(fmt.Sprint(c.fact(page)), origin, ""); got != c.want {
			t.Errorf("%s: got %q, want %q", c.body, got, c.want)
		}
	}
	if got := Refresh(pageOf(origin+"/", `<meta http-equiv=refresh content="0;url=//other.test">`)); got != "http://other.test/" {
		t.Errorf("Refresh gives %q", got)
	}
}

func canonicals(p *record.Record) any { return fmt.Sprint(p.Canonical, " ", p.Canonicals) }
func refresh(p *record.Record) any    { return p.Refresh }

func TestAuditFacts(t *testing.T) {
	const body = `<nav><a href=/>Home</a></nav><main id=m><a href="c#1">x</a><a href="c#2" name="n">x</a><a href="c#1">x</a><a href="#m">x</a><a href="#gone"></a>
		<a href="//other.test/#3">x</a><a href="d#/route">x</a><a href="e"> <i></i></a><a href="z"><em><a href="z">x</a></em></a><a href="f" aria-label="F"></a><a href="g"><svg><title>G</title></svg></a>
		<a href="h"><img src=h.png alt=H></a><a href="i" aria-hidden="true"></a><a href="j">&nbsp;</a><a rel=nofollow href=k>x</a><a rel=nofollow href=excluded>x</a>
		<p style="background: url(l.png)"><script type="application/ld+json">{"a":1,}</script></main><a href="//other.test/source">x</a>`
	options := defaults(t)
	options.Scope = must((&weburl.ScopeOptions{Exclude: []string{"excluded"}}).Scope(nil))(t)
	page, links := readPage(t, options, body)
	if got := fmt.Sprint(page.IDs, page.Fragments, page.EmptyLinks, page.JSONLDError, links[0].Place, links[len(links)-1].Place); got != "[] [] []outside" {
		t.Errorf("without --audit, got %s", got)
	}

	options.Audit = true
	page, links = readPage(t, options, body)
	got := fmt.Sprint(page.IDs, page.Fragments, page.EmptyLinks)
	for _, link := range links {
		if link.Place != "" || link.Check || link.Kind == record.KindAsset {
			got += fmt.Sprintf("; %s %s%s %v", link.URL, link.Place, link.Skip, link.Check)
		}
	}
	const want = "[m n] [/a/c#1 /a/c#2 /a/b#gone] [/a/e /a/j]; / nav false; /a/h.png  false; /a/k nofollow true; /a/l.png  false; http://other.test/source outside false"
	if got = strings.ReplaceAll(got, origin, ""); got != want || !strings.Contains(page.JSONLDError, "invalid character '}'") {
		t.Errorf("got %s, and %q", got, page.JSONLDError)
	}
}

func TestALinkInTheMainTextHasNoPlace(t *testing.T) {
	_, links := readPage(t, defaults(t), `<nav><a href=//a.test></a><a href=//b.test></a></nav><a href=//a.test></a><footer><a href=//c.test></a></footer>`)
	if got := fmt.Sprintf("%q %q %q", links[0].Place, links[1].Place, links[2].Place); got != `"" "nav" "footer"` {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsLinkedAndLoadedIsListed(t *testing.T) {
	options := defaults(t)
	options.Audit = true
	page, _ := readPage(t, options, `<a href=/1><img src=/1></a><img src=/2><img src=/2><iframe src=/3></iframe><a href=/3></a><a href=/4></a>`)
	if got := strings.ReplaceAll(fmt.Sprint(page.AlsoLoaded), origin, ""); got != "[/1 /3]" {
		t.Errorf("got %s", got)
	}
}

func TestUnder(t *testing.T) {
	const body = `<a href=/a></a><a href=/a/c></a><a href=/ab></a><a href=/caf%c3%a9/x></a><img src=/i.png>`
	for restOutbound, want := range map[bool]string{false: "/ab checked", true: "/ab external/i.png external"} {
		options, got := defaults(t), ""
		options.Assets, options.Scope = true, must((&weburl.ScopeOptions{Under: []string{"/a/", "café"}, RestOutbound: restOutbound}).Scope(nil))(t)
		_, links := readPage(t, options, body)
		for _, link := range links {
			if path := strings.TrimPrefix(link.URL, origin); link.External {
				got += path + " external"
			} else if link.Check {
				got += path + " checked"
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	options := defaults(t)
	options.Scope = must((&weburl.ScopeOptions{Under: []string{origin + "/a"}}).Scope(nil))(t)
	for move, checked := range map[[2]string]bool{{"/x", "/y"}: true, {"/x", "/a/y"}: false, {"/a/nofollow", "/a/y"}: true} {
		page := record.Record{URL: origin + move[0], Check: true, Status: 301, Location: origin + move[1]}
		if links := run(t, options, page.Append(nil)); len(links) != 1 || links[0].Check != checked {
			t.Errorf("%s: got %+v", move, links)
		}
	}
}

func TestOnlyRedirects(t *testing.T) {
	options := defaults(t)
	options.OnlyRedirects = true
	input := pageOf(origin+"/", "<a href=x>").Append(nil)
	for _, depth := range []int{0, verdict.MostHops} {
		input = (&record.Record{URL: origin + "/r", Depth: depth, Status: 302, Location: "http://other.test/?utm_source=x"}).Append(input)
	}
	got := ""
	for _, link := range run(t, options, input) {
		got += describe(&link) + ";"
	}
	if want := "http://other.test/?utm_source=x redirect;http://other.test/?utm_source=x redirect depth;"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAnUnchangedPageNeedsTheLastRound(t *testing.T) {
	page := record.Record{URL: origin + "/", Status: 200, Type: "text/html", Bytes: 9, Unchanged: true}
	err := Run(t.Context(), record.Open(nil, bytes.NewReader(page.Append(nil)), nil), new(bytes.Buffer), defaults(t))
	if err == nil || !strings.Contains(err.Error(), "--last") {
		t.Errorf("got %v", err)
	}
}

func inHead(p *record.Record) any {
	return fmt.Sprint(p.Canonical, " ", p.Hreflang, " ", p.OutsideHead)
}

func TestEveryAnchorText(t *testing.T) {
	page, links := readPage(t, defaults(t), `<nav><a href=/x>Menu</a></nav><main><a href="x/../../x#a">money <b>words</b></a><a href=/x>Menu</a><a href=/x>money words</a>
		<a href=/y><img src=i></a><a href=/y><img src=i alt=Tea></a><a href=/y>Buy</a><a href=/z>Menu</a></main>`)
	got := ""
	for _, link := range links {
		got += fmt.Sprintf("%q%q ", link.Anchor, link.Anchors)
	}
	if want := `"Menu"["money words"] ""["Tea" "Buy"] "Menu"[] `; got != want || page.Links != 3 {
		t.Errorf("got %s in %d links, want %s", got, page.Links, want)
	}
}

func TestWhatIsAChange(t *testing.T) {
	for _, c := range []struct {
		page, old, now string
		changed        bool
	}{
		{"<article><header><h2>%s</h2></header>Text</article>", "Open", "Closed", true},
		{"<table><tr><td>%s</table>", "1<td>23", "12<td>3", true},
		{"<table><tr><td>%s</table>", "✓<td>", "<td>✓", true},
		{"It is %s.", "now here", "nowhere", true},
		{"Он %s.", "не был", "небыл", true},
		{`<a href="%s">Report</a>`, "r-2024.pdf", "r-2025.pdf", true},
		{`<a href="%s">Film</a>`, "//tube.test/watch?v=xYz", "//tube.test/watch?v=qRs", true},
		{`<a href="%s">Topic</a>`, "view.php?t=1", "view.php?t=2", true},
		{`<a href="%s">Write</a>`, "mailto:a@a.test", "mailto:b@a.test", true},
		{`Text<img src="data:," data-src="%s">`, "a.png", "b.png", true},
		{`<main><!--$?--><template id="B:0"></template>Loading<!--/$--></main><div hidden id="S:0">%s</div><script>$RC("B:0","S:0")</script>`, "3 €", "4 €", true},
		{`<div role=tabpanel hidden>%s</div>`, "a", "b", true},
		{`<a href="/vote?id=1&amp;%s">Vote</a>`, "_wpnonce=1f&sid=a", "_wpnonce=2e&sid=b", false},
		{`Text<img src="a.png?%s">`, "v=1", "1735689600", false},
		{`<nav><a href="%s">New</a></nav>Text`, "/1", "/2", false},
		{`Text<div class="cookie-box">%s <button>OK</button></div>`, "We use cookies", "This site stores data", false},
		{`<main>Text<div id="CookieBanner">%s</div></main>`, "We use cookies", "This site stores data", false},
		{"<p>%s", "The text.</p><p>More", "The\n <b>text</b>.</p>\n<div>More", false},
	} {
		old, _ := readPage(t, defaults(t), fmt.Sprintf(c.page, c.old))
		now, _ := readPage(t, defaults(t), fmt.Sprintf(c.page, c.now))
		if changed, known := same.Changed(old, now); changed != c.changed || !known {
			t.Errorf("%s with %q, then %q: changed is %v", c.page, c.old, c.now, changed)
		}
	}
}
