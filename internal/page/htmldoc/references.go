package htmldoc

import (
	"strings"

	"golang.org/x/net/html"
)

// decodeReference decodes what may be a reference at the start of s, and returns its length.
func decodeReference(s string) (string, int) {
	n := len("&")
	for n < len(s) && (isAlphanumeric(s[n]) || s[n] == '#') {
		n++
	}
	if n < len(s) && s[n] == ';' {
		n++
	}
	switch s[:n] {
	case "&nbsp;":
		return "\u00a0", n
	case "&lt;":
		return "<", n
	case "&gt;":
		return ">", n
	case "&amp;":
		return "&", n
	case "&quot;":
		return `"`, n
	}
	return html.UnescapeString(s[:n]), n
}

func isAlphanumeric(c byte) bool { return isLetter(c) || c-'0' < 10 }

// decodeValue knows the usual ampersands of a URL. References have rules of
// their own in attributes, so any other goes to the tokenizer.
func decodeValue(value string) string {
	if strings.IndexByte(value, '\r') >= 0 {
		return tokenizeValue(value)
	}
	rest := value
	for i := strings.IndexByte(rest, '&'); i >= 0; i = strings.IndexByte(rest, '&') {
		if !isUsual(rest[i:]) {
			return tokenizeValue(value)
		}
		rest = rest[i+1:]
	}
	if len(rest) == len(value) {
		return value
	}
	return usualReferences.Replace(value)
}

var usualReferences = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")

// isUsual reports whether s starts with one of those, with "&name=" or what is no reference even in text.
func isUsual(s string) bool {
	n := len("&")
	for n < len(s) && isAlphanumeric(s[n]) {
		n++
	}
	if strings.HasPrefix(s, "&amp;") || strings.HasPrefix(s, "&lt;") || strings.HasPrefix(s, "&gt;") || strings.HasPrefix(s[n:], "=") {
		return true
	}
	text, n := decodeReference(s)
	return text == s[:n]
}

func tokenizeValue(value string) string {
	z := html.NewTokenizer(strings.NewReader(`<a b="` + strings.ReplaceAll(value, `"`, "&#34;") + `">`))
	z.Next()
	_, decoded, _ := z.TagAttr()
	return view(decoded)
}
