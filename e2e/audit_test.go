package e2e_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/report/audit"
)

func reportAudit(t *testing.T, args ...string) *run {
	t.Helper()
	return start(t, filepath.Join(testbin.Dir(t), "report"), append([]string{"audit"}, args...)...)
}

func findingsIn(t *testing.T, jsonl string) (all []audit.Finding) {
	t.Helper()
	for line := range strings.Lines(jsonl) {
		var f audit.Finding
		must(t, json.Unmarshal([]byte(line), &f))
		all = append(all, f)
	}
	return all
}

// finds checks that an audit wrote exactly these findings, each as "check url target" without the origin.
func (r *run) finds(origin string, want ...string) []audit.Finding {
	r.t.Helper()
	all := findingsIn(r.t, r.stdout.String())
	missing := slices.Clone(want)
	for _, f := range all {
		got := strings.TrimSpace(strings.ReplaceAll(f.Check+" "+f.URL+" "+f.Target, origin, ""))
		if i := slices.Index(missing, got); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else {
			r.t.Errorf("false finding: %s (%s)", got, f.Detail)
		}
	}
	for _, finding := range missing {
		r.t.Errorf("not found: %s", finding)
	}
	return all
}

func putFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

// prose returns 300 words that no other seed gives.
func prose(seed string) string {
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(seed))), 0))
	var b strings.Builder
	for range 300 {
		if strings.HasSuffix(seed, ".ja") {
			b.WriteString(string([]rune{'一' + random.Int32N(2000), 'あ' + random.Int32N(80)}))
		} else {
			fmt.Fprint(&b, "leaf", random.IntN(5000), " ")
		}
	}
	return b.String()
}

const garden = "https://garden.example"

// A hugoPage is sound, apart from what its fields say.
type hugoPage struct {
	front map[string]any
	text  string // in place of its own
	more  string // after the text
	finds []string
	line  string // stands on the line of its first finding
}

type front = map[string]any

var soundGarden = map[string]hugoPage{
	"_index":    {},
	"_index.ja": {},
	"roses":     {front: front{"aliases": []string{"/old-roses/"}}, more: "## Café\n\n<a name=\"50%\"></a>\n\n[Ferns](/ferns/#:~:text=leaf)"},
	"roses.ja":  {more: "## 手入れ\n\n[手入れ](#手入れ)"},
	"ferns": {more: `[a](/roses/#caf%C3%A9) <a href="/roses/#café">b</a> <a href="/roses/#50%">c</a> <a href="/roses/#café:~:text=x">d</a>
		<a href="/roses/#/route">e</a> <a href="/logo.svg#view">f</a> [g](/ja/roses/#手入れ) <http://localhost:1313/> [h](http://example.org/#nowhere)`},
}

func ownHead(head string) front { return front{"omit": "canonical", "head": head} }

