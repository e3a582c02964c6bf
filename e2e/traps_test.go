package e2e_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"html"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

var locations = regexp.MustCompile(`<loc>http://[^/]+(.*?)</loc>`)

// sitemapTargets returns the paths and queries that a crawl's sitemap lists.
func sitemapTargets(t *testing.T, dir string) (targets []string) {
	t.Helper()
	for _, match := range locations.FindAllStringSubmatch(read(t, dir, "sitemap.xml"), -1) {
		targets = append(targets, html.UnescapeString(match[1]))
	}
	return targets
}

// crawledAndHeld crawls a site that must end with a held pattern, after at most so many requests.
func crawledAndHeld(t *testing.T, site http.HandlerFunc, most int) (dir string) {
	t.Helper()
	server, dir := testsite.Serve(t, site), t.TempDir()
	crawl(t, dir, "--no-report", server.URL).exits(0).says("held")
	if t.Logf("%d requests", server.Requests()); server.Requests() > most {
		t.Errorf("%d requests, want at most %d", server.Requests(), most)
	}
	return dir
}

func TestSignInLinksThatNestAreNotPublished(t *testing.T) {
	t.Parallel()
	titles := map[string]string{"/": "Welcome", "/a": "Apples", "/b": "Beans", "/login": "Sign in", "/register": "Join us"}
	dir := crawledAndHeld(t, func(w http.ResponseWriter, r *http.Request) {
		if next := "?next=" + url.QueryEscape(r.RequestURI); titles[r.URL.Path] != "" {
			testsite.WritePage(w, titles[r.URL.Path], "/", "/a", "/b", "/login"+next, "/register"+next)
		} else {
			http.NotFound(w, r)
		}
	}, 300)
	if got := sitemapTargets(t, dir); !slices.Equal(got, []string{"/", "/a", "/b"}) {
		t.Errorf("the sitemap lists %q", got)
	}
}

func TestACatchAllRouteIsNotPublished(t *testing.T) {
	t.Parallel()
	dir := crawledAndHeld(t, func(w http.ResponseWriter, _ *http.Request) {
		testsite.WritePage(w, "Our firm", "about/", "products/", "contact/")
	}, 400)
	if got := sitemapTargets(t, dir); len(got) > 5 || !slices.Contains(got, "/") {
		t.Errorf("the sitemap lists %q", got)
	}
}

func TestARepositorysFilesGoBeforeTheirVariants(t *testing.T) {
	t.Parallel()
	const folders = 21 // of as many files
	name := func(n int) string { return "n" + string(rune('a'+n)) }
	dir := crawledAndHeld(t, func(w http.ResponseWriter, r *http.Request) {
		path, commit := r.URL.Path, r.URL.Query().Get("id")
		if path != "/" && !strings.HasPrefix(path, "/tree/") {
			http.NotFound(w, r)
			return
		}
		links := []string{"/tree/"}
		for n := 0; n < folders && path != "/" && strings.HasSuffix(path, "/"); n++ {
			entry := path + name(n) + map[bool]string{true: "/", false: ".c"}[path == "/tree/"]
			links = append(links, strings.TrimSuffix(entry+"?"+r.URL.RawQuery, "?"))
		}
		for n := 0; n < 3 && path != "/"; n++ {
			links = append(links, fmt.Sprintf("%s?id=c%x", path, crc32.ChecksumIEEE(fmt.Append(nil, commit, n))))
		}
		testsite.WritePage(w, path+" at "+commit, links...)
		_, _ = fmt.Fprintf(w, "<pre>source of%s</pre>", strings.NewReplacer("/", "", ".", "").Replace(path))
	}, 2500)
	got := sitemapTargets(t, dir)
	if files := slices.DeleteFunc(slices.Clone(got), func(target string) bool { return !strings.HasSuffix(target, ".c") }); len(files) != folders*folders {
		t.Errorf("the sitemap lists %d of %d files", len(files), folders*folders)
	}
	if i := slices.IndexFunc(got, func(target string) bool { return strings.Contains(target, "?") }); i >= 0 {
		t.Errorf("the sitemap lists variants, such as %s", got[i])
	}
}

