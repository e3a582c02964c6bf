package scrape

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	// formula matches the outermost element of a formula first. It may hold several renderings.
	formula = cascadia.MustCompile(`.katex-display, .katex, mjx-container, .mwe-math-element, math, script[type^="math/tex"], .arithmatex, span.math, div.math`)
	source  = cascadia.MustCompile(`annotation[encoding="application/x-tex"], script[type^="math/tex"]`)
	mathML  = cascadia.MustCompile("math")
	display = cascadia.MustCompile(`.katex-display, [display=block], [display=true], script[type*="mode=display"], div.math, div.arithmatex, .math.display`)
	// rendering is what MathJax 2 puts before a formula's script.
	rendering = cascadia.MustCompile(`[class^="MathJax"], .mjx-chtml`)
)

// simplifyFormulas leaves each formula once, as TeX between dollar signs.
func simplifyFormulas(parent *html.Node) {
	for _, n := range dom.AllChildNodes(parent) {
		if n.Type == html.TextNode {
			keepTeX(n)
		}
		if n.Type != html.ElementNode || n.Data == "pre" || n.Data == "code" {
			continue
		}
		tex := ""
		if formula.Match(n) {
			tex = oneLine(texOf(n))
		}
		if tex == "" {
			if n.Data != "script" {
				simplifyFormulas(n)
			}
			continue
		}
		for before := dom.PrevSiblingElement(n); n.Data == "script" && before != nil && rendering.Match(before); before = dom.PrevSiblingElement(n) {
			parent.RemoveChild(before)
		}
		if display.MatchFirst(n) != nil {
			replace(n, element(atom.P, literal("$$"+tex+"$$")))
		} else {
			replace(n, literal("$"+tex+"$"))
		}
	}
}

// plainTeX matches a formula that a script has yet to set. Unlike the text between two prices, it has a sign of TeX and no space at its ends.
var plainTeX = regexp.MustCompile(`\$\$[^$]*[\\^_][^$]*\$\$|\$([^\s$][^$\n]*)?[\\^_][^$\n]*[^\s$]\$|\\\([^$\n]+?\\\)`)

// keepTeX spares the formulas in a text from being escaped.
func keepTeX(text *html.Node) {
	if !strings.ContainsAny(text.Data, `$\`) {
		return
	}
	at := 0
	for _, found := range plainTeX.FindAllStringIndex(text.Data, -1) {
		tex := oneLine(text.Data[found[0]:found[1]])
		if tex[0] != '$' {
			tex = "$" + strings.TrimSpace(tex[2:len(tex)-2]) + "$"
		}
		text.Parent.InsertBefore(textNode(text.Data[at:found[0]]), text)
		text.Parent.InsertBefore(literal(tex), text)
		at = found[1]
	}
	text.Data = text.Data[at:]
}

func texOf(n *html.Node) string {
	if written := source.MatchFirst(n); written != nil {
		return dom.CollectText(written)
	}
	if math := mathML.MatchFirst(n); math != nil {
		return cmp.Or(attribute(math, "alttext"), fromMathML(math))
	}
	text := strings.TrimSpace(dom.CollectText(n))
	for _, marks := range [][2]string{{`\(`, `\)`}, {`\[`, `\]`}, {"$$", "$$"}, {"$", "$"}} {
		if inner, ok := strings.CutPrefix(text, marks[0]); ok && strings.HasSuffix(inner, marks[1]) {
			return strings.TrimSuffix(inner, marks[1])
		}
	}
	return ""
}

// mathForms say how an element of MathML sets its children, for which #1, #2 and #3 stand.
var mathForms = map[string]string{
	"mfrac": `\frac{#1}{#2}`, "mroot": `\sqrt[#2]{#1}`,
	"msup": "#1^#2", "msub": "#1_#2", "msubsup": "#1_#2^#3",
	"mover": `\overset{#2}{#1}`, "munder": `\underset{#2}{#1}`, "munderover": "#1_#2^#3",
}

var mathText = strings.NewReplacer("{", `\{`, "}", `\}`, "$", `\$`, "%", `\%`, "#", `\#`, "&", `\&`, "−", "-", "\u2061", " ", "\u2062", "", "\u2063", "")

func fromMathML(n *html.Node) string {
	if n.Type == html.TextNode {
		return mathText.Replace(strings.TrimSpace(n.Data))
	}
	var parts []string
	for child := range n.ChildNodes() {
		if part := fromMathML(child); part != "" || child.Type == html.ElementNode {
			parts = append(parts, part)
		}
	}
	switch all := strings.Join(parts, ""); n.Data {
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "msqrt":
		return `\sqrt{` + all + "}"
	case "mtext":
		return `\text{` + all + "}"
	case "mfenced":
		return "(" + strings.Join(parts, ",") + ")"
	case "mtable":
		return `\begin{matrix}` + strings.Join(parts, ` \\ `) + `\end{matrix}`
	case "mtr":
		return strings.Join(parts, " & ")
	default:
		return cmp.Or(fillForm(mathForms[n.Data], parts), all)
	}
}

func fillForm(form string, parts []string) string {
	if form == "" {
		return ""
	}
	parts = append(parts, "", "", "")
	for i, part := range parts {
		if form[0] == '#' && utf8.RuneCountInString(part) != 1 {
			parts[i] = "{" + part + "}"
		}
	}
	return strings.NewReplacer("#1", parts[0], "#2", parts[1], "#3", parts[2]).Replace(form)
}
