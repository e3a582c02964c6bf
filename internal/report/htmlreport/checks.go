package htmlreport

import (
	"fmt"
	"strings"

	"pipecrawl/internal/record"
	"pipecrawl/internal/report"
)

// How much a finding matters.
const (
	fix     = "fix"
	improve = "improve"
	look    = "look"
)

// A check is one kind of fault. The report shows its query as it was run.
type check struct {
	ID, Severity string
	Title        string
	Passed       string // what to say if there is none; "" says nothing
	Unit         string // what a row is, in the form that report.Count takes
	Advice       string
	Query        string
	Relation     string // what the related pages are to a row

	// row describes a result. Results that follow each other with one key make one row.
	row     func(h *hit) (key string, r row)
	applies func(*site) bool // nil is always
}

// A hit is one result of a check's query, which fills the fields that it names.
type hit struct {
	url, from, anchor, fault, path, finalURL, title, hash string
	status, hops, depth, pages                            int

	origin string
}

func (h *hit) fields() map[string]any {
	return map[string]any{
		"url": &h.url, "from_url": &h.from, "anchor": &h.anchor, "error": &h.fault,
		"path": &h.path, "final_url": &h.finalURL, "title": &h.title, "hash": &h.hash,
		"status": &h.status, "hops": &h.hops, "depth": &h.depth, "pages": &h.pages,
	}
}

func (h *hit) link(url string) link { return linkTo(url, h.origin) }

// about returns a row for the hit's URL, with the page that links to it if the query gives one.
func (h *hit) about(tag, note string) (string, row) {
	r := row{Subject: h.link(h.url), Tag: tag, Note: note}
	if h.fault == record.ErrorInvalid {
		r.Subject.Href = ""
	}
	if h.from != "" {
		r.Related = []related{{h.link(h.from), clip(h.anchor)}}
	}
	return h.url, r
}

func answered(h *hit) (string, row) {
	note := ""
	if h.finalURL != "" && h.fault != record.ErrorRedirectLoop {
		note = "after redirecting to " + h.link(h.finalURL).Text
	}
	return h.about(report.Answer(h.status, h.fault), note)
}

func chained(h *hit) (string, row) {
	return h.about(report.Count(h.hops, "hop(s)"), h.arrows())
}

func (h *hit) arrows() (arrows string) {
	for url := range strings.FieldsSeq(h.path) {
		arrows += " → " + h.link(url).Text
	}
	return strings.TrimSpace(arrows)
}

func titled(h *hit) (string, row) { return h.about("", clip(h.title)) }

func alike(h *hit, key string) (string, row) {
	subject := link{Text: "“" + clip(h.title) + "”"}
	if h.title == "" {
		subject.Text = "(no title)"
	}
	return key, row{Subject: subject, Tag: report.Count(h.pages, "page(s)"), Related: []related{{link: h.link(h.url)}}}
}

const deep = 4

