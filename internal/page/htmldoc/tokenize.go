package htmldoc

import (
	"strings"

	"golang.org/x/net/html"
)

// A tag is a start tag.
type tag struct {
	name        string // in lower case, as are the names of the attributes
	attributes  []attribute
	selfClosing bool
	encoded     bool // the values are as written, and are decoded when asked for
}

type attribute struct{ name, value string }

// maxAttributes bounds the memory of a tag that never ends.
const maxAttributes = 1000

func (t *tag) add(a attribute) {
	if len(t.attributes) < maxAttributes {
		t.attributes = append(t.attributes, a)
	}
}

func (t *tag) lookup(name string) (string, bool) {
	for i := range t.attributes {
		if a := &t.attributes[i]; a.name == name {
			if t.encoded {
				return decodeValue(a.value), true
			}
			return a.value, true
		}
	}
	return "", false
}

func (t *tag) get(name string) string {
	value, _ := t.lookup(name)
	return value
}

func (t *tag) href() (string, bool) {
	if href, ok := t.lookup("href"); ok {
		return href, true
	}
	return t.lookup("xlink:href")
}

func (t *tag) has(name string) bool {
	_, ok := t.lookup(name)
	return ok
}

// tokenize is the plain lexer. It reads any page, and defines what scan must give.
func (p *Parser) tokenize(body string) bool {
	z := html.NewTokenizer(strings.NewReader(body))
	for read := 0; ; read += len(z.Raw()) {
		// After a tag with a host of attributes, the tokenizer is slow on every tag.
		if len(p.tag.attributes) == maxAttributes && p.state.raw == "" {
			z, p.tag.attributes = html.NewTokenizer(strings.NewReader(body[read:])), nil
		}
		z.AllowCDATA(p.state.xml || p.state.svg > 0)
		switch kind := z.Next(); {
		case kind == html.ErrorToken:
			return true
		case p.marker == nil:
			p.take(z, kind)
		case !p.marker.token(z, kind, body[read:read+len(z.Raw())]):
			return true
		}
	}
}

// take hands the tokenizer's current token to the parser.
func (p *Parser) take(z *html.Tokenizer, kind html.TokenType) {
	switch kind {
	case html.TextToken:
		p.text(strings.ReplaceAll(view(z.Text()), "\x00", ""))
	case html.EndTagToken:
		name, _ := z.TagName()
		p.end(view(name))
	case html.StartTagToken, html.SelfClosingTagToken:
		name, more := z.TagName()
		p.tag = tag{name: string(name), attributes: p.tag.attributes[:0], selfClosing: kind == html.SelfClosingTagToken}
		for more {
			var value []byte
			name, value, more = z.TagAttr()
			p.tag.add(attribute{string(name), string(value)})
		}
		// Not raw for us: noframes, which we read as a browser without frames does.
		p.start()
		if p.state.raw == "" {
			z.NextIsNotRawText()
		}
	}
}
