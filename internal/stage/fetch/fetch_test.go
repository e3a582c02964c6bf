package fetch

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

// fetchAll runs the stage over some lines, and returns the records in the order written.
func fetchAll(t *testing.T, opts Options, change func(*web.Options), lines ...string) (pages []record.Record, err error) {
	t.Helper()
	polite := web.Defaults()
	polite.OutageWait = 0
	if change != nil {
		change(&polite)
	}
	client, err := web.New(polite)
	if err != nil {
		t.Fatal(err)
	}
	out, err := os.Create(filepath.Join(t.TempDir(), "pages"))
	if err != nil {
		t.Fatal(err)
	}
	err = Run(t.Context(), record.Open(nil, strings.NewReader(strings.Join(lines, "\n")), nil), out, client, opts)
	if err := errors.Join(client.Close(), out.Close(), record.OpenFiles(out.Name()).Each(func(page *record.Record) error {
		pages = append(pages, *page)
		pages[len(pages)-1].Body = bytes.Clone(page.Body)
		return nil
	})); err != nil {
		t.Fatal(err)
	}
	return pages, err
}

func serve(t *testing.T, site http.HandlerFunc) *testsite.Server {
	return testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			site(w, r)
		}
	}))
}

// answer sends a status, a body, and headers given as name, value, name, value.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func endless(contentType, piece string, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for ; r.Context().Err() == nil; time.Sleep(pause) {
			_, _ = io.WriteString(w, piece)
			w.(http.Flusher).Flush()
		}
	}
}

