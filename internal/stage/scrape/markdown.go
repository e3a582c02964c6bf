package scrape

import (
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func newConverter() *converter.Converter {
	return converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve), // or a cell of two lines would undo its table
			table.WithHeaderPromotion(true),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		),
	))
}

var (
	tableElement = cascadia.MustCompile("table")
	headerCell   = cascadia.MustCompile("th")
	pageParts    = cascadia.MustCompile("table, h1, h2, h3, h4, h5, h6")
	blocks       = cascadia.MustCompile("ul, ol, li, blockquote, hr, pre")
	tableParts   = cascadia.MustCompile("table, caption, thead, tbody, tfoot, tr, th, td")
)

// simplifyTables prepares the tables that Markdown cannot hold as they are, and whose
// cells the library would run together. One with header cells keeps its form, and
// the blocks in it become lines. Any other only lays the page out, and becomes blocks.
func simplifyTables(main *html.Node) {
	for _, t := range slices.Backward(tableElement.MatchAll(main)) {
		inner := cascadia.QueryAll(t, blocks)
		if cascadia.Query(t, pageParts) != nil || len(inner) > 0 && headerCell.MatchFirst(t) == nil || dom.GetAttributeOr(t, "role", "") == "presentation" {
			tableToBlocks(t)
			continue
		}
		for _, n := range inner {
			if n.Data == "pre" {
				splitCode(n)
			}
			rename(n, atom.Div)
		}
	}
}

// tableToBlocks leaves the tables within t as they are.
func tableToBlocks(t *html.Node) {
	rename(t, atom.Div)
	for n := range t.ChildNodes() {
		if tableParts.Match(n) && n.Data != "table" {
			tableToBlocks(n)
		}
	}
}

// splitCode makes inline code of each line of a <pre>.
func splitCode(pre *html.Node) {
	text := textOf(pre)
	for pre.FirstChild != nil {
		pre.RemoveChild(pre.FirstChild)
	}
	for line := range strings.Lines(text) {
		code := &html.Node{Type: html.ElementNode, Data: "code", DataAtom: atom.Code}
		code.AppendChild(&html.Node{Type: html.TextNode, Data: strings.TrimSpace(line)})
		pre.AppendChild(code)
		pre.AppendChild(&html.Node{Type: html.ElementNode, Data: "br", DataAtom: atom.Br})
	}
}

func rename(n *html.Node, to atom.Atom) { n.Data, n.DataAtom = to.String(), to }

// maxSpanned is how many cells a page's tables may gain by colspan and rowspan. The library writes each of them.
const maxSpanned = 100_000

// limitSpans undoes the spans past that limit.
func limitSpans(main *html.Node) {
	left := maxSpanned
	for n := range main.Descendants() {
		cells := 1
		for i, a := range n.Attr {
			if a.Key != "colspan" && a.Key != "rowspan" {
				continue
			}
			if span, _ := strconv.Atoi(a.Val); span > 1000 || cells*span > left {
				n.Attr[i].Val = "1"
			} else {
				cells *= max(span, 1)
			}
		}
		left -= cells - 1
	}
}