var faultyGarden = map[string]hugoPage{
	"dead":     {more: "[Gone](/gone/)", finds: []string{"broken-link /dead/ /gone/"}, line: "/gone/"},
	"picture":  {more: "![Gone](/gone.png)", finds: []string{"broken-asset /picture/ /gone.png"}, line: "/gone.png"},
	"styled":   {front: front{"head": `<link rel=stylesheet href="/old.css">`}, finds: []string{"broken-asset /old.css /fonts/gone.woff2"}, line: "gone.woff2"},
	"anchor":   {more: "[Soil](/roses/)\n\n[Soil](/roses/#soil)", finds: []string{"broken-fragment /anchor/ /roses/#soil"}, line: "#soil"},
	"moved":    {more: "[Roses](/roses#soil)", finds: []string{"link-to-redirect /moved/ /roses", "broken-fragment /moved/ /roses#soil"}, line: "/roses#"},
	"alias":    {more: "[Roses](/old-roses/)", finds: []string{"link-to-redirect /alias/ /old-roses/"}, line: "/old-roses/"},
	"mixed":    {more: "![Bee](http://photos.example/bee.png)", finds: []string{"mixed-content /mixed/ http://photos.example/bee.png"}, line: "bee.png"},
	"local":    {more: "[Draft](http://localhost:1313/draft/)", finds: []string{"link-to-localhost /local/ http://localhost:1313/draft/"}, line: "localhost"},
	"data":     {front: front{"head": `<script type="application/ld+json">{"a": 1,}</script>`}, finds: []string{"jsonld-invalid /data/"}, line: `"a": 1`},
	"file":     {front: ownHead(`<link rel=canonical href="file:///site/">`), finds: []string{"canonical-invalid /file/ file:///site/"}, line: "file:"},
	"pointer":  {front: ownHead(`<link rel=canonical href="/hidden/">`), finds: []string{"canonical-target /pointer/ /hidden/"}, line: "/hidden/"},
	"ping":     {front: ownHead(`<link rel=canonical href="/pong/">`), finds: []string{"canonical-target /ping/ /pong/"}},
	"pong":     {front: ownHead(`<link rel=canonical href="/ping/">`), finds: []string{"canonical-target /pong/ /ping/"}},
	"twice":    {front: front{"head": `<link rel=canonical href="/roses/">`}, finds: []string{"canonical-conflict /twice/ /roses/"}, line: `"/roses/"`},
	"homeward": {front: ownHead(`<link rel=canonical href="/">`), finds: []string{"canonical-to-home /homeward/ /"}, line: "canonical"},
	"hidden": {front: front{"head": `<meta name=robots content=noindex>`},
		finds: []string{"noindex /hidden/", "sitemap-noindex /en/sitemap.xml /hidden/"}, line: "noindex"},
	"secret":  {front: front{"url": "/private/plan/", "unlinked": true}, finds: []string{"sitemap-blocked /en/sitemap.xml /private/plan/", "refused /private/plan/ /private/plan/"}, line: "/private/"},
	"deleted": {front: front{"unlinked": true}, finds: []string{"sitemap-dead /en/sitemap.xml /deleted/"}, line: "/deleted/"},
	"renamed": {front: front{"unlinked": true}, finds: []string{"sitemap-redirect /en/sitemap.xml /renamed/"}, line: "/renamed/"},
	"code":    {front: front{"head": `<link rel=alternate hreflang=en-UK href="/code/">`}, finds: []string{"hreflang-invalid /code/ /code/"}, line: "en-UK"},
	"german":  {front: front{"head": `<link rel=alternate hreflang=de href="https://garden.example/hidden/">`}, finds: []string{"hreflang-target /german/ /hidden/"}, line: "=de"},
	"one-way": {front: front{"head": `<link rel=alternate hreflang=ja href="https://garden.example/ja/roses/">`}, finds: []string{"hreflang-no-return /ja/roses/ /one-way/"}},
	"extra":   {more: "[Leaflet](/leaflet.html)", finds: []string{"broken-link /leaflet.html /g%C3%B4ne", "not-in-sitemap /leaflet.html"}},
	"lonely":  {front: front{"unlinked": true}, finds: []string{"orphan /lonely/"}},
	"copy-a":  {front: front{"heading": "Copy"}, text: prose("copy"), finds: []string{"duplicate-content /copy-a/ /copy-b/"}},
	"copy-b":  {front: front{"heading": "Copy"}, text: prose("copy"), finds: []string{"duplicate-content /copy-b/ /copy-a/"}},
	"near-a":  {text: prose("near"), finds: []string{"near-duplicate /near-a/ /near-b/"}},
	"near-b":  {text: prose("near"), finds: []string{"near-duplicate /near-b/ /near-a/"}},
	"far":     {text: prose("near"), more: prose("far")[:900]},
	"same-a": {front: front{"title": "One title for two pages", "description": strings.Repeat("Said twice. ", 5)},
		finds: []string{"title-duplicate /same-a/ /same-b/", "description-duplicate /same-a/ /same-b/"}, line: "<title>"},
	"same-b": {front: front{"title": "One title for two pages", "description": strings.Repeat("Said twice. ", 5)},
		finds: []string{"description-duplicate /same-b/ /same-a/", "title-duplicate /same-b/ /same-a/"}, line: "Said twice"},
	"untitled":    {front: front{"omit": "title"}, finds: []string{"title-missing /untitled/"}, line: "<head>"},
	"undescribed": {front: front{"omit": "description"}, finds: []string{"description-missing /undescribed/"}},
	"headless":    {front: front{"omit": "h1"}, finds: []string{"h1-missing /headless/"}},
	"mute":        {front: front{"omit": "lang"}, finds: []string{"lang-missing /mute/"}, line: "<html>"},
	"desktop":     {front: front{"omit": "viewport"}, finds: []string{"viewport-missing /desktop/"}},
	"unseen":      {more: `<img src="/logo.svg">`, finds: []string{"alt-missing /unseen/ /logo.svg"}, line: `<img src="/logo.svg">`},
	"wide.ja":     {front: front{"title": strings.Repeat("庭", 31)}, finds: []string{"title-length /ja/wide/"}, line: "<title>"},
	"curt":        {front: front{"description": "Too short."}, finds: []string{"description-length /curt/"}, line: "Too short."},
	"two-heads":   {more: "# Another", finds: []string{"h1-several /two-heads/"}, line: "Another"},
	"thin":        {text: "Little to say.", finds: []string{"thin /thin/"}},
	"step-1":      {more: "[On](/step-2/)"},
	"step-2":      {front: front{"unlinked": true}, more: "[On](/step-3/)"},
	"step-3":      {front: front{"unlinked": true}, more: "[On](/step-4/)"},
	"step-4":      {front: front{"unlinked": true}, finds: []string{"deep /step-4/"}},
	"heavy":       {more: `<div data-map="` + strings.Repeat("x", 1_100_000) + `"></div>`, finds: []string{"heavy-page /heavy/"}},
	"poster":      {more: "![Poster](/poster.png)", finds: []string{"heavy-image /poster/ /poster.png"}, line: "poster.png"},
	"lightbox": {more: "[![Poster](/poster.png)](/poster.png) [![Bee](http://photos.example/bee.png)](http://photos.example/bee.png)",
		finds: []string{"heavy-image /lightbox/ /poster.png", "mixed-content /lightbox/ http://photos.example/bee.png"}, line: "poster.png"},
	"shy":   {more: `<a rel=nofollow href="/shy-1/">On</a>`},
	"shy-1": {front: front{"unlinked": true}, more: "[On](/shy-2/)"},
	"shy-2": {front: front{"unlinked": true}},
	"icon":  {more: `<a href="/ferns/"><i class="fern"></i></a>`, finds: []string{"anchor-empty /icon/ /ferns/"}, line: "fern"},
}

