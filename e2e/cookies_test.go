package e2e_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testsite"
)

func TestStartPageCookiesReachLaterLevels(t *testing.T) {
	t.Parallel()
	cookies := []string{`j={"a":1}`, "user[id]=7", "c=café", "sid=12,ab"}
	pages := testsite.Pages{"/": testsite.Page("home", "/a"), "/a": testsite.Page("a", "/b"), "/b": testsite.Page("b")}
	site := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			w.Header()["Set-Cookie"] = cookies
		case "/a":
			w.Header().Set("Set-Cookie", "lang=de")
		}
		if r.Header.Get("Accept-Language") == "" {
			w.WriteHeader(http.StatusNotAcceptable)
		}
		pages.ServeHTTP(w, r)
	}))
	dir := t.TempDir()
	for _, step := range []struct {
		flag, want string
	}{{"--fresh", strings.Join(cookies, "; ")}, {"--fresh", strings.Join(cookies, "; ")}, {"--no-cookies", ""}} {
		before := site.Requests()
		crawl(t, dir, "--no-report", "--fresh", step.flag, site.URL).exits(0)
		sent := map[string]string{} // with the first request for each page
		for _, r := range site.Log()[before:] {
			if _, asked := sent[r.Target]; !asked {
				sent[r.Target] = r.Header.Get("Cookie")
			}
		}
		if last, reached := sent["/b"]; !reached || last != step.want || sent["/"] != "" {
			t.Errorf("with %s the cookies were %q, want %q for /b", step.flag, sent, step.want)
		}
	}
}

func TestRenderedPageHasItsOwnCookies(t *testing.T) {
	needRender(t)
	t.Parallel()
	site := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			testsite.WritePage(w, "home", "/app")
		case "/app":
			w.Header()["Set-Cookie"] = []string{"csrf=t0ken", "sid=s3cret; HttpOnly"}
			_, _ = io.WriteString(w, `<!DOCTYPE html><div id=root></div><script>
				fetch("/api?" + document.cookie).then((r) => r.text()).then((to) => root.innerHTML = "<a href=" + to + ">next</a>")</script>`)
		case "/api":
			if r.URL.RawQuery == "csrf=t0ken" && r.Header.Get("Cookie") == "csrf=t0ken; sid=s3cret" {
				_, _ = io.WriteString(w, "/next")
			}
		case "/next":
			testsite.WritePage(w, "cookies: "+r.Header.Get("Cookie")+".")
		default:
			http.NotFound(w, r)
		}
	}))
	pages := ""
	for _, file := range glob(t, crawled(t, "--render", "--no-report", site.URL), "levels/*/pages.jsonl") {
		pages += read(t, file)
	}
	if !strings.Contains(pages, `"title":"cookies: ."`) || strings.Contains(pages, "s3cret") {
		t.Errorf("want /next reached without cookies, and none on record:\n%s", pages)
	}
}

func TestNoPathLeadsToAnExcludedURL(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	site := testsite.Serve(t, mux)
	other := testsite.Serve(t, http.RedirectHandler(site.URL+"/admin/outbound", http.StatusFound))
	outbound := strings.Replace(other.URL, "127.0.0.1", "localhost", 1) + "/admin"
	mux.Handle("/", testsite.Pages{"/": testsite.Page("Home", "/a", "/b", outbound)})
	for from, to := range map[string]string{"/a": "/admin/purge", "/b": "/c", "/c": "/admin/hop", "/robots.txt": "/admin/robots", "/sitemap.xml": "/admin/map"} {
		mux.Handle(from, http.RedirectHandler(to, http.StatusFound))
	}
	crawled(t, "--no-report", "--check-external", "--exclude", "/admin", site.URL)
	for target := range site.Counts() {
		if strings.HasPrefix(target, "/admin") {
			t.Errorf("%s was requested", target)
		}
	}
	if other.Counts()["/admin"] == 0 {
		t.Error("the other site's /admin was not checked")
	}
}
