package main

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/report/graph"
)

const graphUsage = `report graph - write which site links to which domain

Usage: report graph [options] DIR...

The nodes are the crawled sites and the domains that they link to; an edge's
weight is its references. As tsv it is an embedding: a line for each node, its
name and then a vector, where sites that favour the same domains lie near each
other. That takes two sites or more.

Examples:
  report graph --out sites.graphml crawls/*/
  report graph --format dot --top 20 crawls/example.com | dot -Tsvg > domains.svg
  report graph --out vectors.tsv crawls/*/`

func runGraph(ctx context.Context, env cli.Env) error {
	format := env.Flags.String("format", "", "write `FORMAT`: graphml, dot or tsv (default: by the ending of --out, else graphml)")
	var top int
	env.Flags.Var(cli.Count(&top, 1), "top", "take each site's N most referenced domains (default: up to 5000, fewer with many sites)")
	out := outFlag(env, "standard output")
	_, crawls, err := open(env)
	if err != nil {
		return err
	}
	endings := map[string]string{".dot": "dot", ".gv": "dot", ".tsv": "tsv"}
	write, known := graphFormats[cmp.Or(strings.ToLower(*format), endings[strings.ToLower(filepath.Ext(*out))], "graphml")]
	if !known {
		return cli.Usagef("unknown --format %q; use graphml, dot or tsv", *format)
	}
	g, cut, err := readGraph(ctx, crawls, cmp.Or(top, graph.LinksPerSite(len(crawls))))
	if err != nil {
		return err
	}
	if cut > 0 && top == 0 {
		env.Warn("left out the %s with the fewest references; a higher --top keeps them", report.Count(cut, "edge(s)"))
	}
	return output(env, *out, func(w io.Writer) error { return write(g, w) })
}

var graphFormats = map[string]func(*graph.Graph, io.Writer) error{
	"graphml": (*graph.Graph).WriteGraphML,
	"dot":     (*graph.Graph).WriteDOT,
	"tsv": func(g *graph.Graph, w io.Writer) error {
		e, err := embed(g)
		if err != nil {
			return err
		}
		return e.WriteTSV(w)
	},
}

func readGraph(ctx context.Context, crawls []*report.Crawl, top int) (g *graph.Graph, cut int, err error) {
	var sites []graph.Site
	for _, c := range crawls {
		err := crawldb.With(ctx, c, func(db *crawldb.DB) error {
			site, more, err := db.Site(ctx, c, top)
			sites, cut = append(sites, site), cut+more
			return err
		})
		if err != nil {
			return nil, 0, err
		}
	}
	return graph.New(sites), cut, nil
}

func embed(g *graph.Graph) (*graph.Embedding, error) {
	if g.Sites < 2 {
		return nil, cli.Usagef("one site has nothing to be compared with; name the crawls of two or more")
	}
	return g.Embed()
}