func (p hugoPage) source(t *testing.T, name string) string {
	matter := front{"title": "Garden notes, the page " + name, "description": "What a gardener should know before planting, on the page " + name}
	if strings.HasSuffix(name, ".ja") { // too short in characters, and right in width
		matter = front{"title": "庭の手入れの覚え書き" + name[:2], "description": strings.Repeat("庭を作る前に知る事。", 3) + name[:2]}
	}
	maps.Copy(matter, p.front)
	written, err := json.Marshal(matter)
	must(t, err)
	if p.text == "" {
		p.text = prose(name)
	}
	return fmt.Sprintf("%s\n\n%s\n\n%s\n", written, p.text, p.more)
}

// buildGarden returns the folder that Hugo makes of some pages.
func buildGarden(t *testing.T, env []string, sets ...map[string]hugoPage) string {
	testbin.Need(t, "hugo")
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/hugo")))
	files := map[string]string{"static/site.css": "body { background: url(logo.svg) }", "static/logo.svg": `<svg xmlns="http://www.w3.org/2000/svg"/>`}
	for _, pages := range sets {
		for name, page := range pages {
			files["content/"+name+".md"] = page.source(t, name)
		}
	}
	putFiles(t, dir, files)
	start(t, "env", append(env, "hugo", "--source", dir, "--cacheDir", t.TempDir())...).exits(0)
	return filepath.Join(dir, "public")
}

func TestAuditOfASoundHugoSite(t *testing.T) {
	t.Parallel()
	dir := crawled(t, "--root", buildGarden(t, nil, soundGarden), "--audit", garden)
	reportAudit(t, "--fail-on", "notice", dir).exits(0).says("Could not run broken-outbound", "Could not run slow").finds(garden)

	staging := crawled(t, "--root", buildGarden(t, []string{"HUGO_PARAMS_STAGING=1"}, soundGarden), garden)
	reportAudit(t, "--skip", "noindex,sitemap-noindex", staging).exits(4).says("no page is indexable").finds(garden, "site-noindex /")
}

