package weburl

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"pgregory.net/rapid"
)

func TestTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"https://example.com/a?b=c":        "https://example.com/a?b=c",
		"example.com":                      "https://example.com/",
		"Example.COM/a":                    "https://example.com/a",
		"HTTP://Example.com:80/A#top":      "http://example.com/A",
		"localhost":                        "https://localhost/",
		"localhost:8080/a":                 "https://localhost:8080/a",
		"example.com:8080":                 "https://example.com:8080/",
		"127.0.0.1:81/a":                   "https://127.0.0.1:81/a",
		"[::1]:81":                         "https://[::1]:81/",
		"http://intranet/":                 "http://intranet/",
		"//example.com/a":                  "https://example.com/a",
		`"https://example.com/a"`:          "https://example.com/a",
		"“example.com/a”":                  "https://example.com/a",
		"<https://example.com/a>":          "https://example.com/a",
		"\u00a0example.com/a\u200b \t":     "https://example.com/a",
		"example.com/my file.pdf":          "https://example.com/my%20file.pdf",
		"example.com/a # to check":         "https://example.com/a",
		"example.com/@me?to=a@b.com":       "https://example.com/@me?to=a@b.com",
		"bücher.example/é":                 "https://xn--bcher-kva.example/%C3%A9",
		"example.com/?u=http://other.test": "https://example.com/?u=http://other.test",
		"https://example.com/50%-off/a^b":  "https://example.com/50%-off/a%5Eb",
	} {
		if got, user, err := Typed(typed); got != want || user != nil || err != nil {
			t.Errorf("Typed(%q) = %q, %v, %v; want %q", typed, got, user, err, want)
		}
	}
}

func TestTypedSaysWhyALineIsNoURL(t *testing.T) {
	for why, lines := range map[string][]string{
		"host name":    {"", "hello", "url", "not a url", "/path", "./a.html", "../a", "docs/a.html", "42", "1.5", "12:30", "See example.com", "http//example.com"},
		"mail address": {"a@b.com"},
		"one URL":      {"https://a.test/ https://b.test/", "a.test/x, http://b.test", "a.test/x a.test/y", "a.test/x www.b.test"},
		"column":       {"https://a.test/\t200\tOK", `"https://a.test/x","Title"`, "https://a.test,200"},
		"http or":      {"ftp://a.test/", "mailto:a@b.com", `C:\urls.txt`, "tel:5550100"},
		"UTF-8":        {"a.test/caf\xe9"},
		"16 KiB":       {"https://a.test/" + strings.Repeat("a", MaxLength)},
		"not a URL":    {"http://", "http://[bad/", "https://a.test:99999/", "http://a b/"},
	} {
		for _, line := range lines {
			if got, _, err := Typed(line); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("Typed(%.80q) = %.80q, %v; want an error about %q", line, got, err, why)
			}
		}
	}
}

func TestCredentialsAreReturnedApartAndNeverShown(t *testing.T) {
	got, user, err := Typed("https://me:50%@example.com/a")
	if password, _ := user.Password(); got != "https://example.com/a" || user.Username() != "me" || password != "50%" || err != nil {
		t.Errorf("got %q, %v, %v", got, user, err)
	}
	for _, line := range []string{"https://me:secret@[bad/", "me:secret@example.com", "ftp://me:secret@a.test", "https://me:se#cret@a.test", "https://me:secret@a.test/\tx"} {
		if _, _, err := Typed(line); err == nil || strings.Contains(err.Error(), "cret") {
			t.Errorf("Typed(%q): %v", line, err)
		}
		if shown := Redact(line); strings.Contains(shown, "cret") {
			t.Errorf("Redact(%q) = %q", line, shown)
		}
	}
}

func TestCanonicalURLCostsNoAllocation(t *testing.T) {
	for _, url := range []string{"https://example.com/a/b.html?c=d", "http://127.0.0.1:8080/.well-known/%C3%A9"} {
		if n := testing.AllocsPerRun(10, func() { _, _, _ = Typed(url) }); n != 0 {
			t.Errorf("%s: %v allocations", url, n)
		}
	}
}

