//go:build all

package e2e_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

const tokyo = "/%E6%9D%B1%E4%BA%AC?q=%93%8C%8B%9E"

// awkwardSite has redirects, errors and legacy charsets.
func awkwardSite() http.Handler {
	mux := http.NewServeMux()
	answer := func(path string, status int, body string, header ...string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			for pair := range slices.Chunk(header, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		})
	}
	const sjisLink = "<a href=\"/\x93\x8c\x8b\x9e?q=\x93\x8c\x8b\x9e\">\x93\x8c\x8b\x9e</a>"
	answer("/sjis", 200, sjisLink, "Content-Type", "text/html; charset=Shift_JIS")
	answer("/euc", 200, "<meta charset=euc-jp><a href=\"/e?q=\xc5\xec\">e</a>", "Content-Type", "text/html")
	answer("/latin", 200, "<a href=\"/l?q=\xe9\">l</a>", "Content-Type", "text/html; charset=iso-8859-1")
	answer("/old", 301, "", "Location", "moved")
	answer("/moved", 302, "", "Location", "/caf\xc3\xa9")
	answer("/out", 302, "", "Location", "https://elsewhere.test/")
	answer("/ailing", 500, testsite.Page("Sorry", "/from-error"))
	answer("/hinted", 200, testsite.Page("Hinted"), "Link", `</from-header>; rel="next"`, "X-Robots-Tag", "noindex")
	answer("/logo.png", 200, "\x89PNG\r\n\x1a\n\x00", "Content-Type", "image/png")
	pages := testsite.Pages{
		"/robots.txt": "User-agent: *\nDisallow: /private\n",
		"/": testsite.Page("Home", "/sjis", "/euc", "/latin", "/old", "/out", "/ailing", "/hinted", "/logo.png", "/gone",
			"/private", "/refresh", "/x%2Fy", "/b?z=1&a=2"),
		"/refresh": `<!DOCTYPE html><meta http-equiv=refresh content="0; url=/refreshed">`,
	}
	for _, target := range []string{tokyo, "/e?q=%C5%EC", "/l?q=%E9", "/caf%C3%A9", "/from-header", "/refreshed", "/x%2Fy", "/b?z=1&a=2"} {
		pages[target] = testsite.Page("Leaf", "/")
	}
	mux.Handle("/", pages)
	return mux
}

// inShell runs commands in dir, with the tools on PATH and the spider at $spider.
func inShell(t *testing.T, dir, commands string, args ...string) *run {
	t.Helper()
	testbin.Need(t, "scrapy")
	spider := filepath.Join(testbin.Root(), "contrib", "scrapy", "frontier.py")
	return start(t, "env", append([]string{"-C", dir, "PATH=" + testbin.Dir(t) + ":" + os.Getenv("PATH"), "spider=" + spider,
		"PYTHONDONTWRITEBYTECODE=1", "bash", "-eo", "pipefail", "-c", commands, "bash"}, args...)...).exits(0)
}

// recipe returns the block of code in the spider's README that holds the word.
func recipe(t *testing.T, word string) string {
	for i, block := range strings.Split(read(t, testbin.Root(), "contrib", "scrapy", "README.md"), "```") {
		if _, code, _ := strings.Cut(block, "\n"); i%2 == 1 && strings.Contains(code, word) {
			return code
		}
	}
	t.Fatalf("the README has no recipe with %q", word)
	return ""
}

func outcomes(t *testing.T, dir, pattern string) map[string]string {
	all := map[string]string{}
	for _, page := range records(t, dir, pattern) {
		all[page.URL] += fmt.Sprintln(page.Depth, page.From, page.Status, page.Error, page.Location, page.NoIndex, page.Links, page.Hash)
	}
	return all
}

