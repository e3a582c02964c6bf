package render

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testsite"
)

// A pageCase is a body, and the record that rendering must make of it.
type pageCase struct {
	name, body string
	links      string // all of them, sorted, parted by spaces
	location   string
	blocked    int
	detail     string // a part of it
}

const tall = `<div style="height: 5000px"></div>`

var pageCases = []pageCase{
	{name: "timers in a chain", body: script(`setTimeout(() => setTimeout(() => link("/late"), 700), 900)`), links: "/late"},
	{name: "long timer", body: script(`link("/now"); setTimeout(() => link("/never"), 60000)`), links: "/now"},
	{name: "cleared timer", body: script(`clearTimeout(setTimeout(() => link("/never"), 500)); link("/now")`), links: "/now"},
	{name: "clock", body: script(`setInterval(() => document.title = Date.now(), 100); link("/now")`), links: "/now"},
	{name: "animation", body: script(`let n = 0; (function draw() { if (++n == 15) link("/drawn"); requestAnimationFrame(draw) })()`), links: "/drawn"},
	{name: "polling", body: script(`setInterval(() => get("/echo?t=" + Date.now()), 200); link("/now")`), links: "/now"},
	{name: "slow requests in a chain", body: script(`get("/slow").then(() => get("/slow")).then(link)`), links: "/from-slow"},
	{name: "unread response", body: script(`fetch("/echo", {cache: "no-store"}).then(() => link("/got"))`), links: "/got"},
	{name: "post", body: script(`get("/echo", {method: "POST", body: "/posted"}).then(link)`), links: "/posted"},
	{name: "other origin, with a preflight", links: "/across", body: script(`
		get("http://localhost:" + location.port + "/echo", {method: "POST", body: "/across", headers: {"X-Key": "1"}}).then(link)`)},
	{name: "delete", body: script(`get("/never", {method: "DELETE"}).catch(() => link("/refused"))`), links: "/refused", blocked: 1, detail: "/never"},
	{name: "module behind a redirect", body: script(`import("/latest.js")`), links: "/from-module"},
	{name: "worker", body: script(`new Worker("/worker.js").onmessage = (e) => link(e.data)`), links: "/from-slow"},
	{name: "forbidden API", body: script(`get("/private/api").catch(() => link("/without"))`), links: "/without", blocked: 1, detail: "/private/api"},
	{name: "redirect to a forbidden API", body: script(`get("/to-private").catch(() => link("/without"))`), links: "/without", blocked: 1, detail: "/private/api"},
	{name: "streams", body: script(`new WebSocket("ws://" + location.host + "/never"); new EventSource("/never").onerror = (e) => e.target.close()`), blocked: 2, detail: "streams"},
	{name: "cookie set by a script", body: script(`document.cookie = "own=/baked"; get("/cookie?own").then(link)`), links: "/baked"},
	{name: "cookie set by the server", body: script(`get("/sign-in").then(() => get("/cookie?session")).then(link)`), links: "/signed-in"},

	{name: "shadow roots", body: `<div id=host></div>` + script(`
		const outer = host.attachShadow({mode: "open"});
		outer.innerHTML = "<a href=/outer>a</a><p></p>";
		setTimeout(() => outer.querySelector("p").attachShadow({mode: "open"}).innerHTML = "<a href=/inner>b</a>", 100)`),
		links: "/inner /outer"},
	{name: "observer in the middle", body: tall + `<p id=mark>.</p>` + tall + script(`
		new IntersectionObserver(([e]) => e.isIntersecting && get("/slow").then(link)).observe(mark)`), links: "/from-slow"},
	{name: "scrolling pane that drops its rows", body: `<a id=row href=/row0>r</a><div id=pane style="height: 1000px; overflow: auto">` + tall + `</div>` + script(`
		pane.onscroll = () => row.href = "/row" + Math.floor(pane.scrollTop / 2000)`), links: "/row0 /row1 /row2"},
	{name: "endless feed", body: tall + script(`link("/feed"); onscroll = () => document.body.insertAdjacentHTML("beforeend", "<p style='height: 1024px'>")`),
		links: "/feed", detail: "still growing"},

	{name: "navigation", body: script(`location.replace("/never")`) + `<a href=/own>own</a>`, links: "/own", location: "/never"},
	{name: "late navigation", body: script(`get("/slow").then(() => location.href = "/never#x")`), location: "/never"},
	{name: "router's redirect", body: script(`history.replaceState(null, "", "/shop/"); link("cart")`), links: "/shop/cart", location: "/shop/"},
	{name: "router's query", body: script(`history.replaceState(null, "", "?tab=1"); link("/now")`), links: "/now"},
	{name: "reload", body: script(`link("/now"); location.reload()`), links: "/now"},
	{name: "refresh", body: `<meta http-equiv=refresh content="0; url=/never">`, links: "/never"},
	{name: "form", body: `<form id=f method=post action=/never></form>` + script(`f.submit(); link("/now")`), links: "/now"},
	{name: "dialogs and windows", body: script(`alert(1); confirm(2); prompt(3); print(); open("/never"); history.back(); close();
		onbeforeunload = () => "stay"; link("/after")`), links: "/after"},
	{name: "download", body: script(`const a = link("/never"); a.download = "x"; a.click()`), links: "/never"},
	{name: "what is not loaded", links: "/never", body: `<link rel=prefetch href=/never><link rel=icon href=/never>
		<style>@font-face { font-family: f; src: url(/never) } body { font-family: f; background: url(/never) }</style>text
		<img src=/never><video src=/never autoplay></video><iframe src=/never></iframe><object data=/never></object>
		<script type=speculationrules>{"prefetch": [{"urls": ["/never"]}], "prerender": [{"urls": ["/never"]}]}</script>` +
		script(`navigator.sendBeacon("/never"); navigator.serviceWorker.register("/never"); new Image().src = "/never"`)},
	{name: "half a character", body: script(`link("/now").textContent = "\ud83d"`), links: "/now"},
}