func packed(coding, text string) string {
	var b bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&b)
	case "zlib":
		w = zlib.NewWriter(&b)
	case "raw":
		w, _ = flate.NewWriter(&b, 1)
	case "br":
		w = brotli.NewWriter(&b)
	case "zstd":
		w, _ = zstd.NewWriter(&b)
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestResponses(t *testing.T) {
	const html, whole = "<html>é<p>", `"type":"text/html",* "charset":"utf-8","body":"<html>é<p>"`
	coded := func(coding, body string) http.HandlerFunc {
		return answer(200, body, "Content-Type", "text/html", "Content-Encoding", coding)
	}
	for name, c := range map[string]struct {
		site     http.HandlerFunc
		want     string // pieces of the record, parted by "* "
		requests int
	}{
		"raw bytes in Location": {answer(302, "", "Location", "/caf\xC3\xA9/\xE9#x"), `/caf%C3%A9/%E9"`, 1},
		"three slashes":         {answer(301, "", "Location", "///www.example.test/p"), `"location":"http://www.example.test/p"`, 1},
		"Location is no URL":    {answer(302, "", "Location", "http://[bad/"), `"status":302,"detail":"the redirect leads to`, 1},
		"a loop":                {answer(302, "", "Location", "/"), `"error":"redirect-loop"`, 1},
		"a cookie for itself": {func(w http.ResponseWriter, r *http.Request) {
			if len(r.Cookies()) == 0 {
				answer(302, "", "Location", "/", "Set-Cookie", "a=1")(w, r)
			}
		}, `"status":200`, 2},
		"a loop with cookies": {func(w http.ResponseWriter, r *http.Request) {
			answer(302, "", "Location", "/", "Set-Cookie", "a=x"+r.Header.Get("Cookie"))(w, r)
		}, `"error":"redirect-loop"`, 3},
		"the mark wins":   {answer(200, "\uFEFF"+html, "Content-Type", "Text/HTML; charset=windows-1252"), whole, 1},
		"UTF-16":          {answer(200, "\xff\xfeh\x00\xe9\x00", "Content-Type", "text/html"), `"charset":"utf-16le","body":"hé"`, 1},
		"meta counts":     {answer(200, "<meta charset=cp1251>\xe6", "Content-Type", "text/html"), `"charset":"windows-1251"* >ж"`, 1},
		"Shift_JIS":       {answer(200, "\x93\x8c", "Content-Type", "text/html;charset=SJIS"), `"charset":"shift_jis","body":"東"`, 1},
		"no type":         {answer(200, html), whole, 1},
		"no type, binary": {answer(200, "%PDF-1.4"), `"type":"application/pdf","bytes":8`, 1},
		"coding none":     {coded("none", html), whole, 1},
		"gzip":            {coded("gzip", packed("gzip", html)), whole, 1},
		"gzip and more":   {coded("gzip", packed("gzip", html)+"\n"), whole, 1},
		"gzip and junk":   {coded("gzip", packed("gzip", html)+"<!-- served in 3 ms -->"), whole, 1},
		"gzip in parts":   {coded("gzip", packed("gzip", html[:3])+packed("gzip", html[3:])), whole, 1},
		"not gzip":        {coded("gzip", html), whole, 1},
		"deflate":         {coded("deflate", packed("zlib", html)), whole, 1},
		"raw deflate":     {coded("deflate", packed("raw", html)), whole, 1},
		"br":              {coded("br", packed("br", html)), whole, 1},
		"zstd":            {coded("zstd", packed("zstd", html)), whole, 1},
		"two codings":     {coded("gzip, BR", packed("br", packed("gzip", html))), whole, 1},
		"damaged":         {coded("zstd", html), `"error":"body"`, 1},
		"a bomb":          {coded("gzip", packed("gzip", strings.Repeat("a", 8<<20))), `"bytes":1048576* "truncated":true`, 1},
		"cut short":       {answer(200, html, "Content-Length", "99"), `"status":200* "error":"body"* "truncated":true,"body":"<html>é<p>"`, 2},
		"dripping":        {endless("text/html", "<p>", 20*time.Millisecond), `"error":"timeout"* "truncated":true,"body":"<p><p>`, 1},
		"a video":         {endless("video/mp4", "x", time.Millisecond), `"status":200,"type":"video/mp4","ms"`, 1},
		"events":          {endless("text/event-stream", "x", time.Millisecond), `"type":"text/event-stream","ms"`, 1},
		"long headers":    {answer(200, "", "X", strings.Repeat("x", 300<<10)), `"error":"body","detail":"the headers are longer`, 1},
		"headers": {
			answer(200, "", "Link", "<a>", "Link", "<b>", "X-Robots-Tag", "a: none", "X-Robots-Tag", "noindex", "Set-Cookie", "s=1", "Last-Modified", "Sun, 06 Nov 1994 08:49:37 GMT"),
			`"modified":"1994-11-06T08:49:37Z","headers":{"link":"<a>, <b>","x-robots-tag":"a: none\nnoindex"}}`, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := serve(t, c.site)
			pages, err := fetchAll(t, Options{}, func(o *web.Options) { o.Retries, o.Timeout, o.MaxBody = 1, 3*time.Second, 1<<20 }, site.URL)
			if err != nil || len(pages) != 1 || site.Counts()["/"] != c.requests {
				t.Fatalf("%v, %d records, %d requests", err, len(pages), site.Counts()["/"])
			}
			if pages[0].Error != "" && !strings.Contains(c.want, "error") {
				t.Errorf("failed: %s", pages[0].Detail)
			}
			for piece := range strings.SplitSeq(c.want, "* ") {
				if line := pages[0].Append(nil); !bytes.Contains(line, []byte(piece)) {
					t.Errorf("no %s in %.300s", piece, line)
				}
			}
		})
	}
}

func TestTargetsAreSentAsWritten(t *testing.T) {
	site := serve(t, answer(200, ""))
	for _, target := range []string{"/x%252Fy", "/x%2Fy", "/x/y", "//a/b", "/a?", "/a|b[1]?q=50%&r={}", "/%7e~"} {
		if _, err := fetchAll(t, Options{}, nil, site.URL+target); err != nil || site.Counts()[target] != 1 {
			t.Errorf("%s: %v, %v", target, err, site.Counts())
		}
	}
}