func TestAuditOfAFaultyHugoSite(t *testing.T) {
	t.Parallel()
	public := buildGarden(t, nil, soundGarden, faultyGarden)
	must(t, os.RemoveAll(filepath.Join(public, "deleted")))
	putFiles(t, public, map[string]string{
		"old.css":            "p { color: green }\n@font-face { src: url('fonts/gone.woff2') }\n",
		"poster.png":         strings.Repeat("x", 500_001),
		"renamed/index.html": read(t, public, "old-roses", "index.html"),
		"leaflet.html":       strings.Replace(soundPage("leaflet", "<a href=\"g\xf4ne\">Gone</a>"), "utf-8", "latin1", 1),
	})
	var want []string
	lines := map[string]string{}
	for _, page := range faultyGarden {
		if want = append(want, page.finds...); page.line != "" {
			lines[page.finds[0]] = page.line
		}
	}
	dir := crawled(t, "--root", public, "--audit", garden)
	found := reportAudit(t, dir).exits(4).finds(garden, want...)
	for _, f := range found {
		text := strings.Split(read(t, f.File), "\n")
		mark := lines[strings.TrimSpace(strings.ReplaceAll(f.Check+" "+f.URL+" "+f.Target, garden, ""))]
		if f.Line == 0 || !strings.Contains(text[f.Line-1], mark) {
			t.Errorf("%s is placed at %s:%d, which lacks %q", f.Check, f.File, f.Line, mark)
		}
	}
	stored := start(t, "sqlite3", filepath.Join(dir, "crawl.db"), `SELECT count(*) FROM findings WHERE "check" <> '' AND rounds = 1`).exits(0)
	if got := strings.TrimSpace(stored.stdout.String()); got != fmt.Sprint(len(found)) {
		t.Errorf("the view findings has %s rows for %d findings", got, len(found))
	}
	must(t, os.Remove(filepath.Join(dir, "crawl.db")))
	reportAudit(t, dir).exits(4).finds(garden, want...)
}

// soundPage is a page without a fault, unless more has one.
func soundPage(name, more string) string {
	return fmt.Sprintf(`<!DOCTYPE html>
<html lang=en><head><meta charset=utf-8><meta name=viewport content="width=device-width"><title>Garden notes, the page %s</title>
<meta name=description content="What a gardener should know before planting, on the page %[1]s"></head>
<body><main><h1>%[1]s</h1><p>%s
%s
</main></body></html>`, name, prose(name), more)
}

// serverFaults are what TestAuditOfWhatOnlyAServerShows finds.
var serverFaults = []string{
	"dead-start /old-start", "redirect-loop /basket /checkout", "redirect-loop /checkout /basket", "redirect-chain /shop /plants/",
	"broken-outbound /about http://growers.example/members/fernhill", "broken-outbound /about http://seedbank.example/2016/catalogue",
	"soft-404 /tpyo", "sitemap-unreadable /sitemap.xml", "slow /slow", "held",
}

