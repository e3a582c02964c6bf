package weburl

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// A Base is what the links of one page are relative to.
type Base struct {
	url     string
	charset encoding.Encoding

	// The leading parts of url. They are empty unless it is http or https.
	origin, directory, path string
}

// NewBase takes a canonical URL and the page's charset, in which a browser
// sends queries. Nil is UTF-8.
func NewBase(url string, charset encoding.Encoding) Base {
	url = Document(url)
	path, _, _ := strings.Cut(url, "?")
	directory := path[:strings.LastIndexByte(path, '/')+1]
	return Base{url: url, charset: charset, origin: Origin(url), directory: directory, path: path}
}

// Resolve returns the canonical form of ref, which is relative to the canonical URL base.
func Resolve(base, ref string) (string, error) {
	b := NewBase(base, nil)
	return b.Resolve(ref)
}

// Rebase returns the base that <base href> sets. An href that browsers ignore changes nothing.
func (b *Base) Rebase(href string) Base {
	if url, err := b.Resolve(href); err == nil {
		return NewBase(url, b.charset)
	}
	u, err := parseStandard(b.url, href)
	if err != nil || isWeb(u.Scheme()) || u.Scheme() == "data" || u.Scheme() == "javascript" {
		return *b
	}
	return Base{url: u.Href(true), charset: b.charset}
}

// Resolve returns the canonical form of a link as it is written in the page.
func (b *Base) Resolve(href string) (string, error) {
	ref := trim(href)
	if i := strings.IndexByte(ref, '#'); i >= 0 {
		ref = ref[:i]
	}
	if s := scheme(ref); s != "" && !isWeb(s) {
		return "", ErrScheme
	}
	if len(ref) > MaxLength {
		return "", ErrLong
	}
	if b.charset != nil && !isASCII(ref) {
		ref = encodeQuery(ref, b.charset)
	}
	if url, ok := b.resolveFast(ref); ok && len(url) <= MaxLength {
		return url, nil
	}
	url, _, err := parsePlain(b.url, ref+"#") // spaces before a fragment are not trimmed
	return url, err
}

func trim(href string) string { return strings.TrimFunc(href, func(r rune) bool { return r <= ' ' }) }

// Redact returns a link that has no canonical form as it was written, less what may be credentials.
func Redact(href string) string {
	href = trim(href)
	at := strings.LastIndexByte(href, '@')
	if at < 0 {
		return href
	}
	if i := strings.Index(href[:at], "//"); i >= 0 {
		return href[:i+len("//")] + href[at+1:]
	}
	return href[at+1:]
}

// encodeQuery percent-encodes the text of ref's query in a legacy charset.
func encodeQuery(ref string, charset encoding.Encoding) string {
	path, query, found := strings.Cut(ref, "?")
	if !found {
		return ref
	}
	encoded := []byte(path + "?")
	for query != "" {
		ascii := query[0] < utf8.RuneSelf
		n := strings.IndexFunc(query, func(r rune) bool { return (r < utf8.RuneSelf) != ascii })
		if n < 0 {
			n = len(query)
		}
		run := query[:n]
		query = query[n:]
		if !ascii {
			run = encodeText(run, charset)
		}
		encoded = append(encoded, run...)
	}
	return string(encoded)
}

// encodeText writes a character that the charset lacks as browsers do: "&#1078;", escaped.
func encodeText(text string, charset encoding.Encoding) string {
	special := func(c byte) bool { return classes[c]&stopsQuery != 0 }
	if raw, err := charset.NewEncoder().String(text); err == nil {
		return Escape(raw, special)
	}
	raw, err := encoding.HTMLEscapeUnsupported(charset.NewEncoder()).String(text)
	if err != nil {
		return text
	}
	return Escape(raw, func(c byte) bool { return special(c) || c == '&' || c == ';' })
}
