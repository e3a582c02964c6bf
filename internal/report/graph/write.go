package graph

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"strings"

	"pipecrawl/internal/base/cli"
)

const graphMLHead = `<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="label" for="node" attr.name="label" attr.type="string"/>
  <key id="crawled" for="node" attr.name="crawled" attr.type="boolean"/>
  <key id="weight" for="edge" attr.name="weight" attr.type="int"/>
  <key id="pages" for="edge" attr.name="pages" attr.type="int"/>
  <graph id="domains" edgedefault="directed">
`

// A printer leaves errors to its Flush.
type printer struct{ *bufio.Writer }

func (p printer) printf(format string, args ...any) { _, _ = fmt.Fprintf(p, format, args...) }

// WriteGraphML writes the graph for Gephi, Cytoscape or NetworkX. An edge's weight is its references.
func (g *Graph) WriteGraphML(w io.Writer) error {
	p := printer{bufio.NewWriter(w)}
	name := func(node int) string { return html.EscapeString(cli.Printable(g.Nodes[node].Name)) }
	p.printf("%s", graphMLHead)
	for i := range g.Nodes {
		p.printf(`    <node id="%s"><data key="label">%[1]s</data><data key="crawled">%t</data></node>`+"\n", name(i), i < g.Sites)
	}
	for _, e := range g.Edges {
		p.printf(`    <edge source="%s" target="%s"><data key="weight">%d</data><data key="pages">%d</data></edge>`+"\n",
			name(e.From), name(e.To), e.References, e.Pages)
	}
	p.printf("  </graph>\n</graphml>\n")
	return p.Flush()
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// WriteDOT writes the graph for Graphviz, with the crawled sites as boxes.
func (g *Graph) WriteDOT(w io.Writer) error {
	p := printer{bufio.NewWriter(w)}
	name := func(node int) string { return `"` + dotEscapes.Replace(cli.Printable(g.Nodes[node].Name)) + `"` }
	p.printf("digraph domains {\n  rankdir=LR;\n")
	for i := range g.Sites {
		p.printf("  %s [shape=box];\n", name(i))
	}
	for _, e := range g.Edges {
		p.printf("  %s -> %s [weight=%d, label=%[3]d, pages=%d];\n", name(e.From), name(e.To), e.References, e.Pages)
	}
	p.printf("}\n")
	return p.Flush()
}

// WriteTSV writes a line for each node that has a vector: its name, then the numbers.
func (e *Embedding) WriteTSV(w io.Writer) error {
	p := printer{bufio.NewWriter(w)}
	for i, vector := range e.Vectors {
		name := cli.Printable(e.Nodes[i].Name)
		if strings.IndexAny(name, `=+-@"`) == 0 {
			name = "'" + name // a host may be named like a spreadsheet's formula
		}
		p.printf("%s", name)
		for _, x := range vector {
			p.printf("\t%.6f", x)
		}
		p.printf("\n")
	}
	return p.Flush()
}
