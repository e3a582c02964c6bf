package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"pipecrawl/internal/dev/testsite"
)

func contains(t *testing.T, what, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%.3000s", what, want, text)
		}
	}
}

func TestHTMLOfThePracticeSite(t *testing.T) {
	t.Parallel()
	dir := crawl(t, "fernhill.example", testsite.Faults(), "--check-external")
	succeed(t, "report", "html", "--title", "Fernhill <spring> audit", dir)
	page := read(t, dir, "report.html")
	findings, _ := run(t, "report", "audit", "--format=csv", dir)

	for pattern, want := range map[string]int{
		`<dt>Internal URLs</dt><dd>(\d+)`:       testsite.FaultsInternalURLs,
		`<dt>External references</dt><dd>(\d+)`: testsite.FaultsReferences,
		`URLs on (\d+) domains`:                 testsite.FaultsDomains,
		`or more: (\d+) references`:             2 * testsite.FaultsInternalURLs,
		`<dt>Broken links</dt><dd[^>]*>(\d+)`:   len(query(t, filepath.Join(dir, "crawl.db"), "SELECT 1 FROM broken_links")),
		`<dt>Indexable pages</dt><dd>(\d+)`:     len(query(t, filepath.Join(dir, "crawl.db"), "SELECT 1 FROM pages WHERE indexable")),
		`<dt>Errors</dt><dd[^>]*>(\d+)`:         strings.Count(findings, ",error,"),
		`<dt>Warnings</dt><dd[^>]*>(\d+)`:       strings.Count(findings, ",warning,"),
	} {
		if got := regexp.MustCompile(pattern).FindStringSubmatch(page); got == nil || got[1] != fmt.Sprint(want) {
			t.Errorf("%s gives %q, want %d", pattern, got, want)
		}
	}
	contains(t, "the report", page, "<h1>Fernhill &lt;spring&gt; audit</h1>", "Blocked or needs sign-in", "Not checked")
	if strings.Contains(page, filepath.Dir(dir)) {
		t.Error("the report shows a local path")
	}

	got := map[string]string{}
	for _, section := range regexp.MustCompile(`(?s)class="card finding \w+" id="(.*?)"(.*?)</section>`).FindAllStringSubmatch(page, -1) {
		for _, href := range regexp.MustCompile(`href="(http.*?)"`).FindAllStringSubmatch(section[2], -1) {
			got[section[1]] = strings.TrimSpace(got[section[1]] + " " + strings.TrimPrefix(href[1], nursery))
		}
	}
	for check, want := range map[string]string{
		"broken-link": "/gift-cards / /about /christmas-trees /delivery /find-us /basket /plants/ " +
			"/plants/blue-poppy /guides/ /plants/ /offers / /price-list.pdf /plants/",
		"broken-outbound":   "http://growers.example/members/fernhill /about http://seedbank.example/2016/catalogue /about",
		"redirect-loop":     "/basket /checkout",
		"redirect-chain":    "/shop",
		"orphan":            "/christmas-trees /open-day",
		"sitemap-dead":      "/plants/giant-hogweed",
		"sitemap-noindex":   "/thank-you",
		"duplicate-content": "/find-us /visit",
		"title-missing":     "/delivery",
		"title-duplicate":   "/find-us /visit",
		"deep":              "/journal/how-we-began /journal/mending-the-wall /journal/the-winter-border /journal/autumn-colour /journal/lifting-dahlias /journal/making-leaf-mould",
		"refused":           "/account /trade http://social.example/fernhill http://maps.example/fernhill",
	} {
		if shown := strings.Fields(got[check]); slices.ContainsFunc(strings.Fields(want), func(url string) bool { return !slices.Contains(shown, url) }) {
			t.Errorf("under %s the report lists %q, want %q", check, shown, want)
		}
	}
	t.Run("in Chromium", func(t *testing.T) {
		contains(t, "the text", openInBrowser(t, filepath.Join(dir, "report.html")), "Broken outbound links", "http://seedbank.example/2016/catalogue")
	})
}

// manyFaults has 20 pages in Japanese URLs, which all link to one dead URL, and each to two of its own.
func manyFaults() testsite.Pages {
	site := testsite.Pages{"/": testsite.Page("Home")}
	for n := range 20 {
		target := fmt.Sprintf("/%%E6%%97%%A5%%E6%%9C%%AC/p%02d", n)
		site["/"] += `<a href="` + target + `">Page</a>`
		site[target] = testsite.Page(fmt.Sprintf("Title %02d", n), fmt.Sprintf("/lost-%02da", n), fmt.Sprintf("/lost-%02db", n)) + `<a href="/gone">Our "offers" & more</a>`
	}
	return site
}

