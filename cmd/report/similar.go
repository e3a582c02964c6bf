package main

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/graph"
)

const similarUsage = `report similar - list the sites and domains nearest to one

Usage: report similar [options] DOMAIN DIR...

DOMAIN is a crawled site or a domain that one links to. Writes a line for every
other crawled site and for the nearest linked domains, nearest first. Similarity
is 1 for sites that favour the same domains, and about 0 for unrelated ones.

Examples:
  report similar example.com crawls/*/
  report similar --top 0 example.com crawls/*/ | head -n 3`

func runSimilar(ctx context.Context, env cli.Env) error {
	top := 20
	env.Flags.Var(cli.Count(&top, 0), "top", "list N linked domains besides the crawled sites")
	out := outFlag(env, "standard output")
	args, crawls, err := open(env, "a domain")
	if err != nil {
		return err
	}
	g, _, err := readGraph(ctx, crawls, graph.LinksPerSite(len(crawls)))
	if err != nil {
		return err
	}
	e, err := embed(g)
	if err != nil {
		return err
	}
	url, _, _ := weburl.Typed(args[0]) // what is no URL may still be a node's name
	node := g.Find(args[0], weburl.Site(url), weburl.Domain(url))
	if node < 0 || node >= len(e.Vectors) {
		return fmt.Errorf("%q is neither a crawled site nor among the domains that they link to most; report graph lists those", args[0])
	}
	return output(env, *out, func(w io.Writer) error { return writeNearest(w, e, e.Nearest(node, top)) })
}

func writeNearest(w io.Writer, e *graph.Embedding, nearest []graph.Neighbour) error {
	type line struct {
		Domain     string  `json:"domain"`
		Similarity float64 `json:"similarity"`
		Crawled    bool    `json:"crawled,omitempty"`
	}
	buffer := bufio.NewWriter(w)
	for _, n := range nearest {
		_, _ = fmt.Fprintln(buffer, report.JSON(line{e.Nodes[n.Node].Name, n.Similarity, n.Node < e.Sites})) // Flush returns its error
	}
	return buffer.Flush()
}
