package htmldoc

import (
	"strings"

	"golang.org/x/net/html"
)

// reference decodes the start of a piece of text whose only "&" is its first
// byte, and returns how many bytes that took.
func reference(s string) (string, int) {
	for _, common := range [...]struct{ written, text string }{
		{"&nbsp;", "\u00a0"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"&quot;", `"`},
	} {
		if strings.HasPrefix(s, common.written) {
			return common.text, len(common.written)
		}
	}
	if end := strings.IndexByte(s, ';'); end >= 0 {
		s = s[:end+1]
	}
	return html.UnescapeString(s), len(s)
}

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
		for n < len(rest) && (isLetter(rest[n]) || rest[n]-'0' < 10) {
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
