package scrape

import (
	"cmp"
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

var (
	mainElement = cascadia.MustCompile("main:not([hidden]), [role=main]")
	bodyElement = cascadia.MustCompile("body")
	heading     = cascadia.MustCompile("h1, h2")
	reference   = cascadia.MustCompile("pre, table, dl")
	articleMark = cascadia.MustCompile(`meta[property="og:type"][content="article"], [itemtype$="Article"], [itemprop="articleBody"], ` +
		`script[type="application/ld+json"]:matches(Article"|BlogPosting")`)
)

// mainContent returns the element that holds a page's main text. It changes doc.
//
// The library is made for articles, from which it removes teasers and comments, and
// it drops parts of other pages. So <main> is taken where there is one, unless
// the page calls itself an article and has no code, table or definitions to lose.
func mainContent(doc *html.Node) *html.Node {
	article := articleMark.MatchFirst(doc) != nil
	removeNonContent(doc, false)
	marked := largest(mainElement.MatchAll(doc))
	if marked != nil && (!article || reference.MatchFirst(marked) != nil) {
		return marked
	}

	parser := readability.NewParser()
	parser.KeepClasses = true // they name the language of code
	found, err := parser.ParseDocument(doc, nil)
	switch {
	case err == nil && found.Node != nil && textOf(found.Node) != "":
		restoreHeading(found.Node, cmp.Or(marked, doc), found.Title())
		return found.Node
	case marked != nil:
		return marked
	}
	return cmp.Or(bodyElement.MatchFirst(doc), doc)
}

// largest returns the element with most text, or nil if none has any.
func largest(elements []*html.Node) (best *html.Node) {
	most := 0
	for _, n := range elements {
		if size := len(strings.TrimSpace(dom.CollectText(n))); size > most {
			best, most = n, size
		}
	}
	return best
}

// restoreHeading puts back the page's heading, which the library removes if it repeats the title.
func restoreHeading(found, page *html.Node, title string) {
	headings := heading.MatchAll(page)
	i := slices.IndexFunc(headings, func(n *html.Node) bool { return n.Data == "h1" || oneLine(textOf(n)) == oneLine(title) })
	if i < 0 {
		return
	}
	text := textOf(headings[i])
	if text != "" && !slices.ContainsFunc(heading.MatchAll(found), func(n *html.Node) bool { return textOf(n) == text }) {
		dom.RemoveNode(headings[i])
		found.InsertBefore(headings[i], found.FirstChild)
	}
}

// removeNonContent removes what a reader does not take for content. As in ARIA, an
// <aside> is a sidebar only outside of articles and sections; within them it is a note.
func removeNonContent(parent *html.Node, inSection bool) {
	for _, n := range dom.AllChildElements(parent) {
		if isNonContent(n, inSection) && mainElement.MatchFirst(n) == nil {
			parent.RemoveChild(n)
		} else {
			removeNonContent(n, inSection || n.Data == "article" || n.Data == "section")
		}
	}
}

func isNonContent(n *html.Node, inSection bool) bool {
	role := dom.GetAttributeOr(n, "role", "")
	switch role {
	case "navigation", "search", "complementary", "banner", "contentinfo", "dialog":
		return true
	}
	switch n.Data {
	case "script", "style", "template", "nav", "dialog", "select", "svg":
		return true
	case "aside":
		return !inSection
	case "button":
		return !dom.NameIsHeading(n.Parent.Data) // there it opens a section, and holds its name
	case "a":
		return isPermalink(n)
	}
	_, hidden := dom.GetAttribute(n, "hidden")
	return hidden && role != "tabpanel"
}

// isPermalink recognises the "¶" or "#" that documentation puts beside each heading.
func isPermalink(a *html.Node) bool {
	return strings.Contains(dom.GetAttributeOr(a, "href", ""), "#") && a.FirstChild != nil && a.FirstChild == a.LastChild &&
		a.FirstChild.Type == html.TextNode && slices.Contains([]string{"¶", "#", "§", "🔗", "\u200b"}, strings.TrimSpace(a.FirstChild.Data))
}
