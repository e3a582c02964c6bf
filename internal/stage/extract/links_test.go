package extract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/page/htmldoc"
)

const origin = "http://example.test"

func pageOf(url, body string) *record.Record {
	return &record.Record{URL: url, Status: 200, Type: "text/html", Body: []byte(body)}
}

func TestCases(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/links.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range archive.Files {
		t.Run(c.Name, func(t *testing.T) {
			body, want, _ := strings.Cut(string(c.Data), "=>\n")
			var fields string
			if strings.HasPrefix(body, "{") {
				fields, body, _ = strings.Cut(body, "\n")
				fields = "," + fields[1:len(fields)-1]
			}
			line := strings.TrimSuffix(string(pageOf(origin+"/a/b.html", body).Append(nil)), "}\n") + fields + "}"
			options := defaults(t)
			options.Assets = strings.Contains(c.Name, "--assets")
			var got strings.Builder
			for _, link := range run(t, options, []byte(line)) {
				fmt.Fprintln(&got, describe(&link))
			}
			if got.String() != want {
				t.Errorf("got\n%swant\n%s", &got, want)
			}
		})
	}
}

func describe(link *record.Record) string {
	s := strings.TrimSpace(strings.TrimPrefix(link.URL, origin) + " " + link.Kind + " " + link.Skip)
	if link.External {
		s += " external"
	}
	if link.Anchor != "" {
		s += fmt.Sprintf(" %q", link.Anchor)
	}
	return s
}

func TestWebPlatformURLs(t *testing.T) {
	data, err := os.ReadFile(testbin.Shared(t, "wpt-url/urltestdata.json"))
	var entries []json.RawMessage
	if err := cmp.Or(err, json.Unmarshal(data, &entries)); err != nil {
		t.Fatal(err)
	}
	web, others := 0, 0
	for _, entry := range entries {
		var c struct{ Input, Base, Href, Protocol, Host string }
		if json.Unmarshal(entry, &c) != nil {
			continue // a comment
		}
		var want string
		if c.Protocol == "http:" || c.Protocol == "https:" {
			web++
			href, _, _ := strings.Cut(c.Href, "#")
			want = c.Protocol + "//" + c.Host + weburl.Target(href)
		} else if others++; c.Base == "" && c.Href == "" && !strings.Contains(c.Input, "://") {
			continue // it fails only for want of a base, and a page always has one
		} else if strings.HasPrefix(c.Base, "data:") {
			continue // HTML ignores such a base
		}
		if got := anchorTarget(t, c.Base, c.Input); got != want {
			t.Errorf("%q on %q: got %q, want %q", c.Input, c.Base, got, want)
		}
	}
	if t.Logf("%d http(s) cases, %d others", web, others); web == 0 {
		t.Error("the file has no http(s) case")
	}
}

// anchorTarget returns the URL of the valid link, if any, that an anchor gives.
func anchorTarget(t *testing.T, base, href string) (url string) {
	if strings.Contains(href, "\x00") { // HTML cannot carry a NUL: it becomes U+FFFD
		url, _ = weburl.Resolve(origin+"/", href)
		return url
	}
	if base == "" && strings.HasPrefix(href, "http:") { // without a base, "http:a" is absolute
		base = "https://example.test/"
	}
	body := fmt.Sprintf(`<base href="%s"><a href="%s">`, html.EscapeString(base), html.EscapeString(href))
	for _, link := range run(t, defaults(t), pageOf(origin+"/", body).Append(nil)) {
		if link.Skip != record.SkipInvalid {
			url += link.URL
		}
	}
	return url
}

