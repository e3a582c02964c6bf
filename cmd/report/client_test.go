package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"pipecrawl/internal/dev/testsite"
)

func TestAClientLooksUpAPage(t *testing.T) {
	t.Parallel()
	site := manyFaults()
	site["/"] += `<a href="/wordy">Wordy</a> <a rel=nofollow href="/in">In</a>`
	site["/wordy"] = "<title>Wordy</title>" + strings.Repeat("word ", 403) + `<a href="http://other.example/a">other</a>`
	for n := range 60 {
		site["/"] += fmt.Sprintf(`<a href="/docs/v1/%d">Doc</a>`, n)
		site[fmt.Sprint("/docs/v1/", n)] = testsite.Page(fmt.Sprint("Doc ", n))
	}
	dir := crawl(t, "many.example", site)
	contains(t, "the sections", succeed(t, "report", "sections", dir), `{"section":"/docs/","pages":60,"indexable":60,"errors":0,`, `"pages":20,"indexable":20,"errors":60,`)

	for _, width := range []int{360, 1280} {
		page := browse(t, filepath.Join(dir, "report.html"), playwright.BrowserNewPageOptions{Viewport: &playwright.Size{Width: width, Height: 800}})
		if text := shownText(t, page, "body"); regexp.MustCompile(`\s--[a-z]|pipecrawl report`).MatchString(text) {
			t.Errorf("the client sees a command:\n%s", text)
		}
		contains(t, "the structure", shownText(t, page, ".tree"), "/docs/", "v1/", "/日本/")
		input := page.Locator(".filter input")
		succeeds(t, input.Fill("404"))
		contains(t, "the filter", shownText(t, page, ".filter"), "41 of 123")
		for _, typed := range []string{"https://www.many.example/%E6%97%A5%E6%9C%AC/p07#top", "many.example/日本/p07"} {
			succeeds(t, input.Fill(typed))
			contains(t, "the row", shownText(t, page, ".urls tbody tr:visible"), "Title 07")
		}
		succeeds(t, input.Press("Enter"))
		succeeds(t, page.Locator(".view a", playwright.PageLocatorOptions{HasText: "/gone"}).Last().Click())
		succeeds(t, page.Locator(".view h4", playwright.PageLocatorOptions{HasText: "Links in (20)"}).WaitFor())
		_, err := page.GoBack()
		succeeds(t, err)
		succeeds(t, page.Locator(".view h3", playwright.PageLocatorOptions{HasText: "p07"}).WaitFor())
		contains(t, "the view", shownText(t, page, ".view"), "Title 07", "Broken", "/lost-07a (404)", "Links in (1)", "Links out (3)")
		contains(t, "the filter", shownText(t, page, ".filter"), "1 of 123")

		succeeds(t, page.Locator("summary.domain").Click())
		contains(t, "the domain", shownText(t, page, "td:has(.domain)"), "http://other.example/a")
		succeeds(t, page.Locator("#commands").Check())
		contains(t, "the text", shownText(t, page, "body"), "--follow-nofollow")
	}
}

func TestWhatToFixIsOrderedByEffect(t *testing.T) {
	t.Parallel()
	site := testsite.Pages{"/": testsite.Page("Home", "/a", "/b", "/gone")}
	site["/a"], site["/b"] = `<html><link rel=canonical href="file:///a">`+testsite.Page("A"), `<html><link rel=canonical href="file:///b">`+testsite.Page("B")
	page := read(t, crawl(t, "order.example", site), "report.html")
	if canonical := strings.Index(page, `href="#canonical-invalid"`); canonical < 0 || canonical > strings.Index(page, `href="#broken-link"`) {
		t.Error("one broken link stands above two canonicals")
	}
	if contains(t, "the report", page, "<i>canonical</i>: a hidden link", "outbound links were not checked"); strings.Contains(page, ">Unreadable sitemaps</li>") {
		t.Error("it vouches for a sitemap that the site lacks")
	}
}