func TestFiveEndlessSpacesCostLittle(t *testing.T) {
	t.Parallel()
	real := testsite.Endless{}.RealPages()
	dir := crawledAndHeld(t, testsite.Endless{}.ServeHTTP, len(real)+650)
	got := sitemapTargets(t, dir)
	others := slices.DeleteFunc(slices.Clone(got), func(target string) bool { _, found := real[target]; return found })
	if levels := len(glob(t, dir, "levels/*")); len(got)-len(others) != len(real) || len(others) > 40 || levels > 300 {
		t.Errorf("after %d levels the sitemap lists %d of %d real pages, and %q", levels, len(got)-len(others), len(real), others)
	}
}

// days serves a page for each of so many days, reached by month. They differ only in numbers.
func days(count *atomic.Int64) http.HandlerFunc {
	first := time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC)
	return func(w http.ResponseWriter, r *http.Request) {
		end := first.AddDate(0, 0, int(count.Load()))
		link := func(layout string, days ...time.Time) (links []string) {
			for _, day := range days {
				if !day.Before(first) && day.Before(end) {
					links = append(links, day.Format(layout))
				}
			}
			return links
		}
		const dayLayout, monthLayout = "/tides/2006-01-02", "/tides/2006-01"
		day, _ := time.Parse(dayLayout, r.URL.Path)
		month, _ := time.Parse(monthLayout, r.URL.Path)
		switch {
		case r.URL.Path == "/":
			testsite.WritePage(w, "Harbour", link(monthLayout, first)...)
		case link(dayLayout, day) != nil:
			testsite.WritePage(w, "Tides", link(dayLayout, day.AddDate(0, 0, -1), day.AddDate(0, 0, 1))...)
			_, _ = fmt.Fprintf(w, "<p>High water at %d:%d", day.Day()%12, day.YearDay()%60)
		case link(monthLayout, month) != nil:
			links := link(monthLayout, month.AddDate(0, 1, 0))
			for day := month; day.Month() == month.Month(); day = day.AddDate(0, 0, 1) {
				links = append(links, link(dayLayout, day)...)
			}
			testsite.WritePage(w, "Tides", links...)
		default:
			http.NotFound(w, r)
		}
	}
}

func countWith(targets []string, pattern string) (n int) {
	matches := regexp.MustCompile(pattern).MatchString
	for _, target := range targets {
		if matches(target) {
			n++
		}
	}
	return n
}

func TestADatedArchiveStaysPublishedAsItGrows(t *testing.T) {
	t.Parallel()
	var count atomic.Int64
	server, dir, root := testsite.Serve(t, days(&count)), t.TempDir(), t.TempDir()
	for _, n := range []int{200, 300, 600} {
		count.Store(int64(n))
		crawl(t, dir, "-q", "--again", "--no-report", "--publish", root, server.URL).exits(0)
		if got := countWith(sitemapTargets(t, root), `\d-\d\d-\d`); got != n || !strings.HasPrefix(read(t, dir, "done"), "complete") {
			t.Errorf("%d of %d days are published", got, n)
		}
	}
	if found := read(t, dir, "urls.txt") + read(t, dir, "left-out.csv"); strings.Contains(found, "2987") || !strings.Contains(read(t, dir, "made-up.jsonl"), "2987") {
		t.Errorf("the made-up URLs are not in made-up.jsonl alone")
	}
}

// listing serves items that differ only in numbers, five to a page. After them its pages are empty, and go on if it is endless.
func listing(pages int, endless bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var page, item int
		_, _ = fmt.Sscanf(r.RequestURI, "/draws?page=%d", &page)
		_, _ = fmt.Sscanf(r.RequestURI, "/draw/%d", &item)
		switch {
		case r.RequestURI == "/":
			testsite.WritePage(w, "Lottery", "/draws?page=1")
		case 0 < item && item <= 5*pages:
			testsite.WritePage(w, fmt.Sprint("Draw ", item), fmt.Sprint("/draw/", max(item-1, 1)))
		case page > 0:
			links := []string{fmt.Sprint("/draws?page=", max(page-1, 1))}
			for n := 5*page - 4; n <= 5*page && page <= pages; n++ {
				links = append(links, fmt.Sprint("/draw/", n))
			}
			if endless || page < pages {
				links = append(links, fmt.Sprint("/draws?page=", page+1))
			}
			testsite.WritePage(w, map[bool]string{true: "Draws", false: "Draws not found"}[page <= pages], links...)
		default:
			http.NotFound(w, r)
		}
	}
}

