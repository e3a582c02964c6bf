package scrape

import (
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"pipecrawl/internal/page/htmldoc"
)

// mainContent reduces a document to its content, in plain elements. Htmldoc says what the content is. The steps
// here undo what generators add to an author's text, so that the text and the Markdown need not know each generator.
func mainContent(doc *html.Node, title string) {
	heading := pageHeading(doc, title)
	htmldoc.KeepContent(doc)
	if heading != "" && mainHeading.MatchFirst(doc) == nil {
		doc.InsertBefore(element(atom.H1, textNode(heading)), doc.FirstChild)
	}
	for _, step := range []func(*html.Node){simplifyFormulas, labelTabs, simplifyCode, removeControls, simplifyFootnotes} {
		step(doc)
	}
}

var mainHeading = cascadia.MustCompile("h1")

// pageHeading returns the h1 that the title starts with. A page without <main> may have it in its header.
func pageHeading(doc *html.Node, title string) string {
	for _, n := range mainHeading.MatchAll(doc) {
		if text := oneLine(textOf(n)); text != "" && strings.HasPrefix(title, text) {
			return text
		}
	}
	return ""
}

var (
	control = cascadia.MustCompile("script, select, svg, button, a, img")
	// A fold's button holds its name.
	foldButton = cascadia.MustCompile("[role=tab], [aria-expanded]:not([aria-haspopup]), h1 *, h2 *, h3 *, h4 *, h5 *, h6 *, summary *, th *")
	permalink  = cascadia.MustCompile(".headerlink, .header-anchor, .hash-link, .anchor-link, .sl-anchor-link")
)

func removeControls(doc *html.Node) {
	for _, n := range control.MatchAll(doc) {
		switch {
		case n.Data == "button" && foldButton.Match(n):
			rename(n, atom.Span)
		case n.Data == "a" && !isPermalink(n):
			if href := attribute(n, "href"); href == "" || href[0] == '#' && dom.NameIsHeading(n.Parent.Data) && n.Parent.FirstChild == n.Parent.LastChild {
				rename(n, atom.Span) // it only marks a place
			}
		case n.Data != "img" || isPlaceholder(n):
			dom.RemoveNode(n)
		}
	}
}

// isPermalink recognises the "¶" or "#" that documentation puts beside each heading.
func isPermalink(a *html.Node) bool {
	if !strings.Contains(attribute(a, "href"), "#") {
		return false
	}
	text := strings.TrimSpace(dom.CollectText(a))
	besideHeading := permalink.Match(a) && text != strings.TrimSpace(dom.CollectText(a.Parent))
	return besideHeading || slices.Contains([]string{"¶", "#", "§", "🔗", "\u200b"}, text) || text == "" && dom.NameIsHeading(a.Parent.Data) && image.MatchFirst(a) == nil
}

var image = cascadia.MustCompile("img")

// isPlaceholder recognises an image that shows nothing: it has no source, or a few bytes in place of one.
func isPlaceholder(img *html.Node) bool {
	const fewBytes = 160
	src := attribute(img, "src")
	return src == "" || strings.HasPrefix(src, "data:") && len(src) < fewBytes
}

var (
	tabLabel  = cascadia.MustCompile("[role=tab], input[type=radio] + label, .tabbed-labels > label, .tabs > label, .tabs > button, button.tab")
	tabStrip  = cascadia.MustCompile("[role=tablist], .tabs, .tabbed-labels")
	nextLabel = cascadia.MustCompile("label + label")
	tabPanel  = cascadia.MustCompile("[role=tabpanel]")
)

// labelTabs makes each tab's label a line of its own, which stands before its panel if that can be found.
func labelTabs(doc *html.Node) {
	for _, strip := range tabStrip.MatchAll(doc) {
		labels := cascadia.QueryAll(strip, tabLabel)
		if panels := panelsOf(strip, len(labels)); len(panels) == len(labels) {
			for i, label := range labels {
				if !slices.Contains(slices.Collect(panels[i].Ancestors()), label) {
					dom.RemoveNode(label)
					panels[i].Parent.InsertBefore(label, panels[i])
				}
			}
		}
		for _, label := range labels {
			makeTitle(label)
		}
	}
	for _, label := range tabLabel.MatchAll(doc) {
		makeTitle(label)
	}
	for _, label := range nextLabel.MatchAll(doc) {
		label.Parent.InsertBefore(textNode(" "), label)
	}
}

// panelsOf returns the panels of a strip of n tabs. They stand in it, after it, or in the element after it.
func panelsOf(strip *html.Node, n int) (panels []*html.Node) {
	if within := cascadia.QueryAll(strip, tabPanel); within != nil {
		return within
	}
	if dom.NextSiblingElement(strip) == nil && strip.Parent != nil {
		strip = strip.Parent
	}
	for next := dom.NextSiblingElement(strip); next != nil && len(panels) < n && tabPanel.Match(next); next = dom.NextSiblingElement(next) {
		panels = append(panels, next)
	}
	if next := dom.NextSiblingElement(strip); next != nil && panels == nil && next.Data == "div" {
		return dom.AllChildElements(next)
	}
	return panels
}

// makeTitle turns an element into a paragraph in bold.
func makeTitle(n *html.Node) {
	text := oneLine(textOf(n))
	setChildren(n, element(atom.Strong, textNode(text)))
	rename(n, atom.P)
	n.Attr = nil
}

// literalName is that of an element whose text is Markdown already, such as a formula or the mark of a footnote.
const literalName = "x-literal"

func literal(text string) *html.Node {
	n := &html.Node{Type: html.ElementNode, Data: literalName}
	n.AppendChild(textNode(text))
	return n
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func element(name atom.Atom, children ...*html.Node) *html.Node {
	n := &html.Node{Type: html.ElementNode}
	rename(n, name)
	setChildren(n, children...)
	return n
}

func rename(n *html.Node, to atom.Atom) { n.Data, n.DataAtom = to.String(), to }

func setChildren(n *html.Node, children ...*html.Node) {
	for n.FirstChild != nil {
		n.RemoveChild(n.FirstChild)
	}
	for _, child := range children {
		n.AppendChild(child)
	}
}

// replace passes over a node that has been removed.
func replace(old, new *html.Node) {
	if old.Parent != nil {
		old.Parent.InsertBefore(new, old)
		old.Parent.RemoveChild(old)
	}
}

func attribute(n *html.Node, name string) string { return dom.GetAttributeOr(n, name, "") }
