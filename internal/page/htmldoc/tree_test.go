package htmldoc

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"pipecrawl/internal/dev/testsite"
)

// treeWords returns the words that KeepContent leaves.
func treeWords(t interface{ Fatal(...any) }, body string) (words []string) {
	doc, err := html.Parse(strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	Compose(doc)
	KeepContent(doc)
	for n := range doc.Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "script" {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return words
}

func fastWords(body string) []string {
	var p Parser
	p.Parse(pageOf(body))
	return strings.Fields(string(p.MainText()))
}

// wrappers are pieces of markup, with a star where their content goes.
var wrappers = []string{
	"<div>*</div>", "<main>*</main>", "<div role=main>*</div>", "<article>*</article>", "<section>*</section>", "<header>*</header>", "<footer>*</footer>",
	"<nav>*</nav>", "<aside>*</aside>", "<aside class=note>*</aside>", "<dialog>*</dialog>", "<div hidden>*</div>", "<x-y HIDDEN>*</x-y>", "<div hidden=until-found>*</div>",
	"<div role=tabpanel hidden>*</div>", `<div class="a cookie-bar">*</div>`, "<div id=consent>*<button>OK</button></div>", "<div class=sidebar>*</div>",
	"<ul class=menu><li><a href=/a>first link</a><li><a href=/b>second link</a><li>*</ul>", "<table><tr><td>*<td>cell</table>", "<h1>head</h1>*",
	"<table><tr><td class=left-nav><a href=/a>first</a> <a href=/b>second</a><td>*</table>", "<p class=cookie-notice>We ask</p>*", "<cookie-banner>*</cookie-banner>",
	"<a href=#m>Skip it</a>*",
	"<p hidden>gone<p>shown</p>*", "<ul><li hidden>gone<li>*</ul>", "<div><p hidden>gone</div>*", "<img hidden src=a>*", "<template>*</template>", "<noscript>no</noscript>*",
	"<x-a><template shadowrootmode=open>before <nav><slot name=n></slot></nav> <slot></slot> after</template><b slot=n>menu</b>*</x-a>",
	`<div><!--$?--><template id="B:0"></template>Loading<!--/$--></div> <div hidden id="S:0">*</div><script>$RC("B:0","S:0")</script>`,
}

func drawMarkup(t *rapid.T, depth int) (markup string) {
	for range rapid.IntRange(0, min(depth, 3)).Draw(t, "children") {
		markup += strings.Replace(rapid.SampledFrom(wrappers).Draw(t, "wrapper"), "*", drawMarkup(t, depth-1), 1)
	}
	return " " + rapid.StringMatching(`[a-z]{1,30}`).Draw(t, "word") + " " + markup + " "
}

func TestTreeEqualsFastReader(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			body := long("<!DOCTYPE html>" + drawMarkup(t, 4))
			if fast, tree := fastWords(body), treeWords(t, body); !slices.Equal(fast, tree) {
				t.Fatalf("%s\nfast: %q\ntree: %q", body, fast, tree)
			}
			checkLexers(t, pageOf(body))
		}
	})
}

func TestTreeEqualsFastReaderOnManuals(t *testing.T) {
	for name := range testsite.ManualRoots {
		t.Run(name, func(t *testing.T) {
			for page := range testsite.ManualPages(t, name, 5*testsite.ManualSample()) {
				if body := string(page.Body); strings.Join(fastWords(body), "") != strings.Join(treeWords(t, body), "") {
					t.Errorf("%s has another content as a tree", page.URL)
				}
			}
		})
	}
}
