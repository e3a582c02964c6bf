package sitemap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// maxAlternates is how many translations of one page are read or written.
const maxAlternates = 500

var errCutShort = errors.New("it breaks off before its closing tag")

// A dialect names the elements of one kind of XML sitemap.
type dialect struct {
	item, loc string
	dates     []string
	child     bool
}

// dialects go by the name of the root element, in lower case and without its prefix.
var dialects = map[string]dialect{
	"urlset":       {item: "url", loc: "loc", dates: []string{"lastmod"}},
	"sitemapindex": {item: "sitemap", loc: "loc", child: true},
	"rss":          {item: "item", loc: "link", dates: []string{"pubdate", "dc:date"}},
	"rdf":          {item: "item", loc: "link", dates: []string{"dc:date"}},
	"feed":         {item: "entry", loc: "link", dates: []string{"updated", "modified"}},
}

// An xmlParser reads XML with HTML's tokenizer. That one goes on where an XML
// parser must give up (a bare "&", a stray byte), bounds its buffer, and knows
// nothing of DTDs, so no entity is ever fetched or expanded.
type xmlParser struct {
	dialect
	tokens *html.Tokenizer
	visit  func(entry) error

	root   string // without its prefix; "" until it is found
	closed bool   // the root has ended
	inItem bool
	prefix string // of the item, which its own fields share
	nested string // the element inside the item that is being passed over
	entry  entry
	field  *string // where text belongs
	text   []byte
}

func parseXML(text io.Reader, visit func(entry) error) error {
	p := xmlParser{tokens: html.NewTokenizer(text), visit: visit}
	p.tokens.SetMaxBuf(maxToken)
	p.tokens.AllowCDATA(true)
	for {
		var err error
		switch kind := p.tokens.Next(); kind {
		case html.ErrorToken:
			if err := p.endItem(); err != nil { // its loc counts if that was whole
				return err
			}
			return p.outcome(p.tokens.Err())
		case html.TextToken:
			p.addText(p.tokens.Raw())
		case html.StartTagToken, html.SelfClosingTagToken:
			p.tokens.NextIsNotRawText()
			p.checkAmpersands(p.tokens.Raw())
			prefix, name := p.tagName()
			if err = p.start(prefix, name); err == nil && kind == html.SelfClosingTagToken {
				err = p.end(prefix, name)
			}
		case html.EndTagToken:
			err = p.end(p.tagName())
		}
		if err != nil {
			return err
		}
	}
}

func (p *xmlParser) outcome(err error) error {
	switch {
	case p.closed:
		return nil
	case errors.Is(err, html.ErrBufferExceeded):
		return errLongToken
	case err != io.EOF:
		return err
	case p.root == "":
		return errNotSitemap
	}
	return errCutShort
}

func (p *xmlParser) tagName() (prefix, name string) {
	tag, _ := p.tokens.TagName()
	name = string(tag)
	colon := strings.IndexByte(name, ':')
	return name[:colon+1], name[colon+1:]
}

func (p *xmlParser) start(prefix, name string) error {
	if !p.inItem && p.loc == "loc" && (name == "url" || name == "sitemap") { // sites put either under either root
		p.item, p.child = name, name == "sitemap"
	}
	switch {
	case p.root == "":
		return p.findRoot(name)
	case name == p.item && (!p.inItem || prefix == p.prefix):
		err := p.endItem() // if its end tag is missing
		p.inItem, p.prefix, p.closed = true, prefix, false
		return err
	case !p.inItem || p.nested != "":
	case prefix == p.prefix && name == p.loc:
		p.startLoc()
	case name == "link" && p.loc == "loc":
		if href, language := p.alternate(); href != "" && language != "" && len(p.entry.alternates) < maxAlternates {
			p.entry.alternates = append(p.entry.alternates, href)
		}
	case p.isDate(prefix, name):
		p.startField(&p.entry.lastmod)
	case name == "image" || name == "video" || name == "source": // these hold the locs and links of other things
		p.nested = name
	}
	return nil
}

