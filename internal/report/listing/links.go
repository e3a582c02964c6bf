package listing

import (
	"io"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
)

// A Link is a link record, with the status and the error of its target.
type Link struct {
	*record.Record
	Verdict  string // at the end of the target's redirects
	FinalURL string
}

var linkColumns = []column[Link]{
	{name: "from", text: true, value: func(l Link) any { return l.From }},
	{name: "url", text: true, value: func(l Link) any { return l.URL }},
	{name: "status", text: true, value: func(l Link) any { return unlessZero(l.Status) }},
	{name: "error", text: true, value: func(l Link) any { return l.Error }},
	{name: "verdict", added: true, text: true, value: func(l Link) any { return l.Verdict }},
	{name: "final_url", added: true, value: func(l Link) any { return l.FinalURL }},
	{name: "anchor", text: true, value: func(l Link) any { return l.Anchor }},
	{name: "kind", value: func(l Link) any { return l.Kind }},
	{name: "rel", value: func(l Link) any { return l.Rel }},
	{name: "place", value: func(l Link) any { return l.Place }},
	{name: "external", value: func(l Link) any { return l.External }},
	{name: "skip", value: func(l Link) any { return l.Skip }},
}

// NewLinkWriter returns a Writer of links.
func NewLinkWriter(out io.Writer, format string) *Writer[Link] {
	return newWriter(out, format, linkColumns, func(l Link) *record.Record { return l.Record })
}

// Links calls visit for each link to one of the URLs in to, and from one of those in from. Nil allows any.
func Links(c *report.Crawl, to, from []string, visit func(Link) error) error {
	r, err := c.Result()
	if err != nil {
		return err
	}
	allows := func(urls []string, url string) bool { return urls == nil || slices.Contains(urls, url) }
	judge := func(link *record.Record) error {
		if !allows(to, link.URL) || !allows(from, link.From) {
			return nil
		} else if link.Skip == record.SkipInvalid {
			return visit(Link{Record: link, Verdict: verdict.Dead})
		} else if link.External && !r.Outbound {
			return visit(Link{Record: link, Verdict: verdict.Unchecked})
		}
		target, err := r.Entry(link.URL)
		if err != nil {
			return err
		} else if target == nil {
			return visit(Link{Record: link, Verdict: verdict.Unchecked})
		}
		link.Status, link.Error = target.Status, target.Error
		return visit(Link{link, target.End.Verdict, target.End.URL()})
	}
	return c.Each(crawldir.Links, func(_ int, links *record.Reader) error { return links.EachLink(judge) })
}
