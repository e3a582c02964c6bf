package htmlreport

import (
	"html/template"
	"regexp"
	"strings"
)

// limitsInWords stand for the options that are the subject of a sentence.
var limitsInWords = strings.NewReplacer("at --max-pages", "at its limit of URLs,", "down to --max-depth", "down to a depth of", "beyond --max-depth", "beyond the crawl’s depth",
	"by --include or --exclude", "by the crawl’s filters")

var namesCommand = regexp.MustCompile(`(^|\s)--[a-z]|^report [a-z]+ `)

// Plain shows a sentence of the summary or the audit. Its clauses that name an option or a command
// are hidden until the reader asks for them, since they are for whoever runs the crawl.
func (o origin) Plain(text string) template.HTML {
	m := &markup{origin: o}
	for i, clause := range strings.Split(limitsInWords.Replace(text), "; ") {
		switch isCommand := namesCommand.MatchString(clause); {
		case i == 0 && isCommand && strings.HasPrefix(clause, "crawl with "):
			m.tags("not asked for in this crawl").wrap("<span class=command>; ", clause, "</span>")
		case i == 0:
			m.text(clause)
		case isCommand:
			m.wrap("<span class=command>; ", clause, "</span>")
		default:
			m.tags("; ").text(clause)
		}
	}
	return m.done()
}

// A term is a word of the trade, and what it means.
type term struct{ Word, Meaning string }

var terms = []term{
	{"template", "the layout that many pages share, such as the menu and the footer. Mending it there mends all of them"},
	{"canonical", "a hidden link by which a page tells search engines which address to show for it"},
	{"noindex", "a hidden mark that asks search engines not to show a page"},
	{"indexable", "search engines may show the page: it works, and neither asks to be left out nor points to another"},
	{"hreflang", "hidden links from a page to its translations"},
	{"sitemap", "a file that lists the site’s pages for search engines"},
	{"robots.txt", "the file in which a site tells robots what they may not ask for"},
	{"redirect", "an address that sends the browser on to another"},
	{"fragment", "the part of an address after #, which names a place on the page"},
	{"404", "the server’s answer for a page that does not exist; 200 is that for one which does"},
	{"meta description", "a hidden summary of the page, which search results show"},
	{"h1", "the page’s main heading"},
	{"alt ", "the text that stands in for a picture"},
	{"json-ld", "hidden data for search engines, such as a price or an event’s date"},
}

// Terms returns those that a finding's text uses.
func (f *finding) Terms() (used []term) {
	text := strings.ToLower(f.Title + " " + f.Rule + " " + f.Advice)
	for _, t := range terms {
		if strings.Contains(text, t.Word) || t.Word == "template" && f.OfTemplate {
			used = append(used, t)
		}
	}
	return used
}
