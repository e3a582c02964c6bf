package e2e_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

// application is a page whose script shows the entry of views that a key names.
func application(key, views string) string {
	return `<!DOCTYPE html><html lang=en><title>App</title><main id=app></main><script>
		const views = {` + views + `};
		const [title, rest] = views[` + key + `] ?? ["Page not found", ""];
		document.title = title, app.innerHTML = "<h1>" + title + "</h1>" + rest</script>`
}

func TestRoutesArePagesWhenRendering(t *testing.T) {
	t.Parallel()
	needRender(t)
	server := testsite.Serve(t, testsite.Pages{
		"/": testsite.Page("Home", "/app/#!/faq"),
		"/app/": application(`location.hash || "#!/"`, `"#!/": ["Start", "<a href=#!/guide>Guide</a> <a href=#!/nope>Nope</a> <a href=#!/slide/2>Slide</a>"],
			get "#!/slide/2"() { return this["#!/"] }, "#!/faq": ["Questions", "<p id=why>None yet <a href=#why>Why</a>"], "#!/guide": ["Guide", "<p>Read on <a href=#!/faq>here</a>"]`),
	})
	dir := crawled(t, "--render", "--audit", "--text", server.URL)
	wantPaths(t, dir, server, []string{"/", "/app/", "/app/#!/faq", "/app/#!/guide", "/app/#!/nope", "/app/#!/slide/2"})
	reportAudit(t, "--check", "broken-link,broken-fragment,hash-route", dir).exits(4).finds(server.URL,
		"broken-link /app/ /app/#!/nope", "broken-link /app/#!/slide/2 /app/#!/nope", "hash-route /app/#!/faq", "hash-route /app/#!/guide")
	if sitemap := read(t, dir, "sitemap.xml"); strings.Count(sitemap, "<loc>") != 2 || !strings.Contains(read(t, dir, "left-out.csv"), "/app/#!/faq,route") {
		t.Errorf("the sitemap has routes, or they are not named as left out:\n%s", sitemap)
	}
	if content := read(t, dir, "content.jsonl"); !strings.Contains(content, "None yet") {
		t.Errorf("the content lacks a route's text:\n%s", content)
	}

	reportAudit(t, "--check", "hash-route", crawled(t, server.URL)).exits(0).finds(server.URL, "hash-route /app/#!/faq")

	list := filepath.Join(t.TempDir(), "list.txt")
	must(t, os.WriteFile(list, []byte(server.URL+"/app/#!/faq\n"), 0o666))
	if table := read(t, crawled(t, "--render", "--list", list), "list.csv"); !strings.Contains(table, "Questions") {
		t.Errorf("with rendering:\n%s", table)
	}
	dir = t.TempDir()
	crawl(t, dir, "--list", list).exits(0).says("unchecked", "--render")
	if table := read(t, dir, "list.csv"); !strings.Contains(table, "unchecked") {
		t.Errorf("without rendering:\n%s", table)
	}
}

func TestClickLoadsMoreAndChangesNothing(t *testing.T) {
	t.Parallel()
	needRender(t)
	const blog = `<!DOCTYPE html><html lang=en><title>Blog</title><main><h1>Blog</h1><div id=posts><a href=/p1>1</a> <a href=/p2>2</a> <a href=/p3>3</a></div>
		<button class=b onclick="fetch('/forbidden', {method: 'POST'})">Delete all posts</button>
		<form action=/forbidden><button class=b>Go</button><button class=b type=button onclick="form.submit()">Next</button></form>
		<button class=b onclick="more(this)"><span>Load more</span></button>
		<button class=b onclick="location.href = '/p8'">Archive of 2020</button><button class=b onclick="location.href = '/p9'">Older years</button>
		<button class=b onclick="history.pushState(0, '', '/p7'); document.body.innerHTML = 'Another page'">Gallery</button></main>
		<script>let n = 3; async function more(button) { await fetch("/api"); posts.innerHTML = "<a href=/p" + ++n + ">next</a>"; if (n == 6) button.remove() }</script>`
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.URL.Path) == len("/p1") {
			testsite.WritePage(w, "Post "+r.URL.Path)
			return
		}
		testsite.Pages{"/": blog, "/api": "{}"}.ServeHTTP(w, r)
	}))
	dir := t.TempDir()
	crawl(t, dir, "--render", server.URL).exits(0).says("load more", "--click")
	wantPaths(t, dir, server, []string{"/", "/p1", "/p2", "/p3"})

	dir = crawled(t, "--click", ".b", server.URL)
	wantPaths(t, dir, server, []string{"/", "/p1", "/p2", "/p3", "/p4", "/p5", "/p6", "/p7", "/p9"})
	if home := records(t, dir, "levels/00000/pages.jsonl")[0]; home.H1 != "Blog" || home.Location != "" {
		t.Errorf("the clicks made the page %q, leading to %q", home.H1, home.Location)
	}
	if slices.ContainsFunc(server.Log(), func(r testsite.Request) bool { return strings.HasPrefix(r.Target, "/forbidden") }) {
		t.Errorf("an action was clicked, or a form submitted: %v", server.Counts())
	}
	crawl(t, t.TempDir(), "--click", "a[", server.URL).exits(1).says("--click", "not a CSS selector")
}