func TestWorkingFromTheHTML(t *testing.T) {
	t.Parallel()
	dir := crawl(t, "many.example", manyFaults())
	path := filepath.Join(dir, "report.html")

	t.Run("without scripts", func(t *testing.T) {
		page := browse(t, path, playwright.BrowserNewPageOptions{JavaScriptEnabled: new(false), Viewport: &playwright.Size{Width: 360, Height: 800}})
		succeeds(t, page.GetByText("and 17 more").First().Click())
		row := shownText(t, page, "#broken-link .rows > li")
		if contains(t, "the first row", row, "/gone", "template, on 20 pages", "/日本/p00", "/日本/p19"); strings.Count(row, `Our "offers" & more link`) != 20 {
			t.Errorf("not every linking page has its text and kind:\n%s", row)
		}
		contains(t, "the table", shownText(t, page, ".urls"), "/日本/p07", "Title 07", "/lost-19b")
		download, err := page.ExpectDownload(func() error { return page.Locator("#broken-link .download a").Click() })
		succeeds(t, err)
		saved := filepath.Join(t.TempDir(), download.SuggestedFilename())
		succeeds(t, download.SaveAs(saved))
		if want, _ := run(t, "report", "audit", "--check=broken-link", "--format=csv", dir); read(t, saved) != "\uFEFF"+want || filepath.Base(saved) != "many.example-broken-link.csv" {
			t.Errorf("%s has\n%s\nwant\n%s", saved, read(t, saved), want)
		}
	})

	t.Run("with its script, and on paper", func(t *testing.T) {
		page := browse(t, path, playwright.BrowserNewPageOptions{})
		paper := printed(t, page)
		for n := range 20 {
			contains(t, "the PDF's list", strings.Split(paper, "Look up a page")[0], fmt.Sprintf("/lost-%02da", n), fmt.Sprintf("/lost-%02db", n))
		}
		contains(t, "the PDF", paper, "and 17 more (not printed")

		succeeds(t, page.Locator(".filter input").Fill("http://many.example/%E6%97%A5%E6%9C%AC/p1"))
		succeeds(t, page.Locator(".urls th button").First().Dblclick())
		contains(t, "the filter", shownText(t, page, ".filter"), "10 of 62 URLs")
		contains(t, "the first row", shownText(t, page, ".urls tbody tr:visible"), "/日本/p19")
	})
}

func TestAFailingSiteComesFirst(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	proxy := testsite.Serve(t, testsite.Elsewhere(map[string]http.Handler{
		"well.example": testsite.Chain(3),
		"down.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" {
				http.NotFound(w, r)
			} else {
				w.WriteHeader(http.StatusInternalServerError)
			}
		}),
	}))
	for _, host := range []string{"well.example", "down.example"} {
		run(t, "crawl", "--quiet", "--proxy", proxy.URL, "-d", filepath.Join(out, host), "http://"+host+"/")
	}
	page := succeed(t, "report", "html", "--out=-", filepath.Join(out, "well.example"), filepath.Join(out, "down.example"))
	firstRow := regexp.MustCompile(`(?s)<tr><td>.*?</tr>`).FindString(page)
	if contains(t, "the first row", firstRow, "down.example", "500", `"Errors">–`); strings.Contains(firstRow, "href") {
		t.Errorf("it has a link: %s", firstRow)
	}
	contains(t, "the headline", page[strings.Index(page, "<main>"):], `verdict error`, "1 site could not be read")
	if strings.Contains(page, out) {
		t.Error("the report shows a local path")
	}
}

func TestTheHeadlineSaysWhatLimitedTheCrawl(t *testing.T) {
	t.Parallel()
	dir := crawl(t, "shy.example", testsite.Pages{"/": testsite.Page("Home", "/a") + `<meta name=robots content=nofollow>`})
	headline := regexp.MustCompile(`(?s)class="card verdict.*?</h2>`).FindString(read(t, dir, "report.html"))
	if contains(t, "the headline", headline, "--follow-nofollow"); strings.Contains(headline, "good") {
		t.Errorf("the headline is green: %s", headline)
	}
}

func TestTheHTMLOpensWithWhatChanged(t *testing.T) {
	t.Parallel()
	rounds := []testsite.Pages{
		{"/": testsite.Page("Home", "/old", "/same"), "/old": testsite.Page("Old"), "/same": testsite.Page("Before")},
		{"/": testsite.Page("Home", "/old", "/same"), "/same": testsite.Page("After")},
	}
	dir := t.TempDir()
	for i, site := range rounds {
		proxy := testsite.Serve(t, testsite.Elsewhere(map[string]http.Handler{"news.example": site}))
		succeed(t, "crawl", append([]string{"--quiet", "--proxy", proxy.URL, "-d", dir, "http://news.example/"}, []string{"--again"}[:i]...)...)
	}
	opening, _, _ := strings.Cut(openInBrowser(t, filepath.Join(dir, "report.html")), "Checked, and none found")
	contains(t, "the opening", opening, "1 page has vanished: /old", "1 more than last round", `title: "Before" -> "After"`, "last 2 rounds", "2. 20")
}
