package htmldoc

import (
	"cmp"
	"regexp"
	"strings"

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
			label = cmp.Or(metaCharset(view(raw)), declared(xmlDeclaration, raw))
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
)

// known returns the standard's name for a label, or "".
func known(label string) string {
	if label == "" {
		return ""
	}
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
func metaCharset(body string) string {
	var t tag
	for at, inHead := 0, true; at < len(body); {
		at = indexFrom(body, at, '<') + 1
		if at >= len(body) || !inHead && at > 1024 {
			break
		}
		if strings.HasPrefix(body[at:], "!--") {
			at = endOfComment(body, at+len("!--"))
			continue
		} else if !isLetter(body[at]) {
			continue
		}
		at = t.read(body, at)
		if at > len(body) {
			break
		}
		switch t.name {
		case "meta":
			if label := metaLabel(&t); label != "" {
				return label
			}
		case "noscript", "script", "style", "title":
			at = endOfRawText(body, at, t.name)
		case "iframe", "noembed", "noframes", "textarea", "xmp":
			at, inHead = endOfRawText(body, at, t.name), false
		case "html", "head", "base", "link", "object", "template":
		default:
			inHead = false
		}
	}
	return ""
}

func metaLabel(t *tag) string {
	if label, ok := t.lookup("charset"); ok || !strings.EqualFold(t.get("http-equiv"), "content-type") {
		return ownLabel(label)
	}
	for rest, found := strings.ToLower(t.get("content")), true; found; {
		_, rest, found = strings.Cut(rest, "charset")
		if value, ok := strings.CutPrefix(strings.TrimLeft(rest, spaces), "="); ok {
			label, _ := cutBefore(strings.TrimLeft(value, spaces+`"'`), spaces+`"';`)
			return ownLabel(label)
		}
	}
	return ""
}
