package scrape

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/stage/scrape/fields"
)

// Limits on one page. The libraries' time grows faster than a page's size and depth.
const (
	maxBody   = 16 << 20
	maxTags   = 500_000
	maxDepth  = 200
	maxValues = 2 * maxBody // of all fields: elements within one another repeat their text
)

// The values of a record's "error".
const (
	errorTooLarge = "too-large"
	errorTooDeep  = "too-deep"
	errorConvert  = "convert"
)

var titleElement = cascadia.MustCompile("title:not(svg title)")

// A scraper reads one page after another.
type scraper struct {
	fields.Options
	markdown *converter.Converter
}

func newScraper(asked fields.Options) *scraper { return &scraper{asked, newConverter()} }

func (s *scraper) scrape(page *record.Record) content {
	c := content{url: page.URL, title: page.Title, truncated: page.Truncated}
	doc, fault := parse(page.Body)
	if fault == nil {
		fault = s.fill(&c, doc)
	}
	if fault != nil {
		return content{url: c.url, title: c.title, truncated: c.truncated, fault: fault}
	}
	return c
}

func parse(body []byte) (*html.Node, *fault) {
	if len(body) > maxBody || bytes.Count(body, []byte("<")) > maxTags {
		return nil, &fault{errorTooLarge, fmt.Sprintf("the page is over the limit of %d MiB or %d tags", maxBody>>20, maxTags)}
	}
	// Without scripting, what <noscript> holds is elements rather than text.
	doc, err := html.ParseWithOptions(bytes.NewReader(body), html.ParseOptionEnableScripting(false))
	if err != nil || deeperThan(doc, maxDepth) { // from memory, the parser fails only on its own limit of depth
		return nil, &fault{errorTooDeep, fmt.Sprintf("its elements nest deeper than the limit of %d", maxDepth)}
	}
	return doc, nil
}

func deeperThan(n *html.Node, depth int) bool {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && (depth == 0 || deeperThan(child, depth-1)) {
			return true
		}
	}
	return false
}

// fill takes the fields first, since finding the main text changes the document.
func (s *scraper) fill(c *content, doc *html.Node) (f *fault) {
	defer func() {
		if cause := recover(); cause != nil { // one page must not stop the run
			f = &fault{errorConvert, fmt.Sprint("a library failed on this page: ", cause)}
		}
	}()
	if title := titleElement.MatchFirst(doc); title != nil {
		c.title = oneLine(dom.CollectText(title))
	}
	base := baseOf(doc, c.url)
	c.fields, f = s.values(doc, base)
	if f != nil || !s.Text && !s.Markdown {
		return f
	}
	main := mainContent(doc)
	if s.Text {
		c.text = textOf(main)
	}
	if s.Markdown {
		resolveLinks(main, base)
		simplifyTables(main)
		limitSpans(main)
		text, err := s.markdown.ConvertNode(main)
		if err != nil {
			return &fault{errorConvert, err.Error()}
		}
		c.markdown = string(text)
	}
	return nil
}

func (s *scraper) values(doc *html.Node, base *weburl.Base) (all [][]string, _ *fault) {
	size := 0
	for _, field := range s.Fields {
		values := []string{}
		for _, n := range cascadia.QueryAll(doc, field.Selector) {
			value, found := valueOf(n, field.Attribute, base)
			size += len(value)
			if size > maxValues {
				return nil, &fault{errorTooLarge, fmt.Sprintf("its fields are over the limit of %d MiB", maxValues>>20)}
			} else if found {
				values = append(values, value)
			}
		}
		all = append(all, values)
	}
	return all, nil
}

func valueOf(n *html.Node, attribute string, base *weburl.Base) (value string, found bool) {
	if attribute == "" {
		return textOf(n), true
	}
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return strings.EqualFold(a.Key, attribute) })
	if i < 0 {
		return "", false
	}
	return absolute(n.Attr[i], base), true
}
