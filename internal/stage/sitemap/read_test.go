package sitemap

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

func index(locs ...string) string {
	return "<sitemapindex><sitemap><loc>" + strings.Join(locs, "</loc></sitemap><sitemap><loc>") + "</loc></sitemap></sitemapindex>"
}

const onePage = "<urlset><url><loc>/page</loc></url></urlset>"

// read runs Read on one URL, which must end well, and returns its warnings.
func read(t *testing.T, url string, out io.Writer, options web.Options) (warnings string) {
	t.Helper()
	return readAll(t, []string{url}, out, options, ReadOptions{})
}

func readAll(t *testing.T, urls []string, out io.Writer, polite web.Options, options ReadOptions) (warnings string) {
	t.Helper()
	client, err := web.New(polite)
	check(t, err)
	defer func() { check(t, client.Close()) }()
	scope, err := new(weburl.ScopeOptions).Scope(nil)
	check(t, err)
	warn := func(format string, args ...any) { warnings += fmt.Sprintf(format+"\n", args...) }
	options.Client, options.Scope, options.Warn, options.Hint = client, scope, warn, warn
	check(t, Read(t.Context(), urls, nil, out, options))
	return warnings
}

func TestEndlessIndexesCostOnlyThemselves(t *testing.T) {
	for _, c := range []struct {
		fan, requests int
		warning       string
	}{
		{1, maxNesting, "nest deeper than the limit"},
		{200, maxEmptyNested + maxNesting, "more warnings not shown"},
	} {
		mux := http.NewServeMux()
		mux.Handle("/", testsite.Pages{"/sitemap.xml": index("/endless/", "/nested.xml"), "/nested.xml": index("/good.xml"), "/good.xml": onePage})
		mux.HandleFunc("/endless/", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, index(numbered("%d/", c.fan)...))
		})
		site, out := testsite.Serve(t, mux), &strings.Builder{}
		warnings := read(t, site.URL, out, web.Defaults())
		if !strings.Contains(out.String(), site.URL+"/page") || !strings.Contains(warnings, c.warning) {
			t.Errorf("fan %d: output %q, warnings:\n%s", c.fan, out, warnings)
		}
		if got := len(site.Log()) - 4; got > c.requests {
			t.Errorf("fan %d: %d requests for it", c.fan, got)
		}
	}
}

func TestIndexOfDeadChildrenIsGivenUp(t *testing.T) {
	site := testsite.Serve(t, testsite.Pages{"/sitemap.xml": index(numbered("/%d.xml", maxTreeFiles+1)...)})
	warnings := read(t, site.URL, io.Discard, web.Defaults())
	if len(site.Log()) != 2*maxEmpty+2 || !strings.Contains(warnings, "over the limit of 50000") || !strings.Contains(warnings, "in a row") {
		t.Errorf("%d requests; warnings:\n%s", len(site.Log()), warnings)
	}
}

func TestBodyCutShortIsAskedForAgain(t *testing.T) {
	for _, cuts := range []int32{1, 100} {
		var asked atomic.Int32
		mux := http.NewServeMux()
		mux.HandleFunc("/map.txt", func(w http.ResponseWriter, _ *http.Request) {
			text := "http://example.test/first\nhttp://example.test/second"
			w.Header().Set("Content-Length", fmt.Sprint(len(text)))
			if asked.Add(1) <= cuts {
				text = text[:len(text)-3]
			}
			_, _ = io.WriteString(w, text)
		})
		out := &strings.Builder{}
		warnings := read(t, testsite.Serve(t, mux).URL+"/map.txt", out, web.Defaults())
		whole := cuts == 1
		if strings.Count(out.String(), "/first") != 1 || strings.Contains(out.String(), "/sec") != whole || (warnings == "") != whole {
			t.Errorf("%d cuts: output %q, warnings %q", cuts, out, warnings)
		}
	}
}

func TestBodyThatDripsGivesWhatItHad(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, r *http.Request) {
		for text := strings.TrimSuffix(onePage, "</urlset>"); r.Context().Err() == nil; text = " " {
			_, _ = io.WriteString(w, text)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(20 * time.Millisecond)
		}
	})
	options, out := web.Defaults(), &strings.Builder{}
	options.Timeout = time.Second
	if warnings := read(t, testsite.Serve(t, mux).URL, out, options); !strings.Contains(warnings, "kept the 1 URL") || out.Len() == 0 {
		t.Errorf("output %q, warnings %q", out, warnings)
	}
}

func TestSitemapsThatASiteNamesAreNotTrusted(t *testing.T) {
	site := testsite.Serve(t, testsite.Pages{
		"/robots.txt": "Sitemap: http://inner.test/inner.xml\nSitemap: http://cdn.test/index.xml",
		"/index.xml":  index("http://inner.test/inner2.xml", "/cdn.xml"),
		"/cdn.xml":    "http://example.test/page",
	})
	options, out := web.Defaults(), &strings.Builder{}
	options.Headers = []string{"X-Key: secret"}
	options.Dial = func(ctx context.Context, address string, admit func(netip.Addr) error) (net.Conn, error) {
		claimed := "203.0.113.1" // public; neither address is dialled
		if strings.HasPrefix(address, "inner.test:") {
			claimed = "10.0.0.1"
		}
		if err := admit(netip.MustParseAddr(claimed)); err != nil {
			return nil, err
		}
		return new(net.Dialer).DialContext(ctx, "tcp", site.Listener.Addr().String())
	}
	warnings := read(t, "http://example.test/", out, options)
	if strings.Count(warnings, "private address") != 2 || !strings.HasSuffix(out.String(), `"kind":"sitemap"}`+"\n") {
		t.Errorf("output %q, warnings:\n%s", out, warnings)
	}
	for i, r := range site.Log() {
		if named := i == 0; strings.HasPrefix(r.Target, "/inner") || (r.Header.Get("X-Key") != "") != named {
			t.Errorf("request %d: %s with %v", i, r.Target, r.Header)
		}
	}
}

func TestSitemapThatIsHalfWrittenIsAskedForAgain(t *testing.T) {
	const whole = "<urlset><url><loc>/first</loc></url><url><loc>/second</loc></url></urlset>"
	var asked atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, whole[:min(len(whole), 45*int(asked.Add(1)))])
	})
	out := &strings.Builder{}
	if warnings := read(t, testsite.Serve(t, mux).URL, out, web.Defaults()); strings.Count(out.String(), "\n") != 2 || warnings != "" {
		t.Errorf("output %q, warnings %q", out, warnings)
	}
}
