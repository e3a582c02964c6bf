// Package htmlreport owns report.html: one file, without scripts, that makes no
// request and stays small whatever the size of the crawls.
package htmlreport

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"pipecrawl/internal/cli"
	"pipecrawl/internal/report"
)

const (
	// MaxSize is what the file stays under.
	MaxSize = 1_900_000

	mostRows    = 500 // of one list
	rowsInView  = 8   // the others are folded away
	longestURL  = 2000
	longestText = 160
)

//go:embed *.html style.css
var files embed.FS

// A document is what a template shows.
type document interface {
	// shrink drops about half of what can be dropped, and reports whether there was any.
	shrink() bool
}

// Write writes the report on one crawl, or the comparison of several. Dir is
// where the file will lie, for its links to the crawls' own reports.
func Write(ctx context.Context, w io.Writer, crawls []*report.Crawl, dir string) error {
	if len(crawls) > 1 {
		c, err := compare(ctx, crawls, dir)
		if err != nil {
			return err
		}
		return render(w, "many.html", c)
	}
	s, err := readSite(ctx, crawls[0], mostRows, (*site).readDetails)
	if err != nil {
		return err
	}
	return render(w, "site.html", s)
}

func render(w io.Writer, name string, d document) error {
	pages, err := template.New(name).Funcs(functions).ParseFS(files, name, "parts.html", "style.css")
	if err != nil {
		return err
	}
	for {
		var page bytes.Buffer
		if err := pages.Execute(&page, d); err != nil {
			return err
		} else if page.Len() <= MaxSize {
			_, err := page.WriteTo(w)
			return err
		} else if !d.shrink() {
			return errors.New("the report does not fit its size")
		}
	}
}

var functions = template.FuncMap{
	"number":  report.Number,
	"count":   report.Count,
	"inflect": report.Inflect,
	"ratio":   report.Ratio,
	"percent": percent,
	"text":    clip,
	"version": func() string { return cli.Version },
}

// clip makes a site's text fit to show: no control codes, and not too long.
func clip(s string) string {
	if letters := []rune(s); len(letters) > longestText {
		s = string(letters[:longestText]) + "…"
	}
	return cli.Printable(s)
}

func percent(part, whole int) string {
	switch share := 100 * float64(part) / float64(max(whole, 1)); {
	case share > 0 && share < 1:
		return "<1%"
	case share > 99 && share < 100:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

// A link is a URL as the report shows it, or only text where Href is empty.
type link struct{ Href, Text string }

// linkTo shortens a URL of the crawl's own origin to its path.
func linkTo(url, origin string) link {
	l := link{Text: clip(url)}
	if path, found := strings.CutPrefix(url, origin+"/"); found && origin != "" {
		l.Text = clip("/" + cmp.Or(path, " (home)"))
	}
	if len(url) <= longestURL && (strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")) {
		l.Href = url
	}
	return l
}
