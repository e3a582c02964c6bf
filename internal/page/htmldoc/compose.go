package htmldoc

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// MaxTags is the most tags of a page for which a tree is built.
const MaxTags = 500_000

// Compose puts a tree into the order in which a browser shows it: what React
// has streamed stands in place of its fallback, and shadow roots have their slots filled.
func Compose(doc *html.Node) {
	placeStreamed(doc)
	fillSlots(doc)
}

// composed returns a page's markup in the order shown, or nil if it is too large or too deep for a tree.
func composed(body []byte) []byte {
	if bytes.Count(body, []byte("<")) > MaxTags {
		return nil
	}
	doc, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return nil
	}
	Compose(doc)
	var b bytes.Buffer
	if html.Render(&b, doc) != nil {
		return nil
	}
	return b.Bytes()
}

// needsComposing takes a template's tag.
func needsComposing(t *tag) bool {
	return t.has("shadowrootmode") || containsAny(t.get("id"), "B:", "P:")
}

// React's server sends a late part in a hidden element, and then a call that moves it:
// $RC or $RR (boundary, part) replaces a fallback, and $RS (part, placeholder) fills a gap.
var reactCall = regexp.MustCompile(`\$R([CRS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']`)

const maxStreamed = 5000 // parts of one page

func placeStreamed(doc *html.Node) {
	byID := map[string]*html.Node{}
	var calls [][]string
	for n := range doc.Descendants() {
		if id := attributeOf(n, "id"); strings.Contains(id, ":") {
			byID[id] = n
		}
		if n.DataAtom == atom.Script && n.FirstChild != nil {
			calls = append(calls, reactCall.FindAllStringSubmatch(n.FirstChild.Data, maxStreamed-len(calls))...)
		}
	}
	for _, call := range calls {
		place, part := byID[call[2]], byID[call[3]]
		if call[1] == "S" {
			place, part = part, place
		}
		if !canMove(part, place) {
			continue
		}
		part.Parent.RemoveChild(part)
		if call[1] != "S" {
			removeFallback(place)
		}
		moveChildren(part, place.Parent, place)
		place.Parent.RemoveChild(place)
	}
}

func canMove(part, place *html.Node) bool {
	return part != nil && place != nil && part != place && part.Parent != nil && place.Parent != nil &&
		!slices.Contains(slices.Collect(place.Ancestors()), part)
}

// removeFallback removes what follows a boundary's template, up to the comment that ends the boundary.
func removeFallback(template *html.Node) {
	for depth, n := 0, template.NextSibling; n != nil; n = template.NextSibling {
		switch {
		case n.Type != html.CommentNode:
		case n.Data == "/$" && depth == 0:
			return
		case n.Data == "/$":
			depth--
		case strings.HasPrefix(n.Data, "$"):
			depth++
		}
		n.Parent.RemoveChild(n)
	}
}

// moveChildren appends them if before is nil.
func moveChildren(from, to, before *html.Node) {
	for n := from.FirstChild; n != nil; n = from.FirstChild {
		from.RemoveChild(n)
		to.InsertBefore(n, before)
	}
}

// fillSlots takes a host before those within it, so that a slot can be handed on to an inner one.
func fillSlots(host *html.Node) {
	for n := range host.ChildNodes() {
		if n.DataAtom == atom.Template && attributeOf(n, "shadowrootmode") != "" {
			attach(n, host)
			break
		}
	}
	for _, n := range slices.Collect(host.ChildNodes()) {
		fillSlots(n)
		if n.DataAtom == atom.Slot {
			moveChildren(n, host, n)
			host.RemoveChild(n)
		}
	}
}

// attach makes a shadow root the host's children. Those that no slot takes stay, hidden, for their links.
func attach(root, host *html.Node) {
	host.RemoveChild(root)
	slots, filled := map[string]*html.Node{}, map[*html.Node]bool{}
	findSlots(root, slots)
	unshown := &html.Node{Type: html.ElementNode, Data: "x-unslotted", Attr: []html.Attribute{{Key: "hidden"}}}
	for n := host.FirstChild; n != nil; n = host.FirstChild {
		host.RemoveChild(n)
		slot := slots[attributeOf(n, "slot")]
		if slot == nil || n.Type == html.CommentNode {
			unshown.AppendChild(n)
			continue
		}
		if !filled[slot] {
			filled[slot] = true
			moveChildren(slot, unshown, nil)
		}
		slot.AppendChild(n)
	}
	moveChildren(root, host, nil)
	if unshown.FirstChild != nil {
		host.AppendChild(unshown)
	}
}

// findSlots notes the first of each name.
func findSlots(parent *html.Node, slots map[string]*html.Node) {
	for n := range parent.ChildNodes() {
		if name := attributeOf(n, "name"); n.DataAtom == atom.Slot && slots[name] == nil {
			slots[name] = n
		}
		if n.DataAtom != atom.Template {
			findSlots(n, slots)
		}
	}
}
