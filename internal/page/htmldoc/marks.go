package htmldoc

import (
	"iter"
	"strings"

	"golang.org/x/net/html"

	"pipecrawl/internal/base/record"
)

// A Mark says on which line of its source a page has something.
//
// With an Href, its name is "link", and besides that "canonical", "hreflang", "empty" for an
// unnamed anchor, or "no-alt". Without one it is a tag: "html", "head", "title", "body",
// "second h1", or the one that gave a fact: "description", "robots" for noindex, "jsonld" for its error.
type Mark struct {
	Name, Href string
	Line       int
}

// Marks reads a page, a style sheet or an XML sitemap, only as far as its marks are asked for.
// Of several with one name and URL the first counts.
func Marks(page *record.Record) iter.Seq[Mark] {
	return func(yield func(Mark) bool) {
		p := &Parser{Assets: true, Audit: true}
		p.reset(page)
		p.state.xml = strings.HasSuffix(page.Type, "xml")
		m := &marker{Parser: p, yield: yield, line: 1}
		if page.Type == "text/css" {
			m.markStyles(view(page.Body), 1)
			return
		}
		p.marker = m
		p.tokenize(view(page.Body))
		p.closeAnchor()
		m.markAdded("")
	}
}

// A marker sees after each token of the plain lexer what the parser has made of it.
type marker struct {
	*Parser
	yield   func(Mark) bool
	stopped bool

	line, tagLine            int    // on which the token and the last start tag begin
	open                     string // the name of that tag, until an end tag
	links, alternates, noAlt int    // how many of the document's are marked
	anchor, anchorLine       int    // the last anchor's place in Links, and its line until it is marked
}

func (m *marker) mark(name, href string, line int) {
	m.stopped = m.stopped || !m.yield(Mark{name, href, line})
}

// token has the parser take a token, whose source is raw. It reports whether more marks are wanted.
func (m *marker) token(z *html.Tokenizer, kind html.TokenType, raw string) bool {
	line := m.line // the tokens within a noscript move it too
	m.take(z, kind)
	m.line = line
	switch kind {
	case html.StartTagToken, html.SelfClosingTagToken:
		m.open, m.tagLine = m.tag.name, line
		m.markStart(raw)
	case html.EndTagToken:
		m.open = ""
	case html.TextToken:
		m.markText(raw)
	}
	m.markAdded(raw)
	m.line += strings.Count(raw, "\n")
	return !m.stopped
}

func (m *marker) markStart(raw string) {
	switch name, facts := m.tag.name, &m.doc.Facts; {
	case name == "html", name == "head", name == "body", m.state.inTitle:
		m.mark(name, "", m.line)
	case name == "h1" && facts.H1Count == 2:
		m.mark("second h1", "", m.line)
	case name == "link" && m.state.xml: // an entry of an Atom feed
		m.mark("link", m.tag.get("href"), m.lineOf(raw, m.tag.get("href")))
	case name == "meta":
		if facts.Description != "" {
			m.mark("description", "", m.line)
		}
		if facts.NoIndex {
			m.mark("robots", "", m.line)
		}
	}
}

func (m *marker) markText(raw string) {
	switch {
	case m.open == "loc":
		href := html.UnescapeString(strings.TrimSpace(raw))
		m.mark("link", href, m.lineOf(raw, href))
	case m.open == "style":
		m.markStyles(raw, m.line)
	case m.state.inJSONLD && m.doc.Facts.JSONLDError != "":
		m.mark("jsonld", "", m.tagLine)
	}
}

func (m *marker) markStyles(css string, line int) {
	last := 0
	eachStyleURL(css, func(href string, at int) {
		line, last = line+strings.Count(css[last:at], "\n"), at
		m.mark("link", href, line)
	})
}

// markAdded marks what the document's lists have gained.
func (m *marker) markAdded(raw string) {
	d := &m.doc
	if m.anchorLine != 0 && d.Links[m.anchor].Unnamed {
		m.mark("empty", d.Links[m.anchor].Href, m.anchorLine)
		m.anchorLine = 0
	}
	for ; m.links < len(d.Links); m.links++ {
		link := &d.Links[m.links]
		line := m.lineOf(raw, link.Href)
		switch link.Kind {
		case record.KindA:
			m.anchor, m.anchorLine = m.links, m.line
		case record.KindCanonical:
			m.mark("canonical", link.Href, m.line)
		case record.KindRefresh:
			line = m.line
		}
		m.mark("link", link.Href, line)
	}
	for ; m.alternates < len(d.Alternates); m.alternates++ {
		m.mark("hreflang", d.Alternates[m.alternates].Href, m.line)
	}
	for ; m.noAlt < len(d.NoAlt); m.noAlt++ {
		m.mark("no-alt", d.NoAlt[m.noAlt], m.line)
	}
}

// lineOf returns the line of a value within the source of the current token.
func (m *marker) lineOf(raw, value string) int {
	before, _, _ := strings.Cut(value, "&") // which may be written as a reference
	return m.line + strings.Count(raw[:max(strings.Index(raw, before), 0)], "\n")
}