func TestQueryIsSentInThePagesCharset(t *testing.T) {
	for want, base := range map[string]Base{
		"?%93%8C%8B%9E=%84w":                NewBase("http://a.test/", japanese.ShiftJIS),
		"?%1B$BEl5~%1B(B=%1B$B%27X%1B(B":    NewBase("http://a.test/", japanese.ISO2022JP),
		"?%26%2326481%3B%26%2320140%3B=%E6": NewBase("http://a.test/", charmap.Windows1251),
		"?%E6%9D%B1%E4%BA%AC=%D0%B6":        NewBase("http://a.test/", nil),
	} {
		if got, err := base.Resolve("é?東京=ж#é"); got != "http://a.test/%C3%A9"+want {
			t.Errorf("got %q, %v; want query %s", got, err, want)
		}
	}
}

func TestParts(t *testing.T) {
	for url, want := range map[string][4]string{
		"https://www.a.example.co.uk/x": {"https://www.a.example.co.uk", "www.a.example.co.uk", "a.example.co.uk", "example.co.uk"},
		"http://me.github.io:443/?a=/":  {"http://me.github.io:443", "me.github.io", "me.github.io", "me.github.io"},
		"http://[::1]:8080/":            {"http://[::1]:8080", "::1", "[::1]:8080", "::1"},
		"http://10.0.0.1/":              {"http://10.0.0.1", "10.0.0.1", "10.0.0.1", "10.0.0.1"},
	} {
		if got := [4]string{Origin(url), Hostname(url), Site(url), Domain(url)}; got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

var (
	bases  = []string{"http://a.test/", "https://a.test:8443/b/c/d.html?e=/f", "http://10.0.0.1//b//", "https://[::1]/b/"}
	pieces = []string{
		"http://", "https://", "http:", "HTTP", "//", "/", "/", "./", "../", ".", "..", "%2e", "%2E", "%", "?", "#", ":", "@", `\`, " ", "\t", "\n",
		"a", "b.test", "xn--", "0x", "1", "1.2.3.4", "01", ":80", ":443", ":65535", ":65536", "é", "\xff", "'", "^", "|", "`", "[", "]", ";", "-", "_", "\x00",
	}
)

func checkResolve(t interface{ Fatalf(string, ...any) }, base, ref string) {
	got, err := Resolve(base, ref)
	want, _, wantErr := parsePlain(base, ref)
	if got != want || (err == nil) != (wantErr == nil) {
		t.Fatalf("%q on %s: got %q, %v; the plain path gives %q, %v", ref, base, got, err, want, wantErr)
	}
	if again, _, _ := parsePlain("", got); again != got {
		t.Fatalf("%q on %s gives %q, which is not canonical: it becomes %q", ref, base, got, again)
	}
	if plain, _, _ := typedPlain(ref); isCanonical(ref) && plain != ref {
		t.Fatalf("%q passes as canonical, but is %q", ref, plain)
	}
}

func TestFastPathEqualsPlain(t *testing.T) {
	refs := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 7), 30, 30)
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.SampledFrom(bases).Draw(t, "base")
		for _, ref := range refs.Draw(t, "refs") {
			checkResolve(t, base, strings.Join(ref, ""))
		}
	})
}

func FuzzResolve(f *testing.F) {
	for i, piece := range pieces {
		f.Add(uint8(i), piece)
		f.Add(uint8(i), "http://b.test"+piece+"/c"+piece)
	}
	f.Fuzz(func(t *testing.T, base uint8, ref string) {
		checkResolve(t, bases[int(base)%len(bases)], ref)
	})
}

func BenchmarkTyped(b *testing.B) {
	for b.Loop() {
		_, _, _ = Typed("https://www.example.com/2020/01/some-article.html?id=12345")
	}
}