// findRoot passes over other tags, which a server's warning brings, but not into an HTML page.
func (p *xmlParser) findRoot(name string) error {
	if name == "html" || name == "head" || name == "body" {
		return fmt.Errorf("%w but an HTML page", errNotSitemap)
	}
	if d, ok := dialects[name]; ok {
		p.root, p.dialect = name, d
	}
	return nil
}

func (p *xmlParser) isDate(prefix, name string) bool {
	return prefix == p.prefix && slices.Contains(p.dates, name) || slices.Contains(p.dates, prefix+name)
}

func (p *xmlParser) startLoc() {
	if p.root != "feed" {
		p.startField(&p.entry.loc)
		return
	}
	if href, _ := p.alternate(); p.entry.loc == "" {
		p.entry.loc = href
	}
}

// alternate returns the attributes of a link element whose rel is "alternate" or absent.
func (p *xmlParser) alternate() (href, language string) {
	for more := true; more; {
		var key, value []byte
		key, value, more = p.tokens.TagAttr()
		switch string(key) {
		case "href":
			href = string(bytes.TrimSpace(value[:min(len(value), maxField)]))
		case "hreflang":
			language = string(value)
		case "rel":
			if string(value) != "alternate" {
				return "", ""
			}
		}
	}
	return href, language
}

func (p *xmlParser) startField(field *string) {
	if *field == "" {
		p.field, p.text = field, p.text[:0]
	}
}

func (p *xmlParser) addText(raw []byte) {
	text, isCDATA := bytes.CutPrefix(raw, []byte("<![CDATA["))
	if !isCDATA {
		p.checkAmpersands(raw)
	}
	if p.field == nil || len(p.text) > maxField {
		return
	}
	if isCDATA {
		text = bytes.TrimSuffix(text, []byte("]]>"))
	}
	if len(p.text) == 0 {
		text = bytes.TrimSpace(text)
	}
	text = text[:min(len(text), maxField)]
	if !isCDATA && bytes.IndexByte(text, '&') >= 0 {
		text = reference.ReplaceAllFunc(text, unescape)
	}
	p.text = append(p.text, text...)
}

var (
	xmlReference = regexp.MustCompile(`&(amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);`)
	w3cDate      = regexp.MustCompile(`^\d{4}(-\d\d(-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?)?(Z|[-+]\d\d:\d\d)?)?)?$`)
)

func (p *xmlParser) checkAmpersands(raw []byte) {
	if n := bytes.Count(raw, []byte("&")); n > 0 && p.inItem && n > len(xmlReference.FindAllIndex(raw, -1)) {
		p.entry.fault = `an "&" is not written as "&amp;", so the file is not XML`
	}
}

// faultOf returns what the protocol does not allow in an entry.
func (p *xmlParser) faultOf(e entry) string {
	switch {
	case e.fault != "":
		return e.fault
	case !absoluteURL.MatchString(e.loc):
		return "the " + p.loc + " is not an absolute URL"
	case p.root == "urlset" && e.lastmod != "" && !w3cDate.MatchString(e.lastmod):
		return "the lastmod is not a date such as 2025-12-31"
	}
	return ""
}

// A reference needs its semicolon: to HTML, "?a=1&copy=2" would hold a "©".
var reference = regexp.MustCompile(`&#?\w+;`)

func unescape(ref []byte) []byte {
	text := html.UnescapeString(string(ref))
	if len(text) > 1 && strings.HasSuffix(text, ";") { // unknown, or only its start is known
		return ref
	}
	return []byte(text)
}

func (p *xmlParser) end(prefix, name string) error {
	if p.field != nil {
		*p.field, p.field = string(bytes.TrimSpace(p.text)), nil
	}
	switch {
	case name == p.nested:
		p.nested = ""
	case name == p.item && prefix == p.prefix:
		return p.endItem()
	case name == p.root:
		p.closed = true
		return p.endItem()
	}
	return nil
}

func (p *xmlParser) endItem() error {
	e := p.entry
	p.entry, p.inItem, p.nested, p.field = entry{}, false, "", nil
	if e.loc == "" {
		return nil
	}
	e.child, e.fault = p.child, p.faultOf(e)
	return p.visit(e)
}
