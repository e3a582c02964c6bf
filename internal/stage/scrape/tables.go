package scrape

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	tableElement = cascadia.MustCompile("table")
	tableRow     = cascadia.MustCompile("tr")
	headerCell   = cascadia.MustCompile("th")
	pageParts    = cascadia.MustCompile("table, h1, h2, h3, h4, h5, h6")
	blocks       = cascadia.MustCompile("ul, ol, li, blockquote, hr, pre")
	tableParts   = cascadia.MustCompile("table, caption, thead, tbody, tfoot, tr, th, td")
)

// simplifyTables prepares the tables that Markdown cannot hold as they are, and whose
// cells the library would run together. One with header cells keeps its form, and
// the blocks in it become lines. Any other only lays the page out, and becomes blocks.
func simplifyTables(main *html.Node) {
	left := maxFilled
	for _, t := range slices.Backward(tableElement.MatchAll(main)) {
		inner := cascadia.QueryAll(t, blocks)
		if cascadia.Query(t, pageParts) != nil || len(inner) > 0 && headerCell.MatchFirst(t) == nil || dom.GetAttributeOr(t, "role", "") == "presentation" {
			tableToBlocks(t)
			continue
		}
		filled := fit(t, left)
		if filled > left {
			tableToBlocks(t)
			continue
		}
		left -= filled
		for _, n := range inner {
			if n.Data == "pre" {
				splitCode(n)
			}
			rename(n, atom.Div)
		}
		escapeBars(t, false)
		for _, c := range headerCell.MatchAll(t) {
			if side := textAlign.FindStringSubmatch(attribute(c, "style")); side != nil {
				c.Attr = append(c.Attr, html.Attribute{Key: "align", Val: side[1]})
			}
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
	setChildren(pre)
	for line := range strings.Lines(text) {
		pre.AppendChild(element(atom.Code, textNode(strings.TrimSpace(line))))
		pre.AppendChild(element(atom.Br))
	}
}

var verbatim = cascadia.MustCompile("code, kbd, samp, tt, var, " + literalName)

// escapeBars keeps a bar within code or a formula from ending its cell. The library escapes those of other text.
func escapeBars(parent *html.Node, inVerbatim bool) {
	for n := range parent.ChildNodes() {
		if n.Type == html.TextNode && inVerbatim {
			n.Data = strings.ReplaceAll(n.Data, "|", `\|`)
		}
		escapeBars(n, inVerbatim || verbatim.Match(n))
	}
}

var textAlign = regexp.MustCompile(`text-align:\s*(left|center|right)`)

// maxFilled is how many empty cells a page's tables may gain, by spans and by rows that are short. The library writes each of them.
const maxFilled = 100_000

// filledCells returns how many a table gains at most.
func filledCells(t *html.Node) int {
	rows, width, cells, spanned := 0, 0, 0, 0
	for _, row := range tableRow.MatchAll(t) {
		columns := 0
		for _, c := range dom.AllChildElements(row) {
			across, down := spanOf(c, "colspan"), spanOf(c, "rowspan")
			columns, cells, spanned = columns+across, cells+1, spanned+across*(down-1)
		}
		rows, width = rows+1, max(width, columns)
	}
	return rows*width - cells + spanned*min(rows, 1+spanned/max(rows, 1))
}

func spanOf(cell *html.Node, name string) int {
	span, _ := strconv.Atoi(attribute(cell, name))
	return min(max(span, 1), maxFilled)
}

// fit undoes a table's spans if they would fill more than left cells. It returns how many are still filled.
func fit(t *html.Node, left int) int {
	if filled := filledCells(t); filled <= left {
		return filled
	}
	for _, c := range cell.MatchAll(t) {
		c.Attr = nil
	}
	return filledCells(t)
}
