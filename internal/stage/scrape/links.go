package scrape

import (
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"pipecrawl/internal/base/weburl"
)

var baseElement = cascadia.MustCompile("base[href]")

// baseOf returns what a page's links are relative to, or nil if its own URL is not http or https.
func baseOf(doc *html.Node, url string) *weburl.Base {
	if _, err := weburl.Parse(url); err != nil {
		return nil
	}
	base := weburl.NewBase(url, nil)
	if n := baseElement.MatchFirst(doc); n != nil {
		base = base.Rebase(dom.GetAttributeOr(n, "href", ""))
	}
	return &base
}

// absolute returns an attribute's value. An href or src is resolved as a browser does, and keeps its fragment.
func absolute(a html.Attribute, base *weburl.Base) string {
	if base == nil || a.Key != "href" && a.Key != "src" {
		return a.Val
	}
	target, fragment := strings.TrimSpace(a.Val), ""
	if i := strings.IndexByte(target, '#'); i >= 0 {
		target, fragment = target[:i], target[i:]
	}
	url, err := base.Resolve(target)
	if err != nil {
		return a.Val // no web URL, such as mailto:
	}
	return url + fragment
}

var scriptURL = regexp.MustCompile(`(?i)^(javascript|vbscript|data):`)

// dropControl drops what browsers pass over in a scheme.
func dropControl(r rune) rune {
	if r <= ' ' {
		return -1
	}
	return r
}

// resolveLinks makes links absolute, and leaves only the text of those that would run a script.
func resolveLinks(main *html.Node, base *weburl.Base) {
	for n := range main.Descendants() {
		for i, a := range n.Attr {
			n.Attr[i].Val = absolute(a, base)
		}
		if n.Data == "a" && scriptURL.MatchString(strings.Map(dropControl, dom.GetAttributeOr(n, "href", ""))) {
			rename(n, atom.Span)
		}
	}
}
