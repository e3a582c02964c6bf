package audit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"pipecrawl/internal/base/weburl"
)

// lines finds the lines of things in an HTML file, a style sheet or a sitemap.
//
// A mark names a thing: "title", "second h1", or with a URL "link URL",
// "no-alt URL". A check's at is a mark, or if it ends in a space, one that the
// finding's target completes. The first line with a mark counts.
type lines struct {
	base  weburl.Base
	read  func() ([]byte, error)
	marks map[string]int

	tokens *html.Tokenizer
	raw    []byte // of the current token
	line   int    // on which it starts

	open     string // the last start tag
	jsonLD   int    // the line of that tag, if it opens structured data
	headings int
	hasBase  bool
	anchor   struct { // an open <a> that has no name so far
		href string
		line int
	}
}

func newLines(url string, read func() ([]byte, error)) *lines {
	return &lines{base: weburl.NewBase(url, nil), read: read, marks: map[string]int{}, line: 1}
}

// find returns 1 for what has no place of its own, and 0 if the file no longer has the thing.
func (l *lines) find(at, target string) int {
	if at == "" {
		return 1
	}
	if !strings.HasSuffix(at, " ") {
		return cmp.Or(l.until(at), 1)
	}
	if line := l.until(at + target); line != 0 {
		return line
	}
	return l.marks[at+withoutParameters(target)]
}

// withoutParameters lets a link be found whose tracking parameters the crawl stripped.
func withoutParameters(url string) string {
	url, fragment, _ := strings.Cut(url, "#")
	path, _, _ := strings.Cut(withoutQuery(url), ";")
	return path + "?#" + fragment
}

func (l *lines) until(mark string) int {
	if l.tokens == nil {
		text, _ := l.read() // a file that is gone has no marks
		l.tokens = html.NewTokenizer(bytes.NewReader(text))
	}
	for l.marks[mark] == 0 && l.next() {
	}
	return l.marks[mark]
}

func (l *lines) next() bool {
	l.line += bytes.Count(l.raw, []byte("\n"))
	kind := l.tokens.Next()
	l.raw = append(l.raw[:0], l.tokens.Raw()...) // the tokenizer decodes in place
	switch kind {
	case html.ErrorToken:
		l.raw = nil
		return false
	case html.StartTagToken, html.SelfClosingTagToken:
		l.start(l.tokens.Token())
	case html.EndTagToken:
		if name, _ := l.tokens.TagName(); string(name) == "a" {
			l.closeAnchor()
		}
		l.open, l.jsonLD = "/", 0
	case html.TextToken:
		l.text(l.tokens.Text())
	}
	return true
}

func (l *lines) mark(mark string, line int) {
	if l.marks[mark] == 0 {
		l.marks[mark] = line
	}
}

// markURL marks a URL as it is written, and in each form in which a finding may name it.
func (l *lines) markURL(prefix, href string, line int) {
	l.mark(prefix+weburl.Redact(href), line)
	url, err := l.base.Resolve(href)
	if err != nil {
		if strings.HasPrefix(href, "data:") {
			l.mark(prefix+"data:", line)
		}
		return
	}
	forms := []string{url}
	if _, fragment, found := strings.Cut(href, "#"); found {
		forms = append(forms, url+"#"+showFragment(fragment))
	}
	for _, form := range forms {
		l.mark(prefix+form, line)
		if strings.ContainsAny(url, "?;") {
			l.mark(prefix+withoutParameters(form), line)
		}
	}
}

// lineOf returns the line of a text within the current token.
func (l *lines) lineOf(text string) int {
	before, _, _ := strings.Cut(text, "&") // which may be written as a reference
	return l.line + bytes.Count(l.raw[:max(bytes.Index(l.raw, []byte(before)), 0)], []byte("\n"))
}

func (l *lines) start(t html.Token) {
	attributes := map[string]string{}
	for _, a := range slices.Backward(t.Attr) {
		attributes[a.Key] = a.Val
	}
	l.open = t.Data
	l.element(t.Data, attributes)
	for _, a := range t.Attr {
		switch a.Key {
		case "href", "xlink:href", "src", "data", "poster":
			if t.Data != "base" {
				l.markURL("link ", a.Val, l.lineOf(a.Val))
			}
		case "srcset", "imagesrcset":
			for word := range strings.FieldsSeq(a.Val) {
				_, afterWidth, _ := strings.Cut(word, ",")
				l.markURL("link ", strings.TrimRight(word, ","), l.lineOf(word))
				l.markURL("link ", cmp.Or(afterWidth, word), l.lineOf(word))
			}
		case "style":
			l.style([]byte(a.Val), l.lineOf(a.Val))
		case "alt", "aria-label", "aria-labelledby", "title":
			if strings.TrimSpace(a.Val) != "" {
				l.anchor.line = 0
			}
		}
	}
}

var refreshURL = regexp.MustCompile(`(?i)^[\s\d.]*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)`)

func (l *lines) element(name string, attributes map[string]string) {
	href, hasHref := attributes["href"]
	switch name {
	case "html", "head", "title", "body":
		l.mark(name, l.line)
	case "noscript", "noframes":
		l.tokens.NextIsNotRawText()
	case "base":
		if hasHref && !l.hasBase {
			l.base, l.hasBase = l.base.Rebase(href), true
		}
	case "h1":
		l.headings++
		if l.headings == 2 {
			l.mark("second h1", l.line)
		}
	case "meta":
		if name := strings.ToLower(attributes["name"]); name == "description" || name == "robots" {
			l.mark(name, l.line)
		}
		if m := refreshURL.FindStringSubmatch(attributes["content"]); m != nil && strings.EqualFold(attributes["http-equiv"], "refresh") {
			l.markURL("link ", m[1], l.line)
		}
	case "link":
		if slices.Contains(strings.Fields(strings.ToLower(attributes["rel"])), "canonical") {
			l.markURL("canonical ", href, l.line)
		} else if _, has := attributes["hreflang"]; has {
			l.markURL("hreflang ", href, l.line)
		}
	case "script":
		if strings.Contains(strings.ToLower(attributes["type"]), "ld+json") {
			l.jsonLD = l.line
		}
	case "img":
		if _, has := attributes["alt"]; !has {
			l.markURL("no-alt ", attributes["src"], l.line)
		}
	case "a":
		l.closeAnchor()
		if hasHref {
			l.anchor.href, l.anchor.line = href, l.line
		}
	}
}

func (l *lines) closeAnchor() {
	if l.anchor.line != 0 {
		l.markURL("empty ", l.anchor.href, l.anchor.line)
	}
	l.anchor.line = 0
}

func (l *lines) text(text []byte) {
	if len(bytes.TrimSpace(text)) == 0 {
		return
	}
	l.anchor.line = 0
	switch {
	case l.open == "loc":
		l.markURL("link ", string(text), l.lineOf(string(bytes.TrimSpace(text))))
	case l.open == "style", l.open == "": // a style sheet is text before any tag
		l.style(text, l.line)
	case l.jsonLD != 0 && !json.Valid(text):
		l.mark("jsonld", l.jsonLD)
	}
}

var styleURL = regexp.MustCompile(`(?i)(?:url\(|@import)\s*(?:"([^"]*)"|'([^']*)')|url\(\s*([^\s)]*)`)

func (l *lines) style(css []byte, line int) {
	for text := range bytes.Lines(css) {
		for _, m := range styleURL.FindAllSubmatch(text, -1) {
			l.markURL("link ", string(slices.Concat(m[1], m[2], m[3])), line)
		}
		line++
	}
}
