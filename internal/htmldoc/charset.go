package htmldoc

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// Charset returns the encoding of a body and its name, given the media type and
// the charset of the Content-Type header. As in a browser, a byte-order mark
// counts first, then the header, then the body's own declaration.
func Charset(raw []byte, media, label string) (encoding.Encoding, string) {
	if known(label) == "" {
		switch {
		case media == "text/html":
			label = cmp.Or(metaCharset(raw), declared(xmlDeclaration, raw))
		case strings.HasSuffix(media, "xml"):
			label = cmp.Or(declared(xmlDeclaration, raw), "utf-8")
		case strings.HasSuffix(media, "json"):
			label = "utf-8"
		case media == "text/css":
			label = cmp.Or(declared(cssDeclaration, raw), "utf-8")
		}
	}
	e, name, _ := charset.DetermineEncoding(raw, `text/plain; charset="`+known(label)+`"`)
	return e, name
}

var (
	xmlDeclaration = regexp.MustCompile(`^<\?xml[^>]*encoding\s*=\s*["']([^"']*)`)
	cssDeclaration = regexp.MustCompile(`^@charset "([^"]*)`)
	inContent      = regexp.MustCompile(`(?i)charset\s*=\s*["']?([^"'\s;]*)`)
)

// known returns the standard's name for a label, or "".
func known(label string) string {
	_, name := charset.Lookup(label)
	return name
}

func declared(declaration *regexp.Regexp, text []byte) string {
	match := declaration.FindSubmatch(text[:min(len(text), 1024)])
	if match == nil {
		return ""
	}
	return ownLabel(string(match[1]))
}

// ownLabel corrects a label that a text gives itself: if it could be read as ASCII, the text is not UTF-16.
func ownLabel(label string) string {
	switch name := known(label); name {
	case "utf-16le", "utf-16be":
		return "utf-8"
	case "x-user-defined":
		return "windows-1252"
	default:
		return name
	}
}

// metaCharset looks through the head, however long, and at least through the first 1,024 bytes.
func metaCharset(raw []byte) string {
	z := html.NewTokenizer(bytes.NewReader(raw))
	for read, inHead := 0, true; inHead || read < 1024; read += len(z.Raw()) {
		kind := z.Next()
		if kind == html.ErrorToken {
			break
		} else if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		switch name, _ := z.TagName(); string(name) {
		case "meta":
			if label := metaLabel(z); label != "" {
				return label
			}
		case "html", "head", "base", "link", "noscript", "object", "script", "style", "template", "title":
		default:
			inHead = false
		}
	}
	return ""
}

func metaLabel(z *html.Tokenizer) string {
	var label string
	isType := false
	for more := true; more; {
		var name, value []byte
		switch name, value, more = z.TagAttr(); string(name) {
		case "charset":
			return ownLabel(string(value))
		case "content":
			label = declared(inContent, value)
		case "http-equiv":
			isType = bytes.EqualFold(value, []byte("content-type"))
		}
	}
	if !isType {
		return ""
	}
	return label
}
