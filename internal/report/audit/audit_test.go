package audit

import (
	"strings"
	"testing"
)

func TestLanguageCodes(t *testing.T) {
	for want, codes := range map[bool]string{
		true:  "en EN-gb de-AT zh-Hant zh-Hans-CN es-419 fil no nb he sr-Latn x-default X-Default",
		false: "en-UK en_US eng english jp en-EU en-XX de-DE-1996 gb-en default x- -",
	} {
		for code := range strings.FieldsSeq(codes) {
			if isLanguage(code) != want {
				t.Errorf("isLanguage(%q) is %v", code, !want)
			}
		}
	}
}

func TestFragmentsAsABrowserResolvesThem(t *testing.T) {
	ids := map[string]bool{"intro": true, "café": true, "a b": true, "50%": true, "x%20y": true, "<init>()": true, "a+b": true}
	for want, fragments := range map[bool][]string{
		true: {"", "top", "TOP", "intro", "intro ", "in\ntro", "café", "caf%C3%A9", "caf%c3%a9", "a b", "a%20b", "50%", "50%25", "x%20y", "x y", "x%2520y",
			"%3Cinit%3E()", "a+b", ":~:text=any", "intro:~:text=any", "/route", "!route"},
		false: {"Intro", " intro", "cafe", "caf%E9", "a%2Bc", "top2", "gone:~:text=any", "#intro"},
	} {
		for _, fragment := range fragments {
			if _, found := findAnchor(fragment, ids); found != want {
				t.Errorf("#%s: found is %v", fragment, found)
			}
		}
	}
}

func TestDisplayWidth(t *testing.T) {
	for text, want := range map[string]int64{"Garden": 6, "庭の手入れ": 10, "ｶﾞｰﾃﾞﾝ": 6, "cafe\u0301": 4, "Сад": 3, "정원": 4} {
		if got := displayWidth(text); got != want {
			t.Errorf("%q is %d wide, want %d", text, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	const page = "<html><base href=/docs/>\r\n" + `<!-- <a href="gone"> -->
<script>"<a href='gone'>"</script><a href="gone-too">
</a><a class="wide"
   href="gone">Gone</a>
<a href="list?a=1&amp;utm_source=x#row 2">List</a>
<img alt="" srcset="small.png 1x,large.png 2x">
<noscript><img src="/pixel.gif"></noscript>
<style>p {
  background: url( "paper.png" ) }</style>
<meta http-equiv=refresh content="5; URL=next">`
	l := newLines("https://a.test/x", func() ([]byte, error) { return []byte(page), nil })
	for _, test := range []struct {
		at, target string
		line       int
	}{
		{"link ", "/docs/next", 11}, {"link ", "/docs/gone", 5}, {"empty ", "/docs/gone-too", 3}, {"link ", "/docs/list?a=1", 6},
		{"link ", "/docs/list?a=1#row%202", 6}, {"link ", "/docs/large.png", 7}, {"link ", "/pixel.gif", 8}, {"link ", "/docs/paper.png", 10},
		{"link ", "/elsewhere", 0}, {"head", "", 1},
	} {
		if got := l.find(test.at, "https://a.test"+test.target); got != test.line {
			t.Errorf("%s%s is on line %d, want %d", test.at, test.target, got, test.line)
		}
	}
}
