package sitemap

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
)

// pageLines turns "PATH FIELDS" into the records of HTML pages that answered 200, unless the fields say otherwise.
func pageLines(pages ...string) (lines []string) {
	for _, page := range pages {
		url, fields, _ := strings.Cut(page, " ")
		if strings.HasPrefix(url, "/") {
			url = "https://example.test" + url
		}
		if !strings.Contains(fields, `"status"`) {
			fields = strings.TrimSuffix(`"status":200,"type":"text/html",`+fields, ",")
		}
		lines = append(lines, fmt.Sprintf(`{"url":%q,%s}`, url, strings.ReplaceAll(fields, `"/`, `"https://example.test/`)))
	}
	return lines
}

func TestWhatIsLeftOut(t *testing.T) {
	const same = `"title":"T","hash":"1"`
	for name, c := range map[string]struct {
		pages []string
		want  string
	}{
		"a canonical that redirects back": {[]string{`/a/ "canonical":"/a"`, `/a "status":301,"location":"/a/"`}, ""},
		"two that name each other":        {[]string{`/a "canonical":"/b"`, `/b "canonical":"/a"`}, ""},
		"a canonical in a redirect loop":  {[]string{`/a "canonical":"/b"`, `/b "status":302,"location":"/b"`}, ""},
		"a canonical that is refused":     {[]string{`/a "canonical":"/b"`, `/b "status":403`}, ""},
		"a canonical that is an image":    {[]string{`/a "canonical":"/b"`, `/b "status":200,"type":"image/png"`}, "/b,type,"},
		"an http canonical, not crawled":  {[]string{`/a "canonical":"http://example.test/a"`}, ""},
		"an http canonical that leads back": {[]string{`/a "canonical":"http://example.test/a"`,
			`http://example.test/a "status":301,"location":"/a"`}, ""},
		"a canonical on another site": {[]string{`/a "canonical":"https://other.test/a"`}, "/a,canonical,https://other.test/a"},
		"a chain":                     {[]string{`/a "canonical":"/b"`, `/b "canonical":"/c"`, `/c`}, "/a,canonical,/c /b,canonical,/c"},
		"a chain to a dead page":      {[]string{`/a "canonical":"/b"`, `/b "canonical":"/c"`, `/c "status":404`}, "/a,canonical,/b"},
		"a canonical that is a stub":  {[]string{`/a "canonical":"/b"`, `/b "refresh":"/a"`}, "/b,refresh,/a"},
		"host and scheme": {[]string{"https://www.example.test/a " + same, "http://example.test/a " + same, "/a " + same},
			"http://example.test/a,duplicate,/a https://www.example.test/a,duplicate,/a"},
		"index files":                {[]string{"/a/Default.aspx " + same, "/a/index.php " + same, "/a/ " + same}, "/a/Default.aspx,duplicate,/a/ /a/index.php,duplicate,/a/"},
		"a query that matters":       {[]string{"/a?p=1 " + same, `/a?p=2 "title":"T","hash":"2"`, `/a?p=3 "title":"U","hash":"1"`}, ""},
		"other pictures":             {[]string{`/p?1 "facts_version":3,"pictures":"1",` + same, `/p?2 "facts_version":3,"pictures":"2",` + same}, ""},
		"the plainest":               {[]string{`/a/index.php "depth":1,` + same, `/a?x "depth":1,` + same, `/a/ "depth":3,` + same}, "/a/index.php,duplicate,/a/ /a?x,duplicate,/a/"},
		"the nearest":                {[]string{`/a "depth":3,` + same, `/A/ "depth":1,` + same, `/a/ "depth":1,` + same}, "/A/,duplicate,/a/ /a,duplicate,/a/"},
		"a canonical that is a copy": {[]string{`/a "canonical":"/b/index.html"`, `/b/index.html ` + same, `/b/ ` + same}, "/a,canonical,/b/ /b/index.html,duplicate,/b/"},
		"a shell's query":            {[]string{`/?p=1 "needs_js":true,` + same, `/?p=2 "needs_js":true,` + same}, ""},
		"files of unknown text":      {[]string{`/a.pdf?1 "status":200,"type":"application/pdf"`, `/a.pdf?2 "status":200,"type":"application/pdf"`}, ""},
		"a dead canonical's twin":    {[]string{`/a "canonical":"/x",` + same, `/a/ "canonical":"/x",` + same, `/x "status":410`}, "/a/,duplicate,/a"},
		"too long":                   {[]string{"/" + strings.Repeat("|", 700)}, "/" + strings.Repeat("|", 700) + ",length,"},
	} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "left-out.csv"), nil, 0o666))
		check(t, write(input(pageLines(append(c.pages, "/other")...)), dir, Format{}, t.Logf))
		rows := strings.Fields(strings.ReplaceAll(content(t, filepath.Join(dir, "left-out.csv")), "https://example.test", ""))[1:]
		if got := strings.Join(rows, " "); got != c.want {
			t.Errorf("%s: %s\nwant %s", name, got, c.want)
		}
		listed := strings.Count(content(t, filepath.Join(dir, "sitemap.xml")), "<loc>")
		if urls := strings.Count(content(t, filepath.Join(dir, "urls.txt")), "\n"); urls != listed+len(rows) {
			t.Errorf("%s: %d URLs, %d listed, %d left out", name, urls, listed, len(rows))
		}
	}
}