func TestScrapyFindsTheSameURLs(t *testing.T) {
	site, dir := testsite.Serve(t, awkwardSite()), t.TempDir()
	inShell(t, dir, strings.NewReplacer("https://example.com", site.URL, "contrib/scrapy/frontier.py", `"$spider"`).Replace(recipe(t, "while")))
	ours := crawled(t, site.URL, "--retries", "0")

	got, want := outcomes(t, dir, "pages.jsonl"), outcomes(t, ours, "levels/*/pages.jsonl")
	if !maps.Equal(got, want) {
		t.Errorf("with Scrapy:\n%v\nwith fetch:\n%v", got, want)
	}
	if urls := read(t, dir, "urls.txt"); urls != read(t, ours, "urls.txt") || !strings.Contains(urls, tokyo) {
		t.Errorf("urls.txt differs, or lacks the Shift_JIS link:\n%s", urls)
	}
	if site.Counts()["/private"] > 0 {
		t.Error("a page that robots.txt forbids was requested")
	}
}

func TestScrapyRecordsFailures(t *testing.T) {
	site, dir := testsite.Serve(t, testsite.Chain(2)), t.TempDir()
	stalled := serveGated(t, testsite.Chain(2), "/")
	closed := testsite.Serve(t, testsite.Chain(2))
	closed.Close()
	want := map[string]string{
		site.URL + "/": "", stalled.URL + "/": "timeout", closed.URL + "/": "connect", "file:///dev/null": "invalid",
		strings.Replace(site.URL, "http", "https", 1) + "/": "tls",
	}
	frontier := sitesFile(t, append([]string{"\uFEFF# a comment", "{torn"}, slices.Collect(maps.Keys(want))...)...)
	inShell(t, dir, `scrapy runspider "$spider" -a frontier="$1" -s RETRY_ENABLED=0 -s DOWNLOAD_TIMEOUT=3 > pages.jsonl`, frontier).says("line 2")
	got := map[string]string{}
	for _, page := range records(t, dir, "pages.jsonl") {
		got[page.URL] = page.Error
	}
	if !maps.Equal(got, want) {
		t.Errorf("errors are %v, want %v", got, want)
	}
}

func TestScrapyWithinAProject(t *testing.T) {
	site, dir := testsite.Serve(t, behindSignIn(testsite.Chain(3))), t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "shop", "spiders"), 0o777))
	for name, text := range map[string]string{
		"scrapy.cfg": "[settings]\ndefault = shop.settings\n",
		"shop/settings.py": "SPIDER_MODULES = ['shop.spiders']\nROBOTSTXT_OBEY = False\nTELNETCONSOLE_ENABLED = False\n" +
			"DOWNLOADER_MIDDLEWARES = {'shop.signin.SignIn': 100}\n",
		"shop/signin.py": "class SignIn:\n  def process_request(self, request, spider=None):\n    request.headers['X-Token'] = 'sesame'\n",
		"shop/spiders/products.py": "import scrapy\nclass ProductSpider(scrapy.Spider):\n  name = 'products'\n" +
			"  def parse(self, response):\n    yield {'title': response.css('title::text').get()}\n",
		"shop/spiders/listed.py": recipe(t, "class Listed"),
		"urls.txt":               site.URL + "/page/1\n" + site.URL + "/page/2\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	inShell(t, dir, `scrapy runspider "$spider" < urls.txt | extract`).says(`"from":"` + site.URL + `/page/1"`)
	inShell(t, dir, strings.ReplaceAll(recipe(t, "scrapy crawl listed"), "crawls/example.com/", "")+"cat items.jsonl").says("Page 1", "Page 2")
	if site.Counts()["/robots.txt"] > 0 {
		t.Error("the spider's defaults overrode the project's settings")
	}
}

func TestScrapyObeysASlowRobotsTxt(t *testing.T) {
	site := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(time.Second) // so that all the requests wait for it
		_, _ = w.Write([]byte("User-agent: *\nDisallow: /\n"))
	}))
	inShell(t, t.TempDir(), `printf '%s\n' "$1"/{a,b,c,d,e} | scrapy runspider "$spider"`, site.URL).says(`"error":"robots"`)
	if site.Requests() != 1 {
		t.Errorf("more than robots.txt was requested: %v", site.Counts())
	}
}