func TestLikeItemsBehindAListingAreWhole(t *testing.T) {
	t.Parallel()
	dir := crawled(t, "--no-report", testsite.Serve(t, listing(120, false)).URL)
	if got := sitemapTargets(t, dir); len(got) != 1+120+600 {
		t.Errorf("the sitemap lists %d URLs", len(got))
	}
}

func TestEmptyPagesForEverAreHeldWithProof(t *testing.T) {
	t.Parallel()
	dir := crawledAndHeld(t, listing(60, true), 415)
	if got := sitemapTargets(t, dir); countWith(got, "/draw/") != 300 || countWith(got, "page=") != 60 {
		t.Errorf("the sitemap lists %q", got)
	}
	const proof = "the site made up a page for /draws?page=987654321"
	held := records(t, dir, "levels/*/held.jsonl")
	if len(held) != 1 || held[0].Reason != proof {
		t.Fatalf("held: %+v", held)
	}
	report := filepath.Join(testbin.Dir(t), "report")
	start(t, report, "summary", dir).exits(0).says(proof)
	start(t, report, "why", held[0].URL, dir).exits(0).says(proof)
	start(t, report, "why", held[0].From, dir).exits(0).says("left out of the sitemap: held", proof)
}

// seaText is a text that only its seed has.
func seaText(seed string) string {
	random, words := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(seed))), 0)), strings.Fields("tide rope sail mast keel wind deck chart buoy reef")
	text := "<p>"
	for range 60 {
		text += words[random.IntN(len(words))] + " "
	}
	return text
}

func TestATreeWithoutCrossLinksIsWhole(t *testing.T) {
	t.Parallel()
	const pages = 16_000
	dir := crawled(t, "--no-report", testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var n int
		if _, err := fmt.Sscanf(r.URL.Path, "/node/%d", &n); r.URL.Path != "/" && (err != nil || n >= pages) {
			http.NotFound(w, r)
			return
		}
		testsite.WritePage(w, "Node", fmt.Sprint("/node/", min(2*n+1, pages-1)), fmt.Sprint("/node/", min(2*n+2, pages-1)))
		_, _ = io.WriteString(w, seaText(r.URL.Path))
	})).URL)
	if got := sitemapTargets(t, dir); len(got) != pages {
		t.Errorf("the sitemap lists %d of %d pages", len(got), pages)
	}
}

func TestATarpitCostsOneBudgetAndIsNotPublished(t *testing.T) {
	t.Parallel()
	dir := crawledAndHeld(t, func(w http.ResponseWriter, r *http.Request) {
		links := []string{"/maze/" + strings.ReplaceAll(seaText(r.URL.Path)[3:60], " ", "-")}
		for n := 0; n < 7 && r.URL.Path != "/"; n++ {
			links = append(links, "/maze/"+strings.ReplaceAll(seaText(fmt.Sprint(n, r.URL.Path))[3:60], " ", "-"))
		}
		testsite.WritePage(w, "Notes", links...)
		_, _ = io.WriteString(w, seaText(r.URL.Path))
	}, 4100)
	if got := sitemapTargets(t, dir); len(got) > 2 {
		t.Errorf("the sitemap lists %d URLs", len(got))
	}
}

func TestPublishedPagesDoNotLeaveForTheirNeighbours(t *testing.T) {
	t.Parallel()
	var pages atomic.Int64
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var n int64
		if _, err := fmt.Sscanf(r.URL.Path, "/note/%d", &n); r.URL.Path != "/" && err != nil {
			http.NotFound(w, r)
			return
		}
		testsite.WritePage(w, "Note", fmt.Sprint("/note/", min(n+1, pages.Load())))
		_, _ = io.WriteString(w, seaText(r.URL.Path))
	}))
	dir, root := t.TempDir(), t.TempDir()
	pages.Store(10)
	crawl(t, dir, "-q", "--no-report", "--publish", root, server.URL).exits(0)

	pages.Store(math.MaxInt64)
	crawl(t, dir, "-q", "--again", "--pattern-budget", "8").exits(1).says("not published", "stopped short", "/note/10")
	crawl(t, dir, "-q", "--pattern-budget", "20").exits(0)
	if got := sitemapTargets(t, root); len(got) != 11 || !slices.Contains(got, "/note/10") {
		t.Errorf("published: %q", got)
	}
}