// script wraps code, which may call link(href) and get(url).
func script(code string) string {
	return `<body><script>
		function link(href) { const a = document.createElement("a"); a.setAttribute("href", href); return document.body.appendChild(a) }
		function get(...args) { return fetch(...args).then((r) => r.text()) }
		` + code + "</script>"
}

// backend answers what the cases ask for.
func backend() *http.ServeMux {
	site := http.NewServeMux()
	text := func(path, media, body string) {
		site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", media)
			fmt.Fprint(w, body)
		})
	}
	text("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private/\n")
	text("/v2/index.js", "text/javascript", `import "./part.js"`)
	text("/v2/part.js", "text/javascript", `link("/from-module")`)
	text("/worker.js", "text/javascript", `fetch("/slow").then((r) => r.text()).then((text) => postMessage(text))`)
	text("/latin.js", "text/javascript", "link('/caf\xe9')")
	site.Handle("/latest.js", http.RedirectHandler("/v2/index.js", http.StatusFound))
	site.Handle("/to-private", http.RedirectHandler("/private/api", http.StatusFound))
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		_, _ = io.Copy(w, r.Body)
	})
	site.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	site.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(400 * time.Millisecond)
		fmt.Fprint(w, "/from-slow")
	})
	site.HandleFunc("/sign-in", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "/signed-in"})
	})
	site.HandleFunc("/cookie", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie(r.URL.RawQuery); err == nil {
			fmt.Fprint(w, cookie.Value)
		}
	})
	return site
}

func TestPages(t *testing.T) {
	site := testsite.Serve(t, backend())
	var pages []record.Record
	for i, c := range pageCases {
		pages = append(pages, fetched(fmt.Sprintf("%s/page%d", site.URL, i), c.body))
	}
	renderAll(t, newTestPool(t, patient), pages)

	for i, c := range pageCases {
		page := &pages[i]
		if !page.Rendered || page.Error != "" || page.Blocked != c.blocked || !strings.Contains(page.Detail, c.detail) || c.detail == "" && page.Detail != "" {
			t.Errorf("%s: rendered %v, error %q, blocked %d, detail %q", c.name, page.Rendered, page.Error, page.Blocked, page.Detail)
		}
		if got := strings.TrimPrefix(page.Location, site.URL); got != c.location {
			t.Errorf("%s: location %q, want %q", c.name, got, c.location)
		}
		if got := linksOf(page); got != c.links {
			t.Errorf("%s: links %q, want %q", c.name, got, c.links)
		}
	}
	for _, r := range site.Log() {
		if slices.Contains([]string{"/never", "/favicon.ico", "/private/api"}, r.Target) || strings.HasPrefix(r.Target, "/page") {
			t.Errorf("the server was asked for %s with %v", r.Target, r.Header)
		}
	}
}