func TestAuditOfWhatOnlyAServerShows(t *testing.T) {
	t.Parallel()
	const nursery, lenient = "http://fernhill.example", "http://lenient.example"
	proxy := testsite.Serve(t, testsite.Elsewhere(map[string]http.Handler{
		"fernhill.example": testsite.Faults(),
		"lenient.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			page := "<title>Sorry</title><h1>Page not found</h1><p>We have nothing at " + r.URL.Path
			switch path := r.URL.Path; {
			case path == "/robots.txt":
				page = "Sitemap: " + lenient + "/sitemap.xml\n"
			case path == "/sitemap.xml":
				w.WriteHeader(http.StatusNotFound)
			case path == "/":
				page = soundPage("home", `<a href="/tpyo">Typo</a> <a href="/slow">Slow</a> <a href="/day/1">Calendar</a>`)
			case path == "/slow":
				time.Sleep(1100 * time.Millisecond)
				page = soundPage("slow", "")
			case strings.HasPrefix(path, "/day/"):
				page = soundPage(path, fmt.Sprintf(`<a href="%s0">Next</a> <a href="%[1]s1">Other</a>`, path))
			}
			_, _ = w.Write([]byte(page))
		}),
	}))
	dir := crawled(t, "--proxy", proxy.URL, "--check-external", nursery+"/", nursery+"/old-start")
	reportAudit(t, "--check", "dead-start,redirect-loop,redirect-chain,broken-outbound,soft-404,sitemap-unreadable,held", dir).exits(4).finds(nursery, serverFaults[:6]...)

	// A fault of the footer is shown once, and every page with it has a record.
	text := reportAudit(t, "--check", "broken-link", "--format", "text", dir).exits(4).says("one fault of the template, on 47 pages", "44 more pages")
	if n := strings.Count(text.stdout.String(), "/gift-cards"); n != 1 {
		t.Errorf("the footer's link is named %d times", n)
	}
	if n := len(findingsIn(t, reportAudit(t, "--check", "broken-link", dir).exits(4).stdout.String())); n != testsite.FaultsBrokenLinks {
		t.Errorf("%d broken links, want %d", n, testsite.FaultsBrokenLinks)
	}

	dir = t.TempDir()
	crawl(t, dir, "--proxy", proxy.URL, "--pattern-budget", "5", lenient+"/").code()
	reportAudit(t, "--check", "soft-404,sitemap-unreadable", dir).exits(4).says("stopped short (held)").finds(lenient, serverFaults[6:8]...)
	reportAudit(t, "--check", "slow,held,orphan", dir).exits(0).says(`"url":"`+lenient+`/slow","check":"slow"`, `"check":"held"`, "Could not run orphan")
}

func TestEveryCheckIsTestedAndDocumented(t *testing.T) {
	const withOwnTests = `site-noindex sitemap-invalid tag-outside-head outside-prefix canonical-elsewhere script-changes-indexing script-only-links hash-route
		outbound-parked outbound-to-home outbound-replaced outbound-moved visited-dead visited-orphan never-visited`
	tested := append(strings.Fields(withOwnTests), serverFaults...)
	for _, page := range faultyGarden {
		tested = append(tested, page.finds...)
	}
	manual := read(t, testbin.Root(), "docs", "audit.md")
	for _, c := range audit.All {
		if !slices.ContainsFunc(tested, func(finding string) bool { return strings.Fields(finding)[0] == c.ID }) {
			t.Errorf("no test plants %s", c.ID)
		}
		if !strings.Contains(manual, "| `"+c.ID+"` | "+c.Severity+" | "+strings.ReplaceAll(c.Rule, "<a name>", "`<a name>`")+" |") {
			t.Errorf("docs/audit.md lacks the rule of %s", c.ID)
		}
	}
}

func TestAuditSaysWhatItCouldNotSee(t *testing.T) {
	t.Parallel()
	site := testsite.Serve(t, testsite.Pages{
		"/":    soundPage("home", `<a href="/app#view">App</a> <a href="/more">More</a>`),
		"/app": `<!DOCTYPE html><html lang=en><title>An application built by scripts</title><div id=root></div><script src="/app.js"></script>`, "/app.js": "",
		"/more": soundPage("more", ""),
	})
	const judged = "broken-fragment,thin,h1-missing,near-duplicate"
	plain := crawled(t, site.URL)
	reportAudit(t, "--check", judged, plain).exits(0).says("Could not run broken-fragment, near-duplicate: crawl with --audit").finds(site.URL)
	reportAudit(t, "--check", judged, crawled(t, "--audit", site.URL)).exits(0).says("1 page needs scripts", "1 link to an anchor was not judged").finds(site.URL)

	reportAudit(t, "--check", "broken-fragment", plain).exits(1).says("nothing was checked", "--audit")

	unfinished := t.TempDir()
	crawl(t, unfinished, "--step", site.URL).exits(0)
	reportAudit(t, unfinished).exits(75).says("unfinished")

	closed := testsite.Serve(t, testsite.Pages{"/robots.txt": "User-agent: *\nDisallow: /\n"})
	dir := t.TempDir()
	crawl(t, dir, closed.URL).code()
	if reportAudit(t, dir).code() == 0 {
		t.Error("a site of which nothing was read passes")
	}
}
