package scrape

import (
	"bytes"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func newConverter() *converter.Converter {
	c := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve), // or a cell of two lines would undo its table
			table.WithHeaderPromotion(true),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		),
	))
	for _, prepare := range []func(*html.Node){markTasks, quoteCallOuts, simplifyTables} {
		c.Register.PreRenderer(func(_ converter.Context, doc *html.Node) { prepare(doc) }, converter.PriorityEarly-1)
	}
	c.Register.RendererFor(literalName, converter.TagTypeInline, renderLiteral, converter.PriorityEarly)
	c.Register.RendererFor(footnoteName, converter.TagTypeBlock, renderFootnote, converter.PriorityEarly)
	c.Register.RendererFor("sup", converter.TagTypeInline, renderAsTag, converter.PriorityEarly)
	c.Register.RendererFor("sub", converter.TagTypeInline, renderAsTag, converter.PriorityEarly)
	return c
}

// renderLiteral parts a "<" from what follows it, so that a formula cannot hold a tag. TeX ignores the space.
func renderLiteral(_ converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	_, _ = w.WriteString(notMarkup.Replace(dom.CollectText(n))) // into memory
	return converter.RenderSuccess
}

var notMarkup = strings.NewReplacer("< ", "< ", "<", "< ", "](", "] (", "]:", "] :")

// renderAsTag keeps an element for which Markdown has no mark.
func renderAsTag(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	if inner := renderChildren(ctx, n); len(inner) > 0 {
		_, _ = w.WriteString("<" + n.Data + ">" + string(inner) + "</" + n.Data + ">") // into memory
	}
	return converter.RenderSuccess
}

func renderFootnote(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	const indent = "    "
	codeBreak := string(marker.MarkerCodeBlockNewline)
	text := strings.NewReplacer("\n", "\n"+indent, codeBreak, codeBreak+indent).Replace(string(renderChildren(ctx, n)))
	_, _ = w.WriteString("\n\n[^" + attribute(n, "id") + "]: " + text + "\n\n") // into memory
	return converter.RenderSuccess
}

func renderChildren(ctx converter.Context, n *html.Node) []byte {
	var b bytes.Buffer
	ctx.RenderChildNodes(ctx, &b, n)
	return bytes.TrimSpace(b.Bytes())
}

var checkbox = cascadia.MustCompile("li input[type=checkbox], td input[type=checkbox]")

func markTasks(doc *html.Node) {
	for _, box := range checkbox.MatchAll(doc) {
		mark := "[ ] "
		if _, ticked := dom.GetAttribute(box, "checked"); ticked {
			mark = "[x] "
		}
		replace(box, literal(mark))
	}
}

var (
	callOut      = cascadia.MustCompile("aside, div[role=note], div.admonition, div.custom-block, div.callout, div.markdown-alert, div.theme-admonition")
	callOutTitle = cascadia.MustCompile(".admonition-title, .custom-block-title, .callout-title, .markdown-alert-title, .starlight-aside__title")
	foldTitle    = cascadia.MustCompile("summary")
)

func quoteCallOuts(doc *html.Node) {
	for _, n := range callOut.MatchAll(doc) {
		if !strings.Contains(attribute(n, "class"), "footnote") {
			rename(n, atom.Blockquote)
		}
	}
	for _, n := range callOutTitle.MatchAll(doc) {
		makeTitle(n)
	}
	for _, n := range foldTitle.MatchAll(doc) {
		rename(n, atom.Div)
	}
}