func TestManySpellings(t *testing.T) {
	dir := t.TempDir()
	check(t, write(input(pageLines(numbered(`/a?session=%d "title":"T","hash":"1"`, 100_000)...)), dir, Format{}, t.Errorf))
	if text := content(t, filepath.Join(dir, "sitemap.xml")); strings.Count(text, "<loc>") != 1 || !strings.Contains(text, "session=0<") {
		t.Errorf("%.500s", text)
	}
}

// The protocol's schema admits another namespace only with a schema for it.
const (
	linkSchema = `<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="http://www.w3.org/1999/xhtml"><element name="link"><complexType>
<attribute name="rel" fixed="alternate"/><attribute name="hreflang" type="language"/><attribute name="href" type="anyURI"/></complexType></element></schema>`
	bothSchemas = `<schema xmlns="http://www.w3.org/2001/XMLSchema"><import namespace="http://www.w3.org/1999/xhtml" schemaLocation="link.xsd"/>
<import namespace="http://www.sitemaps.org/schemas/sitemap/0.9" schemaLocation="%s"/></schema>`
)

func TestTranslations(t *testing.T) {
	dir := t.TempDir()
	check(t, write(input(pageLines(
		`/en "modified":"2024-05-06T10:00:00Z","hreflang":{"en":"/en","de-CH":"/de?a&b","fr":"/fr","es":"https://other.test/","<x>":"/en"}`,
		`/de?a&b`, `/fr "status":404`)), dir, Format{}, t.Errorf))
	const want = `<loc>https://example.test/en</loc><lastmod>2024-05-06T10:00:00Z</lastmod>` +
		`<xhtml:link rel="alternate" hreflang="de-CH" href="https://example.test/de?a&amp;b"/>` +
		`<xhtml:link rel="alternate" hreflang="en" href="https://example.test/en"/>` +
		`<xhtml:link rel="alternate" hreflang="es" href="https://other.test/"/></url>`
	sitemap := filepath.Join(dir, "sitemap.xml")
	if text := content(t, sitemap); !strings.Contains(text, want) {
		t.Errorf("got:\n%s", text)
	}

	testbin.Need(t, "xmllint")
	both := filepath.Join(dir, "both.xsd")
	check(t, os.WriteFile(filepath.Join(dir, "link.xsd"), []byte(linkSchema), 0o666))
	check(t, os.WriteFile(both, fmt.Appendf(nil, bothSchemas, testbin.Shared(t, "sitemaps-xsd/sitemap.xsd")), 0o666))
	if out, err := exec.Command("xmllint", "--noout", "--nonet", "--schema", both, sitemap).CombinedOutput(); err != nil {
		t.Errorf("xmllint: %v\n%s", err, out)
	}
}
