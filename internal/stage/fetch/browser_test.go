package fetch

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"pipecrawl/internal/client/web"
)

func TestContentTypes(t *testing.T) {
	for header, want := range map[string]string{
		"text/html charset=utf-8":                     "text/html utf-8",
		"text/html;;charset=utf-8":                    "text/html utf-8",
		`Text/HTML ; x="y"; Charset = "KOI8-R"`:       "text/html KOI8-R",
		"text/html; charset=gbk\ntext/html":           "text/html gbk",
		"text/plain; charset=gbk, text/html":          "text/html ",
		"text/html\n*/*\nnonsense":                    "text/html ",
		"text/html, charset=utf-8":                    "text/html utf-8",
		"text/html;charset=gbk\ntext/html;charset=l1": "text/html l1",
		"application/unknown":                         " ",
	} {
		if media, label := contentType(strings.Split(header, "\n")); media+" "+label != want {
			t.Errorf("%q: got %s %s, want %s", header, media, label, want)
		}
	}
}

func TestWhatAnAnswerIs(t *testing.T) {
	const xhtml = `<html xmlns="http://www.w3.org/1999/xhtml"/>`
	for want, site := range map[string]http.HandlerFunc{
		`"type":"application/xhtml+xml"`:                        answer(200, `<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE html>`+xhtml, "Content-Type", "application/xml"),
		`"type":"text/xml"`:                                     answer(200, "<feed>"+xhtml+"</feed>", "Content-Type", "text/xml"),
		`"location":"mailto:a@b.test"}`:                         answer(302, "", "Location", "mailto:a@b.test"),
		`"error":"challenge","detail":"a firewall (AWS WAF)`:    answer(202, "<html>", "X-Amzn-Waf-Action", "challenge"),
		`"error":"challenge","detail":"a firewall (Cloudflare)`: answer(403, "<html>", "Cf-Mitigated", "challenge"),
		`"error":"challenge","detail":"a firewall (Anubis)`:     answer(200, `<html><script id="anubis_challenge" type="application/json">`),
	} {
		server := serve(t, site)
		pages, err := fetchAll(t, Options{}, nil, server.URL)
		if line := string(pages[0].Append(nil)); err != nil || !strings.Contains(line, want) || pages[0].Error != "" && len(pages[0].Body) > 0 || server.Counts()["/"] != 1 {
			t.Errorf("want %s after one request, got %v, %s", want, err, line)
		}
	}
}

func TestADetourWhoseFirstHopLooksPlain(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/session" {
			answer(302, "", "Location", "/a", "Set-Cookie", "s=1")(w, r)
		} else if len(r.Cookies()) == 0 {
			answer(302, "", "Location", "/session")(w, r)
		}
	})
	if pages, err := fetchAll(t, Options{}, nil, site.URL+"/a"); err != nil || len(pages) != 1 || !pages[0].OK() {
		t.Errorf("%v, %+v", err, pages)
	}
}

func TestOnlyTheCookiesOfADetourLast(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, unchecked := r.Cookie("checked")
		_, english := r.Cookie("lang")
		switch {
		case r.URL.Path == "/check":
			answer(302, "", "Location", r.FormValue("to"), "Set-Cookie", "checked=1")(w, r)
		case r.URL.Path == "/login":
		case r.URL.Path == "/german":
			answer(302, "", "Location", "/login", "Set-Cookie", "lang=de")(w, r)
		case strings.HasPrefix(r.URL.Path, "/private"):
			answer(302, "", "Location", "/login?next="+r.URL.Path)(w, r)
		case english == nil:
			answer(302, "", "Location", "/de"+r.URL.Path)(w, r)
		case unchecked != nil:
			answer(302, "", "Location", "/check?to="+url.QueryEscape(r.URL.Path))(w, r)
		}
	})
	state := t.TempDir()
	for _, step := range []struct {
		path   string
		status int
	}{{"/german", 302}, {"/a", 200}, {"/b", 200}, {"/private", 302}} {
		pages, err := fetchAll(t, Options{}, func(o *web.Options) { o.State = state }, `{"url":"`+site.URL+step.path+`","from":"`+site.URL+`/"}`)
		if err != nil || len(pages) != 1 || pages[0].Status != step.status {
			t.Errorf("%s: %v, %+v", step.path, err, pages)
		}
	}
	if counts := site.Counts(); counts["/check?to=%2Fa"] != 1 || counts["/b"] != 1 {
		t.Errorf("want one detour, got %v", counts)
	}
}
