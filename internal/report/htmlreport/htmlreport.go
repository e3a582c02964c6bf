// Package htmlreport owns report.html: one file that makes no request, works
// without its script, and stays small whatever the size of the crawls.
package htmlreport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
)

const (
	// MaxSize is what the file stays under.
	MaxSize = 5_000_000

	margin = 200_000 // for the last entries of the lists, and the notes on what is cut
)

//go:embed *.html style.css
var files embed.FS

//go:embed table.js
var script string

// Options say what a report is called and where it will be.
type Options struct {
	Title string
	Dir   string // for its links to the crawls' own reports
}

// Write writes the report on one crawl, or the comparison of several.
func Write(ctx context.Context, w io.Writer, crawls []*report.Crawl, opts Options) (err error) {
	var page []byte
	if len(crawls) > 1 {
		page, err = writeComparison(ctx, crawls, opts)
	} else {
		page, err = writeSite(ctx, crawls[0], opts.Title)
	}
	if err == nil {
		_, err = w.Write(page)
	}
	return err
}

func writeSite(ctx context.Context, c *report.Crawl, title string) ([]byte, error) {
	s, err := readSite(ctx, c, func(s *site, db *crawldb.DB) error {
		s.Title = cmp.Or(title, c.Settings.Title)
		return s.readDetails(ctx, db, MaxSize-margin)
	})
	if err != nil {
		return nil, err
	}
	return render("site.html", s)
}

func render(name string, document any) ([]byte, error) {
	pages, err := template.New(name).Funcs(functions).ParseFS(files, name, "parts.html", "sections.html", "traffic.html", "style.css")
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = pages.Execute(&page, document)
	return page.Bytes(), err
}

var functions = template.FuncMap{
	"number":  report.Number,
	"count":   report.Count,
	"inflect": report.Inflect,
	"ratio":   report.Ratio,
	"percent": report.Percent,
	"join":    strings.Join,
	"text":    clip,
	"host":    func(name string) string { return clip(decodedHost(name)) },
	"address": origin("").Link,
	"version": func() string { return cli.Version },
	"script":  func() template.HTML { return template.HTML("<script>" + script + "</script>") },
	"scriptSum": func() string {
		sum := sha256.Sum256([]byte(script))
		return base64.StdEncoding.EncodeToString(sum[:])
	},
}