func TestMadeUpURLsObeyRobotsAndTheScope(t *testing.T) {
	t.Parallel()
	for robots, args := range map[string][]string{"User-agent: *\nDisallow: /*page=987": nil, "": {"--exclude", `=\d{4}`}} {
		server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" {
				_, _ = io.WriteString(w, robots)
			} else {
				listing(1, true)(w, r)
			}
		}))
		crawl(t, t.TempDir(), append(args, "--no-report", "--pattern-budget", "5", server.URL)...).exits(0).says("could not be asked")
		if n := countWith(slices.Collect(maps.Keys(server.Counts())), "page=987"); n > 0 {
			t.Errorf("%v: %d made-up URLs were requested", args, n)
		}
	}
}

func TestAPatternsOwnSoft404(t *testing.T) {
	t.Parallel()
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := cmp.Or(r.URL.Query().Get("page"), path.Base(r.URL.Path))
		switch section, _, _ := strings.Cut(r.URL.Path[1:], "/"); {
		case r.RequestURI == "/":
			testsite.WritePage(w, "Home", "/index.php?page=rope", "/index.php?page=sail", "/index.php?page=gone", "/laden/seil", "/laden/segel", "/laden/weg",
				"/faq/rope/error-in-a-knot", "/faq/sail/patches", "/docs/rope", "/docs/sail")
		case section == "index.php" && name != "rope" && name != "sail":
			testsite.WritePage(w, "Page not found")
		case section == "laden" && name != "seil" && name != "segel":
			testsite.WritePage(w, "Diesen Artikel gibt es nicht")
		case section == "faq": // ignores all but the topic
			topic := strings.Split(r.URL.Path, "/")[2]
			testsite.WritePage(w, map[string]string{"rope": "Error in a knot", "sail": "Patches"}[topic])
			_, _ = io.WriteString(w, seaText(topic))
		case section == "index.php", section == "laden", section == "docs":
			testsite.WritePage(w, name)
			_, _ = io.WriteString(w, seaText(r.RequestURI))
		default:
			http.NotFound(w, r)
		}
	}))
	left := strings.ReplaceAll(read(t, crawled(t, "--no-report", server.URL), "left-out.csv"), server.URL, "")
	if want := "url,reason,instead\n/index.php?page=gone,soft-404,\n/laden/weg,soft-404,\n"; left != want {
		t.Errorf("left-out.csv is\n%s", left)
	}
	if n := countWith(slices.Collect(maps.Keys(server.Counts())), "^/docs/"); n != 2 {
		t.Errorf("a pattern of sound pages was asked about: %v", server.Counts())
	}
}

func TestMadeUpURLsAreRendered(t *testing.T) {
	needRender(t)
	t.Parallel()
	const shell = `<!DOCTYPE html><title>Shop</title><div id="root"></div><script src="/app.js"></script>`
	app := fmt.Sprintf(`const [, section, name] = location.pathname.split("/"), texts = {rope: %q, sail: %q}
		root.innerHTML = !section ? ["rope", "sail", "deleted"].map(name => "<a href=/shop/" + name + ">" + name + "</a>").join(" ")
			: section != "shop" ? "<h1>Nothing here</h1>" : texts[name] || "<h1>Product not found</h1>"`, seaText("rope"), seaText("sail"))
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/app.js" {
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, app)
		} else {
			_, _ = io.WriteString(w, shell)
		}
	}))
	dir := crawled(t, "--render", "--no-sitemaps", "--no-report", server.URL)
	if got := sitemapTargets(t, dir); len(got) != 3 || !strings.Contains(read(t, dir, "left-out.csv"), "/shop/deleted,soft-404") {
		t.Errorf("the sitemap lists %q", got)
	}
}
