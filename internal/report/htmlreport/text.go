package htmlreport

import (
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const (
	longestHref = 3000 // bytes, once escaped
	longestText = 300  // characters
)

// clip makes a site's text fit to show: not too long, and with control and direction characters spelled out.
func clip(s string) string {
	var b strings.Builder
	n := 0
	for _, r := range s {
		n++
		if n > longestText {
			return b.String() + "…"
		} else if unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&b, `\u%04X`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

var (
	wideEscapes = regexp.MustCompile(`(?i)(%[89a-f][0-9a-f])+`)
	punycode    = regexp.MustCompile(`xn--[a-z0-9-]+`)
	urlsInText  = regexp.MustCompile(`https?://\S+`)
)

// decoded returns a URL with its letters of other scripts as they are written. What cannot be seen stays escaped.
func decoded(address string) string {
	if scheme, rest, found := strings.Cut(address, "://"); found && strings.Contains(rest, "xn--") {
		host, _, _ := strings.Cut(rest, "/")
		address = scheme + "://" + decodedHost(host) + rest[len(host):]
	}
	if !strings.Contains(address, "%") {
		return address
	}
	return wideEscapes.ReplaceAllStringFunc(address, func(escaped string) (shown string) {
		for text, _ := url.PathUnescape(escaped); text != ""; {
			r, size := utf8.DecodeRuneInString(text)
			if r != utf8.RuneError && unicode.IsPrint(r) {
				shown += text[:size]
			} else {
				shown += escaped[:3*size]
			}
			text, escaped = text[size:], escaped[3*size:]
		}
		return shown
	})
}

func decodedHost(host string) string {
	return punycode.ReplaceAllStringFunc(host, func(label string) string {
		if shown, err := idna.Display.ToUnicode(label); err == nil {
			return shown
		}
		return label
	})
}

// An origin shows its own URLs as paths. The empty one shows all in full.
type origin string

func (o origin) short(address string) string {
	if path, found := strings.CutPrefix(address, string(o)+"/"); found && o != "" {
		address = "/" + path
	}
	return decoded(address)
}

// Origin returns the origin as a text, for the templates.
func (o origin) Origin() string { return string(o) }

// Link returns a link to a URL.
func (o origin) Link(address string) template.HTML { return (&markup{origin: o}).link(address).done() }

// Sentence shows a text that may have URLs in it.
func (o origin) Sentence(text string) string {
	if strings.Contains(text, "://") {
		text = urlsInText.ReplaceAllStringFunc(text, o.short)
	}
	return clip(text)
}
