package audit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/page/htmldoc"
)

var filesWithLines = map[string]string{
	"links.html": "<html><link rel=icon href=early.ico><base href=/docs/>\r\n" + `<!-- <a href="gone"> -->
<script>"<a href='gone'>"</script><a href="gone-too">
</a><template><a href=gone>Inert</a></template><a class="wide"
   href="gone">Gone</a>
<a href="list?a=1&amp;utm_source=x#row 2">List</a>
<img alt="" srcset="small.png 1x,large.png 2x">
<noscript>` + "\r\n" + `<img src="/pixel.gif">
</noscript><style>/* paper.png */ p {
  background: url( "paper.png" ) }</style>
<meta http-equiv=refresh content="5; URL=next"><p style="color: red;
  background: url(p.png)">
<a href=last>`,
	"facts.html": `<!doctype html>
<html>
<head><meta charset=windows-1252>
<title>T</title>
<meta name=description content=d>
<meta name=robots content=noindex>
<link rel=canonical href=/c>
<link rel=alternate hreflang=de href=/de>
<script type=application/ld+json>{}</script>
<script
  type=application/ld+json>{,}</script>
<body><h1>One</h1>
<h1>Two</h1>
<img src="caf` + "\xe9" + `.png">`,
	"site.css":    "/* <b> url(a.png) */\n@import 'b.css';\np { background: url(a.png) }",
	"sitemap.xml": "<?xml version=\"1.0\"?>\n<urlset>\n<url><loc>https://a.test/a</loc></url>\n<url><loc>\nhttps://a.test/b?c=1&amp;d=2\n</loc></url></urlset>",
	"feed.atom":   "<feed><title/>\n<entry>\n<link href=\"https://a.test/a\"/></entry></feed>",
}

func TestLines(t *testing.T) {
	dir, tested := t.TempDir(), map[string]bool{"": true}
	for name, tests := range map[string]map[string]int{
		"links.html": {
			"link /docs/early.ico": 1, "empty /docs/gone-too": 3, "link /docs/gone": 5, "link /docs/list?a=1": 6, "link /docs/list?a=1#row%202": 6,
			"link /docs/large.png": 7, "link /pixel.gif": 9, "link /docs/paper.png": 11, "link /docs/next": 12, "link /docs/p.png": 13,
			"empty /docs/last": 14, "link /elsewhere": 0, "head": 1,
		},
		"facts.html": {
			"html": 2, "head": 3, "title": 4, "description": 5, "robots": 6, "canonical /c": 7, "link /c": 7, "hreflang /de": 8,
			"jsonld": 10, "body": 12, "second h1": 13, "no-alt /caf%C3%A9.png": 14,
		},
		"site.css":    {"link /b.css": 2, "link /a.png": 3},
		"sitemap.xml": {"link /a": 3, "link /b?c=1&d=2": 5},
		"feed.atom":   {"link /a": 3},
	} {
		file := filepath.Join(dir, name)
		if err := os.WriteFile(file, []byte(filesWithLines[name]), 0o666); err != nil {
			t.Fatal(err)
		}
		for mark, want := range tests {
			at, path, _ := strings.Cut(mark, "/")
			l := openLines(new(htmldoc.Parser), "https://a.test/x", file)
			if got := l.find(at, "https://a.test/"+path); got != want {
				t.Errorf("%s: %s is on line %d, want %d", name, mark, got, want)
			}
			l.stop()
			tested[at] = true
		}
	}
	for _, c := range All {
		if !tested[c.at] {
			t.Errorf("%s is placed at %q, which no file here has", c.ID, c.at)
		}
	}
}
