package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"pipecrawl/internal/testsite"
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
