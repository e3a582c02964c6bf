package htmlreport

import (
	"html/template"
	"strings"
	"unicode"
)

// markup is HTML for the long lists, whose size must be known as they grow. A site's text enters it only through text and link.
type markup struct {
	origin
	html []byte
}

func (m *markup) tags(html string) *markup {
	m.html = append(m.html, html...)
	return m
}

func (m *markup) text(s string) *markup { return m.tags(template.HTMLEscapeString(m.Sentence(s))) }

func (m *markup) url(address string) *markup {
	shown := m.short(address)
	if shown == "/" {
		shown = "/ (home)"
	}
	return m.tags(template.HTMLEscapeString(clip(shown)))
}

func (m *markup) link(address string) *markup {
	href := template.HTMLEscapeString(address)
	if len(href) > longestHref || !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") || strings.ContainsFunc(address, unicode.IsControl) {
		return m.url(address)
	}
	return m.tags(`<a href="`).tags(href).tags(`">`).url(address).tags("</a>")
}

// wrap puts text between two tags, if there is any.
func (m *markup) wrap(before, text, after string) *markup {
	if text == "" {
		return m
	}
	return m.tags(before).text(text).tags(after)
}

func (m *markup) done() template.HTML { return template.HTML(m.html) }