var checks = []check{{
	ID: "broken", Severity: fix, Title: "Broken links", Passed: "No broken links", Unit: "dead URL(s)", Relation: "Linked from",
	Advice: "Visitors who follow these links get an error. Correct the link, or redirect the old address to the new one. The most linked come first.",
	Query:  "SELECT url, status, error, final_url, from_url, anchor FROM broken_links\nWHERE NOT external ORDER BY inlinks DESC, url, from_url",
	row:    answered,
}, {
	ID: "dead-starts", Severity: fix, Title: "Dead start URLs", Unit: "URL(s)",
	Advice: "The crawl was told to start at these addresses, and they do not work.",
	Query:  "SELECT url, status, error FROM pages\nWHERE level = 0 AND verdict = 'dead' AND location IS NULL ORDER BY url",
	row:    answered,
}, {
	ID: "loops", Severity: fix, Title: "Redirect loops", Passed: "No redirect loops", Unit: "URL(s)",
	Advice: "These redirects never arrive at a page, so a browser gives up with an error.",
	Query:  "SELECT url, path FROM redirects WHERE final_error = 'redirect-loop' ORDER BY url",
	row:    func(h *hit) (string, row) { return h.about("loop", h.arrows()) },
}, {
	ID: "broken-outbound", Severity: fix, Title: "Broken outbound links", Passed: "No broken outbound links", Unit: "dead URL(s)", Relation: "Linked from",
	Advice:  "These pages on other sites are gone, or their servers are. Link to a replacement or an archived copy.",
	Query:   "SELECT url, status, error, final_url, from_url, anchor FROM broken_links\nWHERE external ORDER BY inlinks DESC, url, from_url",
	row:     answered,
	applies: (*site).Checked,
}, {
	ID: "sitemap-dead", Severity: fix, Title: "Dead sitemap entries", Passed: "No dead sitemap entries", Unit: "entr(y|ies)",
	Advice:  "The site’s sitemap sends search engines to pages that do not work. Take them out of it, or bring them back.",
	Query:   "SELECT url, final_status AS status, final_error AS error, final_url FROM sitemap_entries\nWHERE verdict = 'dead' ORDER BY url",
	row:     answered,
	applies: (*site).hasSitemap,
}, {
	ID: "chains", Severity: improve, Title: "Redirect chains", Passed: "No redirect chains", Unit: "chain(s)", Relation: "Linked from",
	Advice: "Every hop is one more wait. Point the link, or the first redirect, straight at the end of the chain.",
	Query: "SELECT r.url, hops, path, from_url, anchor\nFROM redirects r LEFT JOIN internal_links l ON l.url = r.url AND l.kind <> 'redirect'\n" +
		"WHERE hops > 1 AND final_error IS NOT 'redirect-loop' AND (from_url IS NOT NULL OR inlinks = 0)\nORDER BY hops DESC, r.url, from_url",
	row: chained,
}, {
	ID: "orphans", Severity: improve, Title: "Orphan pages", Passed: "No orphan pages", Unit: "page(s)",
	Advice:  "Only the sitemap leads to these pages: following links from the start never reaches them. Link to them, or retire them.",
	Query:   "SELECT url, title FROM pages WHERE orphan ORDER BY url",
	row:     titled,
	applies: func(s *site) bool { return s.Exhaustive() && s.hasSitemap() },
}, {
	ID: "sitemap-noindex", Severity: improve, Title: "Sitemap entries marked noindex", Passed: "No noindex pages in the sitemap", Unit: "entr(y|ies)",
	Advice:  "The sitemap asks search engines to index these pages, and the pages ask them not to. One of the two is wrong.",
	Query:   "SELECT url FROM sitemap_entries WHERE noindex ORDER BY url",
	row:     func(h *hit) (string, row) { return h.about("noindex", "") },
	applies: (*site).hasSitemap,
}, {
	ID: "duplicates", Severity: improve, Title: "Duplicate content", Passed: "No duplicate content", Unit: "text(s)", Relation: "The same text at",
	Advice: "These pages have the same visible text and name no other as canonical. Keep one address, and redirect the rest or give them a canonical link.",
	Query: "SELECT hash, pages, url, title FROM (SELECT hash, url, title, count(*) OVER (PARTITION BY hash) AS pages\n" +
		"  FROM pages WHERE indexable AND hash IS NOT NULL AND (rendered OR NOT needs_js))\nWHERE pages > 1 ORDER BY pages DESC, hash, url",
	row: func(h *hit) (string, row) { return alike(h, h.hash) },
}, {
	ID: "no-title", Severity: improve, Title: "Missing titles", Passed: "Every page has a title", Unit: "page(s)",
	Advice: "Without a title a page shows as a bare address in tabs, bookmarks and search results.",
	Query:  "SELECT url FROM pages WHERE indexable AND title IS NULL ORDER BY inlinks DESC, url",
	row:    titled,
}, {
	ID: "same-title", Severity: improve, Title: "Duplicate titles", Passed: "No duplicate titles", Unit: "title(s)", Relation: "Used by",
	Advice: "Pages that share a title cannot be told apart in tabs and search results.",
	Query: "SELECT title, pages, url FROM (SELECT title, url, count(*) OVER (PARTITION BY title) AS pages\n" +
		"  FROM pages WHERE indexable AND title IS NOT NULL)\nWHERE pages > 1 ORDER BY pages DESC, title, url",
	row: func(h *hit) (string, row) { return alike(h, h.title) },
}, {
	ID: "deep", Severity: look, Title: "Deep pages", Passed: "No deep pages", Unit: "page(s)",
	Advice: fmt.Sprintf("It takes %d clicks or more to get here from the start. If a page matters, link to it from higher up.", deep),
	Query:  fmt.Sprintf("SELECT url, depth, title FROM pages WHERE indexable AND depth >= %d ORDER BY depth DESC, url", deep),
	row:    func(h *hit) (string, row) { return h.about(fmt.Sprint("depth ", h.depth), clip(h.title)) },
}, {
	ID: "refused", Severity: look, Title: "Would not tell us", Unit: "URL(s)",
	Advice: "These are closed to crawlers or ask for a sign-in. They may well work for a person, so none of them counts as broken.",
	Query:  "SELECT url, status, error, final_url FROM refused ORDER BY external, inlinks DESC, url",
	row:    answered,
}}
