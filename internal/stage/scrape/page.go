package scrape

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/htmldoc"
	"pipecrawl/internal/stage/scrape/fields"
)

// Limits on one page. The libraries' time grows faster than a page's size and depth.
const (
	maxBody   = 16 << 20
	maxTags   = htmldoc.MaxTags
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
	if fault := s.fill(&c, page.Body); fault != nil {
		return content{url: c.url, title: c.title, truncated: c.truncated, fault: fault}
	}
	return c
}

// styling matches the tags that old pages leave open by the hundred. A page that nests too deep is read without them.
var styling = regexp.MustCompile(`(?i)</?(font|span|center|b|i|u|big|small|strong|em)(\s[^<>]*)?>`)

// parse returns the tree as a browser shows it, or else as it was written. In that one, what <noscript> holds is elements.
func parse(body []byte, shown bool) (*html.Node, *fault) {
	if len(body) > maxBody || bytes.Count(body, []byte("<")) > maxTags {
		return nil, &fault{errorTooLarge, fmt.Sprintf("the page is over the limit of %d MiB or %d tags", maxBody>>20, maxTags)}
	}
	for range 2 {
		// From memory, the parser fails only on its own limit of depth.
		doc, err := html.ParseWithOptions(bytes.NewReader(body), html.ParseOptionEnableScripting(shown))
		if err == nil && shown {
			htmldoc.Compose(doc)
		}
		if err == nil && !deeperThan(doc, maxDepth) {
			return doc, nil
		}
		body = styling.ReplaceAll(body, nil)
	}
	return nil, &fault{errorTooDeep, fmt.Sprintf("its elements nest deeper than the limit of %d", maxDepth)}
}

func deeperThan(n *html.Node, depth int) bool {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && (depth == 0 || deeperThan(child, depth-1)) {
			return true
		}
	}
	return false
}

func (s *scraper) fill(c *content, body []byte) (f *fault) {
	defer func() {
		if cause := recover(); cause != nil { // one page must not stop the run
			f = &fault{errorConvert, fmt.Sprint("a library failed on this page: ", cause)}
		}
	}()
	wantsContent := s.Text || s.Markdown
	doc, f := parse(body, wantsContent && len(s.Fields) == 0)
	if f != nil {
		return f
	}
	if title := titleElement.MatchFirst(doc); title != nil {
		c.title = oneLine(dom.CollectText(title))
	}
	base := baseOf(doc, c.url)
	if c.fields, f = s.values(doc, base); f == nil && wantsContent && len(s.Fields) > 0 {
		doc, f = parse(body, true)
	}
	if f != nil || !wantsContent {
		return f
	}
	mainContent(doc, c.title)
	if s.Text {
		c.text = contentText(doc)
	}
	if s.Markdown {
		resolveLinks(doc, base)
		text, err := s.markdown.ConvertNode(doc)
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

func valueOf(n *html.Node, name string, base *weburl.Base) (value string, found bool) {
	if name == "" {
		return textOf(n), true
	}
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return strings.EqualFold(a.Key, name) })
	if i < 0 {
		return "", false
	}
	return absolute(n.Attr[i], base), true
}
