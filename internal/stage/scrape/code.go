package scrape

import (
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	codeBlock = cascadia.MustCompile("pre")
	cell      = cascadia.MustCompile("td, th")
	// gutter matches where highlighters put the numbers of lines.
	gutter = cascadia.MustCompile(`[class*="lineno" i], [class*="line-num" i], [class*="linenum" i], [class*="gutter"], [class*="ln-num"], .ln, .lnt, .gl, .blob-num, ` +
		`[style*="user-select:none"], [style*="user-select: none"], [aria-hidden=true]`)
	// codeLine matches what stands on a line of its own, whether or not a line break follows it.
	codeLine = cascadia.MustCompile("div, p, li, tr, .line, .code-line, .token-line")

	languageClass = regexp.MustCompile(`(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|sourceCode\s+|brush:\s*)([\w+#.-]+)`)
	languageName  = regexp.MustCompile(`^[\w+#.-]+$`)
)

// simplifyCode makes each block of code a <pre><code> of plain text, with its language in its class.
func simplifyCode(doc *html.Node) {
	for _, table := range tableElement.MatchAll(doc) {
		if cells := cascadia.QueryAll(table, cell); len(cells) == 2 && isNumbers(cells[0]) && hasOnly(cells[1], codeBlock) && (hasOnly(cells[0], codeBlock) || gutter.Match(cells[0])) {
			dom.RemoveNode(cells[0])
			tableToBlocks(table)
		}
	}
	for _, pre := range codeBlock.MatchAll(doc) {
		if pre.Parent == nil {
			continue
		}
		var text strings.Builder
		writeCode(&text, pre)
		code := element(atom.Code, textNode(text.String()))
		language := languageOf(pre)
		if language != "" {
			code.Attr = []html.Attribute{{Key: "class", Val: "language-" + language}}
		}
		removeLabels(pre, language)
		setChildren(pre, code)
		pre.Attr = nil
	}
}

func hasOnly(n *html.Node, s cascadia.Selector) bool { return len(s.MatchAll(n)) == 1 }

func isNumbers(n *html.Node) bool {
	text := strings.TrimSpace(dom.CollectText(n))
	return text != "" && strings.Trim(text, "0123456789 \n\t\u00a0") == ""
}

func writeCode(b *strings.Builder, parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			b.WriteString(n.Data)
		case n.Data == "br":
			b.WriteByte('\n')
		case n.Data == "button", n.Data == "script", n.Data == "svg", isLineNumber(n):
		default:
			start := b.Len()
			writeCode(b, n)
			next := n.NextSibling
			breaks := next != nil && (next.Data == "br" || next.Type == html.TextNode && strings.HasPrefix(next.Data, "\n"))
			if !breaks && !strings.HasSuffix(b.String()[start:], "\n") && codeLine.Match(n) && n.Parent.Data != "td" {
				b.WriteByte('\n')
			}
		}
	}
}

// isLineNumber spares a <code> that only says that it has numbers.
func isLineNumber(n *html.Node) bool { return n.Data != "code" && isNumbers(n) && gutter.Match(n) }

// wrappers is how many elements around a block may belong to it.
const wrappers = 7

// languageOf looks at the block, its code, and the elements that hold nothing but it.
func languageOf(pre *html.Node) string {
	holders := []*html.Node{pre}
	if code := dom.FirstChildElement(pre); code != nil {
		holders = append(dom.AllChildElements(pre)[:1], pre)
		if next := dom.NextSiblingElement(code); next != nil && next.Data == "code" {
			holders[0] = next
		}
	}
	for n := pre.Parent; n != nil && len(holders) < 2+wrappers && (n.Data == "div" || n.Data == "figure"); n = n.Parent {
		holders = append(holders, n)
	}
	for _, n := range holders {
		names := []string{attribute(n, "data-lang"), attribute(n, "data-language")}
		if found := languageClass.FindStringSubmatch(attribute(n, "class")); found != nil {
			names = append(names, found[1])
		}
		for _, name := range names {
			if name == "default" || name == "none" || name == "fallback" {
				return ""
			} else if languageName.MatchString(name) {
				return name
			}
		}
	}
	return ""
}

var languageLabel = cascadia.MustCompile(".lang, .language, .code-lang, .language-label")

// removeLabels removes the name of the language and the numbers of the lines from beside a block.
func removeLabels(pre *html.Node, language string) {
	if pre.Parent.Data != "div" && pre.Parent.Data != "figure" {
		return
	}
	for _, step := range []func(*html.Node) *html.Node{dom.PrevSiblingElement, dom.NextSiblingElement} {
		for n, left := step(pre), 3; n != nil && left > 0 && (n.Data == "span" || n.Data == "div" || n.Data == "button"); left-- {
			next := step(n)
			namesLanguage := language != "" && n.Data != "button" && strings.EqualFold(oneLine(textOf(n)), language)
			if namesLanguage || languageLabel.Match(n) || isLineNumber(n) {
				dom.RemoveNode(n)
			}
			n = next
		}
	}
}