func TestLongLinks(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	body := fmt.Sprintf(`<a href=/%s><a href=//other.test/%[1]s><a href=data:,%[1]s><a href=/ok#%[1]s>`, long)
	var got []string
	for _, link := range run(t, defaults(t), pageOf(origin+"/", body).Append(nil)) {
		got = append(got, fmt.Sprintf("%.22s %s %v", link.URL, link.Skip, len(link.URL) < weburl.MaxLength))
	}
	if want := "[http://example.test/xx trap true //other.test/xxxxxxxxx invalid true http://example.test/ok  true]"; fmt.Sprint(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestLimitsOfAPage(t *testing.T) {
	for detail, page := range map[string]*record.Record{
		"250000 links":    pageOf(origin+"/", strings.Repeat("<a href=x>", htmldoc.MaxLinks+1)),
		"48 MiB of links": pageOf(origin+"/"+strings.Repeat("x", 16_000)+"/", numberedLinks(2000)),
	} {
		options, warning := defaults(t), ""
		options.Warn = func(format string, args ...any) { warning = fmt.Sprintf(format, args...) }
		out := (&linker{options: &options}).read(page, nil)
		if !page.Truncated || !strings.Contains(page.Detail, detail) || !strings.Contains(warning, detail) || len(out) > maxLinkBytes+1<<20 {
			t.Errorf("%s: detail %q, warning %q, %d bytes", detail, page.Detail, warning, len(out))
		}
	}
}

func numberedLinks(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "<a href=%d>", i)
	}
	return b.String()
}

func TestNoFalseAlarmInManuals(t *testing.T) {
	for name := range testsite.ManualRoots {
		t.Run(name, func(t *testing.T) {
			for page := range testsite.ManualPages(t, name, testsite.ManualSample()) {
				for _, link := range run(t, defaults(t), page.Append(nil)) {
					if link.Skip != "" {
						t.Errorf("%s: %s", page.URL, describe(&link))
					}
				}
			}
		})
	}
}

// FuzzPage holds what the journal relies on: as many readable records as the page says, each to another target.
func FuzzPage(f *testing.F) {
	f.Add(`<base href=/x/><a href="a;jsessionid=1?utm_a=é#/b">t</a><a href="http://@">`, "euc-jp")
	f.Add(`<link rel=canonical href=//www.example.test:80><img srcset="a 1x, b">`, "")
	f.Fuzz(func(t *testing.T, body, charset string) {
		options, page := defaults(t), pageOf(origin+"/a/b", strings.ToValidUTF8(body, ""))
		options.Assets, page.Charset = true, charset
		seen := map[string]bool{}
		for _, link := range decodeAll(t, (&linker{options: &options}).read(page, nil)) {
			if url, _ := weburl.Parse(link.URL); url != link.URL && link.Skip != record.SkipInvalid && link.Skip != record.SkipFragment {
				t.Errorf("%q is not canonical", link.URL)
			}
			seen[link.URL] = true
		}
		if len(seen) != page.Links {
			t.Errorf("%d targets, but the page says %d", len(seen), page.Links)
		}
	})
}

func TestEarlierPagesChangeNoLink(t *testing.T) {
	urls := rapid.SampledFrom([]string{"/a/", "/a/b", "/a/c?x=/y/", "/a/b/", "/d"})
	hrefs := rapid.SampledFrom([]string{"x", "x#y", "x #y", "../x", "?q", " ?q", "", "#z", "/x", ".", "x?é", "//other.test/", "http:x", "x?utm_source=a"})
	options := defaults(t)
	options.Scope = must((&weburl.ScopeOptions{Sites: []string{origin}, MaxDepth: new(1)}).Scope(nil))(t)
	rapid.Check(t, func(t *rapid.T) {
		used := &linker{options: &options}
		for range 10 {
			body := rapid.SampledFrom([]string{"", "", "", "<base href=/e/>"}).Draw(t, "base")
			for _, href := range rapid.SliceOfN(hrefs, 1, 6).Draw(t, "hrefs") {
				body += `<a href="` + href + `">x</a>`
			}
			page := pageOf(origin+urls.Draw(t, "url"), body)
			page.Depth, page.Charset = rapid.IntRange(0, 1).Draw(t, "depth"), rapid.SampledFrom([]string{"", "", "windows-1252"}).Draw(t, "charset")
			if got, want := used.read(page, nil), (&linker{options: &options}).read(page, nil); string(got) != string(want) {
				t.Fatalf("%s %s gives\n%swant\n%s", page.URL, body, got, want)
			}
		}
	})
}
