package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// releasedSite is http://fixture.test/ as the crawls in testdata/released saw it in
// their first or second round. Neither it nor they may ever change.
func releasedSite(round int) http.Handler {
	page := func(title, head, main string) string {
		return "<!DOCTYPE html><html lang=en><title>" + title + "</title>" + head +
			`<nav><a href="/">Home</a></nav><main><h1>` + title + "</h1>" + main + "</main>"
	}
	prose := func(topic string) string {
		return "<p>" + strings.Repeat("This page tells of "+topic+" at some length. ", 8) + `</p><img src="/` + topic + `.png" alt="">`
	}
	home := ""
	for _, path := range strings.Fields("/news /about /about?print=1 /copy /hidden /old /loop /gone /mail /report.pdf /deep/ http://elsewhere.test/") {
		home += fmt.Sprintf(`<a href="%s">%[1]s</a> `, path)
	}
	pages := map[string]string{
		"/":              page("Home", "", home),
		"/news":          page("News", "", prose([]string{"frost", "thaw"}[round-1])),
		"/about":         page("About", "", prose("us")),
		"/about?print=1": page("About", "", prose("us")),
		"/copy":          page("Copy", `<link rel=canonical href="/old">`, prose("copies")),
		"/hidden":        page("Hidden", "<meta name=robots content=noindex>", prose("hiding")),
		"/new":           page("New", "", prose("moving")),
		"/deep/":         page("Deep", "", `<a href="/deep/end">On</a>`),
		"/deep/end":      page("End", "", prose("ends")),
	}
	redirects := map[string]string{"/old": "/new", "/loop": "/loop", "/mail": "mailto:owner@fixture.test"}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Last-Modified", fmt.Sprintf("Mon, 0%d Jun 2020 00:00:00 GMT", round)) // a rebuild renews them all
		switch target := r.URL.RequestURI(); {
		case redirects[target] != "":
			w.Header().Set("Location", redirects[target])
			w.WriteHeader(http.StatusMovedPermanently)
		case pages[target] != "":
			http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1", Path: "/"})
			_, _ = io.WriteString(w, pages[target])
		case target == "/report.pdf":
			_, _ = io.WriteString(w, "%PDF-1.4 a report")
		default:
			http.NotFound(w, r)
		}
	})
}
