package render

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

// TestOneTab takes one browser through troubles in turn. Each page is the next
// after a trouble, so each shows that the one before cost nothing else.
func TestOneTab(t *testing.T) {
	handler := backend()
	site := testsite.Serve(t, handler)
	p := newTestPool(t, patient)
	show := func(t *testing.T, timeout time.Duration, body string) *record.Record {
		t.Helper()
		p.opts.Timeout = timeout
		page := fetched(site.URL+"/", body)
		if err := p.render(t.Context(), &page); err != nil {
			t.Fatal(err)
		}
		return &page
	}

	t.Run("a page finds nothing that the last one stored", func(t *testing.T) {
		const code = `link("/" + localStorage.length + sessionStorage.length + document.cookie);
			localStorage.a = sessionStorage.a = 1; document.cookie = "a=1"; onpagehide = () => { for (;;); }`
		for range 2 {
			wantLinks(t, show(t, patient, script(code)), "/00")
		}
	})
	t.Run("a request that hangs", func(t *testing.T) {
		page := show(t, brief, script(`link("/now"); get("/hang")`))
		if wantLinks(t, page, "/now"); page.Blocked != 1 || !strings.Contains(page.Detail, "/hang") {
			t.Errorf("blocked %d, detail %q", page.Blocked, page.Detail)
		}
	})
	t.Run("wait-for", func(t *testing.T) {
		defer func() { p.opts.WaitFor = "" }()
		p.opts.WaitFor = "a[href='/late']"
		wantLinks(t, show(t, patient, script(`get("/hang"); setTimeout(() => link("/late"), 1500)`)), "/late")
		if page := show(t, brief, script(`link("/now")`)); page.Error != record.ErrorRender || linksOf(page) != "/now" {
			t.Errorf("without a match: error %q, links %q", page.Error, linksOf(page))
		}
	})
	for _, c := range []struct {
		name, body, detail string
		timeout            time.Duration
	}{
		{"a script that never comes", `<script src=/hang></script>`, "had not loaded", brief},
		{"a loop", script(`for (;;) alert()`), "still running", brief},
		{"a crash", script(`for (const all = []; ; ) all.push(new Array(3e7).fill(0.5))`), "crashed", patient},
	} {
		t.Run(c.name, func(t *testing.T) {
			page := show(t, c.timeout, c.body)
			if page.Error != record.ErrorRender || !strings.Contains(page.Detail, c.detail) || page.Rendered || !bytes.HasSuffix(page.Body, []byte(c.body)) {
				t.Errorf("got %s", page.Append(nil))
			}
		})
	}
	t.Run("a script has the page's charset", func(t *testing.T) {
		page := fetched(site.URL+"/", script(`link("/é")`)+`<meta charset=windows-1252><script src=/latin.js></script>`)
		page.Charset = "windows-1252"
		if err := p.render(t.Context(), &page); err != nil {
			t.Fatal(err)
		}
		wantLinks(t, &page, "/%C3%A9 /caf%C3%A9")
	})
	t.Run("no way round the client", func(t *testing.T) {
		stun, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = stun.Close() }()
		wantLinks(t, show(t, patient, script(`
			new SharedWorker(URL.createObjectURL(new Blob(["fetch('" + origin + "/private/shared')"], {type: "text/javascript"})));
			const peer = new RTCPeerConnection({iceServers: [{urls: "stun:`+stun.LocalAddr().String()+`"}]});
			peer.createDataChannel("");
			peer.setLocalDescription().then(() => setTimeout(() => link("/tried"), 900))`)), "/tried")
		_ = stun.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
		if _, _, err := stun.ReadFrom(make([]byte, 1)); err == nil || site.Counts()["/private/shared"] > 0 {
			t.Errorf("a packet came: %v; requests: %v", err == nil, site.Counts())
		}
	})
	t.Run("the browser dies under a page", func(t *testing.T) {
		first := p.browser
		pids, err := os.ReadFile(filepath.Join(first.scratch, "pids"))
		if err != nil {
			t.Fatal(err)
		}
		chromium, _ := strconv.Atoi(strings.Fields(string(pids))[1])
		kill := sync.OnceFunc(func() { _ = syscall.Kill(chromium, syscall.SIGKILL) })
		handler.HandleFunc("/kill", func(http.ResponseWriter, *http.Request) { kill() })
		wantLinks(t, show(t, patient, script(`get("/kill").then(() => link("/late"))`)), "/late")
		if p.browser == first {
			t.Error("the browser is the same")
		}
	})
}

func TestPaceAndCookies(t *testing.T) {
	const delay = time.Second
	handler := http.NewServeMux()
	handler.Handle("/", backend())
	handler.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "csrf", Value: "/token"})
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "/secret", HttpOnly: true})
	})
	handler.HandleFunc("/pause", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	site, other := testsite.Serve(t, handler), testsite.Serve(t, handler)
	p := newTestPool(t, brief, func(o *web.Options) { o.Delay, o.MaxWait = delay, time.Minute })
	if _, err := p.client.Read(t.Context(), web.Request{URL: site.URL + "/token"}, func(*web.Response) error { return nil }); err != nil {
		t.Fatal(err)
	}

	// Six requests at this pace take longer than the page may.
	page := fetched(site.URL+"/", script(`
		link("/" + document.cookie);
		fetch("`+other.URL+`/echo", {credentials: "include", mode: "no-cors"});
		Promise.all([1, 2, 3, 4, 5].map((n) => get("/echo?" + n))).then(() => get("/cookie?session")).then(link)`))
	if err := p.render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	wantLinks(t, &page, "/csrf=/token /secret")
	if log := other.Log(); len(log) != 2 || log[1].Header.Get("Cookie") != "" {
		t.Errorf("another port of the host got %v; want robots.txt and one request, without cookies", log)
	}

	// The second page finds the other site pausing.
	for range 2 {
		page = fetched(site.URL+"/", script(`get("`+other.URL+`/pause", {method: "POST"}).catch(() => {}); link("/now")`))
		if err := p.render(t.Context(), &page); err != nil {
			t.Fatal(err)
		}
		if wantLinks(t, &page, "/now"); page.Blocked != 1 || other.Counts()["/pause"] != 1 {
			t.Errorf("beside another site's pause: blocked %d, requests %v", page.Blocked, other.Counts())
		}
	}

	page = fetched(site.URL+"/", script(`get("/pause")`))
	if err := p.render(t.Context(), &page); !errors.Is(err, web.ErrPending) {
		t.Errorf("under a long pause: %v, want it pending", err)
	}
}

func wantLinks(t *testing.T, page *record.Record, want string) {
	t.Helper()
	if got := linksOf(page); got != want || !page.Rendered || page.Error != "" {
		t.Errorf("links %q, want %q; rendered %v, error %q, detail %q", got, want, page.Rendered, page.Error, page.Detail)
	}
}

func TestAnotherSiteThatHangsIsWaitedForOnce(t *testing.T) {
	site, other := testsite.Serve(t, backend()), testsite.Serve(t, backend())
	p := newTestPool(t, 20*time.Second)
	for i := range 3 {
		page := fetched(site.URL+"/", script(`link("/now")`)+fmt.Sprintf(`<script src="%s/hang?%d"></script>`, other.URL, i))
		if err := p.render(t.Context(), &page); err != nil {
			t.Fatal(err)
		}
		if wantLinks(t, &page, "/now"); page.Blocked != 1 || !strings.Contains(page.Detail, "another site") {
			t.Errorf("blocked %d, detail %q", page.Blocked, page.Detail)
		}
	}
	if other.Requests() > 2 {
		t.Errorf("the other site got %v", other.Counts())
	}
}
