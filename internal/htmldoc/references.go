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

// decodeValue leaves all but the two usual ampersands of a URL, "&amp;" and
// "&name=", to the tokenizer: references have rules of their own in attributes.
func decodeValue(value string) string {
	if strings.IndexByte(value, '\r') >= 0 {
		return tokenizeValue(value)
	}
	for rest := value; ; {
		i := strings.IndexByte(rest, '&')
		if i < 0 && len(rest) == len(value) {
			return value
		} else if i < 0 {
			return strings.ReplaceAll(value, "&amp;", "&")
		}
		rest = rest[i+1:]
		n := 0
		for n < len(rest) && isAlphanumeric(rest[n]) {
			n++
		}
		if !strings.HasPrefix(rest, "amp;") && !strings.HasPrefix(rest[n:], "=") {
			return tokenizeValue(value)
		}
	}
}

func tokenizeValue(value string) string {
	z := html.NewTokenizer(strings.NewReader(`<a b="` + strings.ReplaceAll(value, `"`, "&#34;") + `">`))
	z.Next()
	_, decoded, _ := z.TagAttr()
	return view(decoded)
}