func TestRawShowsWhatARobotWithoutScriptsMisses(t *testing.T) {
	t.Parallel()
	needRender(t)
	server := testsite.Serve(t, testsite.Pages{
		"/": `<!DOCTYPE html><title>Loading</title><meta name=robots content=noindex><div id=app></div><script>
			document.querySelector("meta").remove(); document.title = "Home"; app.innerHTML = "<p>Welcome to <a href=/plain>all</a>"</script>`,
		"/plain": testsite.Page("Plain", "/"),
	})
	dir := crawled(t, "--render-all", server.URL)
	reportAudit(t, "--check", "script-changes-indexing,script-only-links", dir).exits(4).says("scripts remove noindex").
		finds(server.URL, "script-changes-indexing /", "script-only-links / /plain")
	for _, page := range records(t, dir, "levels/*/pages.jsonl") {
		want := map[string]string{"Home": `{"links":0,"noindex":true,"title":"Loading","words":0}`}[page.Title]
		if string(page.Raw) != want {
			t.Errorf("%s has raw %s, want %s", page.URL, page.Raw, want)
		}
	}
}

func TestWhatAnswers200MayBeDead(t *testing.T) {
	t.Parallel()
	const resized = "/_next/image?url=%2Fgone.png&q=75&w="
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		page := map[string]string{
			"/": soundPage("home", `<a href=/typo>Typo</a> <a href=/streamed>Sold out</a> <a href=/manual>Manual</a> <img alt=a src=/missing.png> <img alt=b src=/mislabelled.php>
				<script src=/mislabelled.js></script> <img alt=c src="`+resized+`640" srcset="`+resized+`750 1x, `+resized+`1080 2x">`),
			"/streamed":        soundPage("shop", `<meta name=robots content=noindex><script>$RX("B:0","NEXT_HTTP_ERROR_FALLBACK;404")</script>`),
			"/manual":          soundPage("manual", `<code>$RX("B:0","NEXT_NOT_FOUND")</code>`),
			"/mislabelled.php": "GIF89a", "/mislabelled.js": "let a = 1",
		}[r.URL.Path]
		if r.URL.Path == "/_next/image" {
			w.WriteHeader(http.StatusBadRequest)
		} else if page == "" {
			page = "<!DOCTYPE html><title>Sorry</title><h1>Page not found</h1>"
		}
		_, _ = w.Write([]byte(page))
	}))
	dir := crawled(t, "--audit", server.URL)
	reportAudit(t, "--check", "broken-link,broken-asset,noindex", dir).exits(4).finds(server.URL,
		"broken-link / /typo", "broken-link / /streamed", "broken-asset / /missing.png", "broken-asset / "+resized+"1080")
	errors := map[string]string{}
	for line := range strings.Lines(report(t, "broken", dir).exits(4).stdout.String()) {
		var link struct{ URL, Error string }
		must(t, json.Unmarshal([]byte(line), &link))
		errors[strings.TrimPrefix(link.URL, server.URL)] = link.Error
	}
	if errors["/typo"] != "soft-404" || errors["/streamed"] != "soft-404" || errors["/missing.png"] != "wrong-type" {
		t.Errorf("report broken gives %v", errors)
	}
}

func TestFolderOfAnApplication(t *testing.T) {
	t.Parallel()
	needRender(t)
	site, webroot, dir := t.TempDir(), t.TempDir(), t.TempDir()
	putFiles(t, site, map[string]string{
		"index.html": application("location.pathname", `"/": ["Home", "<a href=/about>About</a> <a href=/nope>Nope</a>"], "/about": ["About", "<p>Us"]`),
	})
	crawl(t, dir, "--root", site, "--publish", webroot, garden).exits(1).says("not published", "--render")
	reportAudit(t, dir).exits(1).says("needs scripts that were not run")
	if exists(webroot, "sitemap.xml") {
		t.Error("the sitemap of an empty shell is published")
	}

	crawl(t, dir, "--render", "--fallback", filepath.Join(site, "index.html")).exits(0)
	reportAudit(t, "--check", "broken-link", dir).exits(4).finds(garden, "broken-link / /nope")
	if sitemap := read(t, webroot, "sitemap.xml"); strings.Count(sitemap, "<loc>") != 2 {
		t.Errorf("the published sitemap: %s", sitemap)
	}
}

func TestAPageThatBecomesASoft404IsRemoved(t *testing.T) {
	t.Parallel()
	var withdrawn atomic.Bool
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := "<title>Sorry</title><h1>Page not found</h1>"
		if r.URL.Path == "/" || r.URL.Path == "/ash" && !withdrawn.Load() {
			page = topic(r.URL.Path, "/ash")
		}
		version{r.RequestURI: page}.ServeHTTP(w, r)
	}))
	dir := crawled(t, "--no-report", server.URL)
	withdrawn.Store(true)
	crawl(t, dir, "--again").exits(0)
	report(t, "diff", "--fail-on", "removed", dir).exits(4).says(`/ash","change":"removed","status":200,"error":"soft-404"`)
}
