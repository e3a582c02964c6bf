package cookies

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/client/credentials"
	"pipecrawl/internal/client/hoststate"
)

var (
	stranger credentials.Trust
	signedIn = credentials.Trust{Named: true, SignedIn: true}
)

func open(t *testing.T, state string, o Options) *Jars {
	t.Helper()
	store, err := hoststate.Open(state)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	jars, err := New(o, store)
	if err != nil {
		t.Fatal(err)
	}
	return jars
}

func set(t *testing.T, jar *Jar, lines ...string) (changed bool) {
	t.Helper()
	sent(t, jar)
	changed, err := jar.Take(http.Header{"Set-Cookie": lines})
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

func sent(t *testing.T, jar *Jar) string {
	t.Helper()
	header := http.Header{}
	if err := jar.Send(header); err != nil {
		t.Fatal(err)
	}
	return header.Get("Cookie")
}

func wantSent(t *testing.T, jar *Jar, want string) {
	t.Helper()
	if got := sent(t, jar); got != want {
		t.Errorf("%s gets %q, want %q", jar.target.url, got, want)
	}
}

func TestRulesHoldInAnotherProcess(t *testing.T) {
	const here = "https://a.site.test/dir/page"
	for _, c := range []struct{ from, set, to, want string }{
		{here, "j={\"a\":1}\nuser[id]=7\nc=café\nsid=12,ab\nl=caf\xe9\nq=\"a b\"\nbare", here, "j={\"a\":1}; user[id]=7; c=café; sid=12,ab; l=caf\xe9; q=\"a b\"; bare"},
		{here, " a = 1 ; junk\nb=2\na=3", here, "a=3; b=2"},
		{here, "=\nbad=\x01\nlong=" + strings.Repeat("x", maxCookieSize), here, ""},
		{here, "a=1; Path=/\nb=2\nc=3; path=/dir/page\nd=4; Path=/dir/pa\ne=5; Path=relative", here, "c=3; b=2; e=5; a=1"},
		{here, "a=1", "https://a.site.test/", ""},
		{here, "a=1; Secure\nb=2", "http://a.site.test/dir/", "b=2"},
		{"http://localhost/", "a=1; Secure", "http://localhost/", "a=1"},
		{here, "a=1\nb=2; Domain=.SITE.test\nc=3; Domain=b.site.test\nd=4; Domain=test", "https://b.site.test/dir/", "b=2"},
		{here, "a=1; Domain=site.test", "https://site.test:8443/dir/", ""},
		{"https://site.test/", "a=1\nb=2; Domain=site.test", "https://www.site.test/", "b=2"},
		{"https://a.github.io/", "a=1; Domain=github.io", "https://b.github.io/", ""},
		{"http://10.0.0.1/", "a=1; Domain=10.0.0.1\nb=2; Domain=0.0.1", "http://10.0.0.1/", "a=1"},
		{"http://[::1]:81/", "a=1", "http://[::1]:81/", "a=1"},
		{here, "a=1; Max-Age=0\nb=2; Max-Age=-5\nc=3; Max-Age=99999999999999999999\nd=4; Max-Age=soon", here, "c=3; d=4"},
		{here, "a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT\nb=2; expires=never", here, "a=1; b=2"},
		{here, "a=1; Expires=Thursday, 01-Jan-70 00:00:01 GMT\nb=2; Expires=Sun Nov  6 8:49:37 1994\nc=3; Expires=1 january 2999 1:2:3", here, "c=3"},
	} {
		state := t.TempDir()
		set(t, open(t, state, Options{}).For(c.from, stranger, nil), strings.Split(c.set, "\n")...)
		if got := sent(t, open(t, state, Options{}).For(c.to, stranger, nil)); got != c.want {
			t.Errorf("%q from %s: %s gets %q, want %q", c.set, c.from, c.to, got, c.want)
		}
	}
}

func TestVisitLastsOnlyIfKept(t *testing.T) {
	jars, visit := open(t, t.TempDir(), Options{}), new(Visit)
	if !set(t, jars.For("https://sso.site.test/", stranger, visit), "ok=1; Domain=site.test") {
		t.Error("a new cookie is no change")
	}
	if set(t, jars.For("https://sso.site.test/", stranger, visit), "ok=1; Domain=site.test", "gone=; Max-Age=0") {
		t.Error("the same cookie is a change")
	}
	wantSent(t, jars.For("https://site.test/", stranger, visit), "ok=1")
	wantSent(t, jars.For("https://site.test:81/", stranger, visit), "")
	wantSent(t, jars.For("https://site.test/", stranger, new(Visit)), "")
	if err := visit.Keep(); err != nil {
		t.Fatal(err)
	}
	wantSent(t, jars.For("https://site.test/", stranger, new(Visit)), "ok=1")
}

func TestSignInLastsAndStaysWithNamedSites(t *testing.T) {
	state := t.TempDir()
	jars := open(t, state, Options{})
	set(t, jars.For("https://a.site.test/", signedIn, new(Visit)), "sid=1; Domain=site.test")
	wantSent(t, jars.For("https://a.site.test/", signedIn, nil), "sid=1")
	wantSent(t, jars.For("https://b.site.test/", signedIn, nil), "sid=1")
	wantSent(t, jars.For("https://site.test/", stranger, nil), "")
	wantSent(t, jars.For("http://a.site.test/", credentials.Trust{Named: true, SignedIn: true, Downgraded: true}, nil), "")

	off := open(t, state, Options{Off: true}).For("https://a.site.test/", signedIn, nil)
	if wantSent(t, off, ""); set(t, off, "b=2") {
		t.Error("--no-cookies took a cookie")
	}
	if err := Forget(state); err != nil {
		t.Fatal(err)
	}
	wantSent(t, open(t, state, Options{}).For("https://a.site.test/", signedIn, nil), "")
}

func TestFileAsProgramsWriteIt(t *testing.T) {
	for line, want := range map[string]string{
		"site.test\tFALSE\t/\tFALSE\t\tsid\t1":              "sid=1",
		"site.test\tFALSE\t/\tFALSE\t0\t\tbare":             "bare",
		"site.test\tFALSE\t/\tFALSE\t\tempty\t":             "empty=",
		".Site.test TRUE  /  FALSE 0 j {\"a\": \"é\"}":      `j={"a": "é"}`,
		"site.test\t\tFALSE\t/\tFALSE\t0\tsid\t1":           "sid=1",
		"site.test:443\tFALSE\t/\tTRUE\t4102444800.5\ta\t1": "a=1",
	} {
		file := filepath.Join(t.TempDir(), "cookies.txt")
		if err := os.WriteFile(file, []byte(line+"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		wantSent(t, open(t, t.TempDir(), Options{File: file}).For("https://site.test/", signedIn, nil), want)
	}
}