func TestAssetsAreOnlyChecked(t *testing.T) {
	site := serve(t, endless("text/css", "a{}", time.Millisecond))
	pages, err := fetchAll(t, Options{}, nil, `{"url":"`+site.URL+`","kind":"asset","mine":1}`)
	if err != nil || pages[0].Status != 200 || pages[0].Truncated || len(pages[0].Body) > 0 || pages[0].Unknown != `,"mine":1` {
		t.Errorf("%v, %+v", err, pages)
	}
}

func TestFollow(t *testing.T) {
	paused := serve(t, answer(429, "", "Retry-After", "600"))
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/a": "/b", "/b": "/c", "/x": "/y", "/y": "/x", "/out": paused.URL}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	})
	for start, want := range map[string]string{
		"/a":   "/a 0   302 ;/b 1 /a redirect 302 ;/c 2 /b redirect 200 ;",
		"/x":   "/x 0   302 ;/y 1 /x redirect 302 redirect-loop;",
		"/out": "",
	} {
		pages, err := fetchAll(t, Options{Follow: true}, func(o *web.Options) { o.MaxWait = time.Second }, site.URL+start)
		got := ""
		for _, p := range pages {
			got += strings.ReplaceAll(fmt.Sprintf("%s %d %s %s %d %s;", p.URL, p.Depth, p.From, p.Kind, p.Status, p.Error), site.URL, "")
		}
		if got != want || errors.Is(err, web.ErrPending) != (want == "") {
			t.Errorf("%s: got %q, %v", start, got, err)
		}
	}
}

func numbered(site *testsite.Server, n int) (urls []string) {
	for i := range n {
		urls = append(urls, fmt.Sprintf("%s/%04d", site.URL, i))
	}
	return urls
}

func TestASlowHostHoldsNoOtherBack(t *testing.T) {
	var served atomic.Int64
	done := make(chan struct{})
	slow := serve(t, func(http.ResponseWriter, *http.Request) { <-done })
	fast := serve(t, func(http.ResponseWriter, *http.Request) {
		if served.Add(1) == 200 {
			close(done)
		}
	})
	pages, err := fetchAll(t, Options{}, func(o *web.Options) { o.Concurrency = 2 }, append(numbered(slow, 1500), numbered(fast, 200)...)...)
	if err != nil || len(pages) != 1700 || len(slow.Log()) != 1501 {
		t.Errorf("%v, %d records, %d requests", err, len(pages), len(slow.Log()))
	}
}

func TestSignIn(t *testing.T) {
	toLogin := answer(302, "", "Location", "/login?next=x")
	for name, c := range map[string]struct {
		deny        http.HandlerFunc
		from, to    string // the pages that are turned away
		expires     bool   // and from then on all others
		credentials bool
	}{
		"401s":               {answer(401, ""), "/0020", "/9", true, true},
		"redirects":          {toLogin, "/0020", "/9", true, true},
		"redirects home":     {answer(302, "", "Location", "/"), "/0020", "/9", true, true},
		"on the last page":   {toLogin, "/0059", "/9", true, true},
		"a few are private":  {answer(401, ""), "/0020", "/0023", false, true},
		"many are private":   {toLogin, "/0020", "/9", false, true},
		"many have moved":    {answer(302, "", "Location", "/"), "/0020", "/0050", false, true},
		"and no credentials": {answer(401, ""), "/0020", "/9", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			var expired atomic.Bool
			site := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path >= c.from && r.URL.Path < c.to || expired.Load() || c.credentials && r.Header.Get("Cookie") == "" {
					expired.Store(c.expires)
					c.deny(w, r)
				}
			})
			pages, err := fetchAll(t, Options{}, func(o *web.Options) {
				if c.credentials {
					o.Headers = []string{"Cookie: s=1"}
				}
			}, numbered(site, 60)...)
			if errors.Is(err, web.ErrSignedOut) != c.expires || !c.expires && (err != nil || len(pages) != 60) {
				t.Errorf("%v, %d records", err, len(pages))
			}
			for _, p := range pages {
				if c.expires && !p.OK() {
					t.Errorf("%s was recorded as %d", p.URL, p.Status)
				}
			}
		})
	}
}
