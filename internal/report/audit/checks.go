package audit

import (
	"context"
	"fmt"

	"pipecrawl/internal/report"
	"pipecrawl/internal/report/crawldb"
	"pipecrawl/internal/verdict"
)

const deep = 4

func answer(f *Finding) string { return verdict.Answer(f.Status, f.Error) }
func pages(f *Finding) string  { return report.Count(f.Pages, "page(s)") }

// Checks lists every check, the worst first.
var Checks = []Check{{
	ID: "broken", Severity: Fix, Title: "Broken links", Passed: "No broken links", Unit: "dead URL(s)", Relation: "Linked from",
	Advice: "Visitors who follow these links get an error. Correct the link, or redirect the old address to the new one. The most linked come first.",
	Query:  "SELECT url, status, error, final_url, from_url, anchor FROM broken_links\nWHERE NOT external ORDER BY inlinks DESC, url, from_url",
	label:  answer,
}, {
	ID: "dead-starts", Severity: Fix, Title: "Dead start URLs", Unit: "URL(s)",
	Advice: "The crawl was told to start at these addresses, and they do not work.",
	Query:  "SELECT url, status, error FROM pages\nWHERE level = 0 AND verdict = 'dead' AND location IS NULL ORDER BY url",
	label:  answer,
}, {
	ID: "loops", Severity: Fix, Title: "Redirect loops", Passed: "No redirect loops", Unit: "URL(s)",
	Advice: "These redirects never arrive at a page, so a browser gives up with an error.",
	Query:  "SELECT url, path FROM redirects WHERE final_error = 'redirect-loop' ORDER BY url",
	label:  func(*Finding) string { return "loop" },
}, {
	ID: "broken-outbound", Severity: Fix, Title: "Broken outbound links", Passed: "No broken outbound links", Unit: "dead URL(s)", Relation: "Linked from", NeedsOutbound: true,
	Advice: "These pages on other sites are gone, or their servers are. Link to a replacement or an archived copy.",
	Query:  "SELECT url, status, error, final_url, from_url, anchor FROM broken_links\nWHERE external ORDER BY inlinks DESC, url, from_url",
	label:  answer,
}, {
	ID: "sitemap-dead", Severity: Fix, Title: "Dead sitemap entries", Passed: "No dead sitemap entries", Unit: "entr(y|ies)", NeedsSitemap: true,
	Advice: "The site’s sitemap sends search engines to pages that do not work. Take them out of it, or bring them back.",
	Query:  "SELECT url, final_status AS status, final_error AS error, final_url FROM sitemap_entries\nWHERE verdict = 'dead' ORDER BY url",
	label:  answer,
}, {
	ID: "chains", Severity: Improve, Title: "Redirect chains", Passed: "No redirect chains", Unit: "chain(s)", Relation: "Linked from",
	Advice: "Every hop is one more wait. Point the link, or the first redirect, straight at the end of the chain.",
	Query: "SELECT r.url, hops, path, from_url, anchor\nFROM redirects r LEFT JOIN internal_links l ON l.url = r.url AND l.kind <> 'redirect'\n" +
		"WHERE hops > 1 AND final_error IS NOT 'redirect-loop' AND (from_url IS NOT NULL OR inlinks = 0)\nORDER BY hops DESC, r.url, from_url",
	label: func(f *Finding) string { return report.Count(f.Hops, "hop(s)") },
}, {
	ID: "orphans", Severity: Improve, Title: "Orphan pages", Passed: "No orphan pages", Unit: "page(s)", NeedsSitemap: true, NeedsAllLinks: true,
	Advice: "Only the sitemap leads to these pages: following links from the start never reaches them. Link to them, or retire them.",
	Query:  "SELECT url, title FROM pages WHERE orphan ORDER BY url",
}, {
	ID: "sitemap-noindex", Severity: Improve, Title: "Sitemap entries marked noindex", Passed: "No noindex pages in the sitemap", Unit: "entr(y|ies)", NeedsSitemap: true,
	Advice: "The sitemap asks search engines to index these pages, and the pages ask them not to. One of the two is wrong.",
	Query:  "SELECT url FROM sitemap_entries WHERE noindex ORDER BY url",
	label:  func(*Finding) string { return "noindex" },
}, {
	ID: "duplicates", Severity: Improve, Title: "Duplicate content", Passed: "No duplicate content", Unit: "text(s)", Relation: "The same text at",
	Advice: "These pages have the same visible text and name no other as canonical. Keep one address, and redirect the rest or give them a canonical link.",
	Query: "SELECT hash, pages, url, title FROM (SELECT hash, url, title, count(*) OVER (PARTITION BY hash) AS pages\n" +
		"  FROM pages WHERE indexable AND hash IS NOT NULL AND (rendered OR NOT needs_js))\nWHERE pages > 1 ORDER BY pages DESC, hash, url",
	label: pages,
}, {
	ID: "no-title", Severity: Improve, Title: "Missing titles", Passed: "Every page has a title", Unit: "page(s)",
	Advice: "Without a title a page shows as a bare address in tabs, bookmarks and search results.",
	Query:  "SELECT url FROM pages WHERE indexable AND title IS NULL ORDER BY inlinks DESC, url",
}, {
	ID: "same-title", Severity: Improve, Title: "Duplicate titles", Passed: "No duplicate titles", Unit: "title(s)", Relation: "Used by",
	Advice: "Pages that share a title cannot be told apart in tabs and search results.",
	Query: "SELECT title, pages, url FROM (SELECT title, url, count(*) OVER (PARTITION BY title) AS pages\n" +
		"  FROM pages WHERE indexable AND title IS NOT NULL)\nWHERE pages > 1 ORDER BY pages DESC, title, url",
	label: pages,
}, {
	ID: "deep", Severity: Look, Title: "Deep pages", Passed: "No deep pages", Unit: "page(s)",
	Advice: fmt.Sprintf("It takes %d clicks or more to get here from the start. If a page matters, link to it from higher up.", deep),
	Query:  fmt.Sprintf("SELECT url, depth, title FROM pages WHERE indexable AND depth >= %d ORDER BY depth DESC, url", deep),
	label:  func(f *Finding) string { return fmt.Sprint("depth ", f.Depth) },
}, {
	ID: "refused", Severity: Look, Title: "Would not tell us", Unit: "URL(s)",
	Advice: "These are closed to crawlers or ask for a sign-in. They may well work for a person, so none of them counts as broken.",
	Query:  "SELECT url, status, error, final_url FROM refused ORDER BY external, inlinks DESC, url",
	label:  answer,
}}

// How much a finding matters.
const (
	Fix     = "fix"
	Improve = "improve"
	Look    = "look"
)

// Each calls visit with everything that the check finds.
func (c *Check) Each(ctx context.Context, db *crawldb.DB, visit func(*Finding) error) error {
	var f Finding
	columns := map[string]any{
		"url": &f.URL, "from_url": &f.From, "anchor": &f.Anchor, "error": &f.Error,
		"path": &f.Path, "final_url": &f.FinalURL, "title": &f.Title, "hash": &f.Hash,
		"status": &f.Status, "hops": &f.Hops, "depth": &f.Depth, "pages": &f.Pages,
	}
	return db.EachByName(ctx, crawldb.Q(c.Query), columns, func() error {
		if c.label != nil {
			f.Label = c.label(&f)
		}
		return visit(&f)
	})
}
