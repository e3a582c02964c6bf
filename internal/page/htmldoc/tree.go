package htmldoc

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"pipecrawl/internal/base/record"
)

// KeepContent removes from a tree, as Compose leaves it, all but the content and the elements
// around it. Each image gets its real URL as src, also one that stands in noscript.
func KeepContent(doc *html.Node) {
	r := treeReader{parts: map[*html.Node]int32{}, sources: map[string]bool{}}
	r.reset(new(record.Record))
	r.read(doc)
	r.prune(doc)
	for _, noscript := range r.noscripts {
		r.showImages(noscript)
	}
}

// A treeReader is a third lexer: it hands the nodes of a tree to the parser, and notes in which part each stands.
type treeReader struct {
	Parser
	parts     map[*html.Node]int32
	sources   map[string]bool // of the images that were kept
	noscripts []*html.Node
}

func tagOf(n *html.Node) tag {
	t := tag{name: strings.ToLower(n.Data)}
	for _, a := range n.Attr {
		t.add(attribute{a.Key, a.Val})
	}
	return t
}

func (r *treeReader) read(parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch n.Type {
		case html.TextNode:
			r.parts[n] = r.part()
			r.text(n.Data)
		case html.ElementNode:
			r.tag = tagOf(n)
			name := r.tag.name
			r.parts[n] = r.start()
			r.read(n)
			if !isVoid(name) {
				r.end(name)
			}
		}
	}
}

// prune reports whether anything within parent is kept.
func (r *treeReader) prune(parent *html.Node) bool {
	for _, n := range slices.Collect(parent.ChildNodes()) {
		part, isRead := r.parts[n]
		isInert := n.Type == html.ElementNode && slices.Contains([]string{"head", "title", "style", "template", "iframe", "noembed", "noframes"}, n.Data)
		switch {
		case !isRead, isInert, !r.prune(n) && !r.doc.isMain(part):
			parent.RemoveChild(n)
		case n.DataAtom == atom.Img:
			r.sources[setSource(n)] = true
		case n.DataAtom == atom.Noscript:
			r.noscripts = append(r.noscripts, n)
		}
	}
	return parent.FirstChild != nil
}

func setSource(img *html.Node) string {
	t := tagOf(img)
	source := imageSource(&t)
	if isPixel(&t) {
		source = ""
	}
	img.Attr = append(slices.DeleteFunc(img.Attr, func(a html.Attribute) bool { return a.Key == "src" }), html.Attribute{Key: "src", Val: source})
	return source
}

// showImages replaces a noscript with those of its images that the page does not have already. Each takes the place of its placeholder.
func (r *treeReader) showImages(noscript *html.Node) {
	var inner *html.Node
	if noscript.FirstChild != nil {
		inner, _ = html.Parse(strings.NewReader(noscript.FirstChild.Data)) // one that nests too deep has no images
	}
	for _, img := range elementsNamed(inner, atom.Img) {
		if source := setSource(img); source != "" && !r.sources[source] {
			r.sources[source] = true
			img.Parent.RemoveChild(img)
			removePlaceholder(noscript)
			noscript.Parent.InsertBefore(img, noscript)
		}
	}
	noscript.Parent.RemoveChild(noscript)
}

func removePlaceholder(noscript *html.Node) {
	for _, next := range []func(*html.Node) *html.Node{
		func(n *html.Node) *html.Node { return n.PrevSibling }, func(n *html.Node) *html.Node { return n.NextSibling },
	} {
		n := next(noscript)
		if n != nil && n.Type == html.TextNode && isBlank(n.Data) {
			n = next(n)
		}
		if n != nil && n.DataAtom == atom.Img && isPlaceholder(attributeOf(n, "src")) {
			n.Parent.RemoveChild(n)
			return
		}
	}
}

func isPlaceholder(source string) bool {
	name := source[strings.LastIndexByte(source, '/')+1:]
	return isInline(source) || containsAny(name, "placeholder", "blank.", "spacer.", "transparent.", "lazy")
}

func elementsNamed(root *html.Node, name atom.Atom) (all []*html.Node) {
	if root == nil {
		return nil
	}
	for n := range root.Descendants() {
		if n.DataAtom == name {
			all = append(all, n)
		}
	}
	return all
}

func attributeOf(n *html.Node, name string) string {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val
	}
	return ""
}
