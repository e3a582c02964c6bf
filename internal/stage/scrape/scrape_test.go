package scrape

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/stage/scrape/fields"
)

func scrapeBody(body string) content {
	page := record.Record{URL: "https://example.test/docs/page", Body: []byte(body)}
	return newScraper(fields.Options{Text: true, Markdown: true}).scrape(&page)
}

func TestMarkdownOfDocumentation(t *testing.T) {
	c := scrapeBody(`<base href=/v2/><div class=sidebar>Sidebar</div><main><nav>Contents</nav><aside class=ad>Advert</aside>
<section><h1>Usage<a href=#usage>¶</a></h1><ul><li><a href="a b.html#top">One</a><li><img src=i.png alt=Two></ul>
<pre><code class=language-go>if a {
	b()
}</code></pre><button>Copy</button><a href=" Java&#9;Script:run()"></a>
<table><tr><th>Name<th>Kinds<tr><td><p>a|b<td><ul><li>x<li>y</ul></table><aside>A note</aside></section></main>`)
	for _, want := range []string{
		"# Usage\n", "- [One](https://example.test/v2/a%20b.html#top)\n- ![Two](https://example.test/v2/i.png)",
		"```go\nif a {\n\tb()\n}\n```", "| Name | Kinds |\n|---|---|\n| a\\|b | ", "A note",
	} {
		if !strings.Contains(c.markdown, want) {
			t.Errorf("no %q in:\n%s", want, c.markdown)
		}
	}
	if want := "Usage\nOne\nif a {\n\tb()\n}\nName\tKinds\na|b\nx\ny\nA note"; c.text != want {
		t.Errorf("text %q", c.text)
	}
	for _, around := range []string{"Sidebar", "Contents", "Advert", "Copy", "run"} {
		if strings.Contains(c.markdown, around) {
			t.Errorf("%q is in:\n%s", around, c.markdown)
		}
	}
}

// TestCases reads testdata/cases.txtar: a page, "=>", its Markdown, and perhaps "=>" and its text.
func TestCases(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		parts := strings.Split(strings.TrimSpace(string(file.Data)), "\n=>\n")
		c := scrapeBody(parts[0])
		if got := strings.ReplaceAll(c.markdown, "https://example.test", ""); got != parts[1] || c.fault != nil {
			t.Errorf("%s: %v, Markdown:\n%s\nwant:\n%s", file.Name, c.fault, got, parts[1])
		}
		if len(parts) > 2 && c.text != parts[2] {
			t.Errorf("%s: text:\n%s\nwant:\n%s", file.Name, c.text, parts[2])
		}
	}
}

func TestArticleLosesItsComments(t *testing.T) {
	const comments = "<div class=comments><p>First!</div>"
	if c := scrapeBody("<h1>The flood</h1>" + strings.Repeat("<p>The river rose, and by evening it had reached the square.", 12) + comments); strings.Contains(c.text, "First") {
		t.Errorf("got:\n%s", c.text)
	}
	if c := scrapeBody("<h1>A thread</h1>" + comments); !strings.Contains(c.text, "First") {
		t.Errorf("got:\n%s", c.text)
	}
}

func TestLimits(t *testing.T) {
	for body, want := range map[string]string{
		strings.Repeat("<div>", maxDepth):  errorTooDeep,
		strings.Repeat("<div>", 100_000):   errorTooDeep,
		strings.Repeat("<p>", maxTags+1):   errorTooLarge,
		strings.Repeat("word ", maxBody/4): errorTooLarge,
	} {
		if line := scrapeBody(body).line(fields.Options{Text: true}); !bytes.Contains(line, []byte(`"error":"`+want)) {
			t.Errorf("%.20s: %.200s", body, line)
		}
	}
	for _, rows := range []string{
		strings.Repeat("<tr><td colspan=1000 rowspan=1000>a<td colspan=999999999>b", 20),
		"<tr><th colspan=1000>a" + strings.Repeat("<tr><td>b", 3000),
		"<tr>" + strings.Repeat("<th>a", 1000) + strings.Repeat("<tr><td>b", 3000),
	} {
		if c := scrapeBody("<main><table>" + rows); c.fault != nil || len(c.markdown) > 10*maxFilled || !strings.Contains(c.markdown, "b") {
			t.Errorf("%.40s gave %d bytes, %v", rows, len(c.markdown), c.fault)
		}
	}
	for _, open := range []int{250, 2000} {
		if c := scrapeBody(strings.Repeat("<font size=2>a ", open)); len(strings.Fields(c.text)) != open {
			t.Errorf("%d unclosed tags gave %v, %.40q", open, c.fault, c.text)
		}
	}
}

func TestOrderIsKept(t *testing.T) {
	var in, want, out bytes.Buffer
	for n := range 300 {
		page := record.Record{URL: fmt.Sprint("https://example.test/", 300-n), Status: 200, Type: "text/html"}
		page.Body = []byte(fmt.Sprint("<title>", n, "</title>", strings.Repeat("<p>", n%7*500)))
		in.Write(page.Append(nil))
		fmt.Fprintf(&want, `{"url":%q,"title":"%d"}`+"\n", page.URL, n)
	}
	if err := Run(t.Context(), record.Open(nil, &in, nil), &out, Options{Warn: t.Errorf}); err != nil || out.String() != want.String() {
		t.Errorf("%v:\n%.500s", err, &out)
	}
}
