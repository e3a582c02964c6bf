package audit

import (
	"strings"
	"testing"

	"pipecrawl/internal/page/htmldoc"
)

func TestLanguageCodes(t *testing.T) {
	for want, codes := range map[bool]string{
		true:  "en EN-gb de-AT zh-Hant zh-Hans-CN es-419 fil no nb he sr-Latn x-default X-Default",
		false: "en-UK en_US eng english jp en-EU en-XX de-DE-1996 gb-en default x- -",
	} {
		for code := range strings.FieldsSeq(codes) {
			if htmldoc.IsLanguage(code) != want {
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
