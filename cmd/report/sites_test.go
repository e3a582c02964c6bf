package main

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func TestTranscripts(t *testing.T) {
	t.Parallel()
	sites := limited()
	maps.Copy(sites, map[string]http.Handler{
		"fernhill.example": testsite.Faults(),
		"gone.example":     http.NotFoundHandler(),
		"calendar.example": http.HandlerFunc(calendar),
		"gaps.example": testsite.Pages{
			"/": testsite.Page("Gaps", "/app", "/#/settings", "http://blog.gaps.example/", "http://[bad/") +
				`<a rel=nofollow href=/login>Sign in</a>`,
			"/app": `<!DOCTYPE html><title>App</title><div id="root"></div><script src="/app.js"></script>`,
		},
	})
	proxy := testsite.Serve(t, testsite.Elsewhere(sites))
	testbin.Transcripts(t, func(env *testscript.Env) error {
		env.Setenv("VIA", "--proxy="+proxy.URL)
		return nil
	})
}

// calendar never ends.
func calendar(w http.ResponseWriter, r *http.Request) {
	var day int
	_, _ = fmt.Sscanf(r.URL.Path, "/day/%d", &day)
	testsite.WritePage(w, "Calendar", fmt.Sprint("/day/", 2*day+1), fmt.Sprint("/day/", 2*day+2))
}

func TestCommunities(t *testing.T) {
	t.Parallel()
	community, dirs := map[string]string{}, []string{}
	for _, m := range testsite.Communities() {
		community[m.Host] = m.Community
		dirs = append(dirs, crawl(t, m.Host, m.Site, "--no-sitemaps", "--no-report"))
	}
	report := func(args ...string) string { return succeed(t, "report", append(args, dirs...)...) }

	for host := range community {
		var sites []string
		for line := range strings.Lines(report("similar", host)) {
			var near struct{ Domain string }
			if err := json.Unmarshal([]byte(line), &near); err != nil {
				t.Fatal(err)
			}
			if community[near.Domain] != "" {
				sites = append(sites, community[near.Domain])
			}
		}
		if own := community[host]; len(sites) != 11 || sites[0] != own || sites[1] != own || sites[2] != own {
			t.Errorf("%s is of %s, and its neighbours are of %v", host, own, sites)
		}
	}

	out := t.TempDir()
	report("db", "--out", filepath.Join(out, "all.db"))
	got := query(t, filepath.Join(out, "all.db"), `SELECT count(*) FROM external_links l JOIN crawls c ON c.id = l.crawl
		WHERE l.from_url LIKE c.start_url || '%' GROUP BY c.site`)
	if want := strings.Repeat(fmt.Sprintf("[%d] ", testsite.CommunityReferences), 12); fmt.Sprint(got) != "["+strings.TrimSpace(want)+"]" {
		t.Errorf("one database of all twelve has these references per site: %v", got)
	}

	report("html", "--out", filepath.Join(out, "all.html"))
	colours := map[string]bool{}
	marks := regexp.MustCompile(`<g class="(c\d) crawled"[^>]*><title>(.*?)<`).FindAllStringSubmatch(read(t, out, "all.html"), -1)
	for _, mark := range marks {
		colours[mark[1]], colours[mark[1]+community[mark[2]]] = true, true
	}
	if len(marks) != 12 || len(colours) != 3+3 {
		t.Errorf("the map has %d sites, and should give each community one colour: %v", len(marks), colours)
	}
	t.Run("opens in Chromium", func(t *testing.T) { openInBrowser(t, filepath.Join(out, "all.html")) })
}

func TestASitesTextStaysText(t *testing.T) {
	t.Parallel()
	const title = `=1+1 <script>alert(1)</script><img src=x> '); DROP TABLE page; --`
	text := html.EscapeString(title) + "\x1b[2J\u009b2J\u202e"
	page := "<!DOCTYPE html><meta charset=utf-8><title>" + text + "</title>"
	for _, href := range []string{"/copy", `/gone?'"><script>`, "http://[\x1b[2J<script>/", "http://=1+1.example/", "/#/\x1b[2J"} {
		page += `<a href="` + html.EscapeString(href) + `">` + text + "</a>"
	}
	dir := crawl(t, "text.example", testsite.Pages{"/": page, "/copy": page})

	if got := query(t, filepath.Join(dir, "crawl.db"), "SELECT title FROM pages WHERE depth = 0"); !strings.HasPrefix(got[0][0], title) {
		t.Errorf("the database has the title %q", got)
	}
	for _, args := range [][]string{{"summary"}, {"why", "/copy"}, {"broken"}, {"graph"}, {"graph", "--format=dot"}, {"html", "--out=-"}} {
		if out, _ := run(t, "report", append(args, dir)...); out == "" || strings.ContainsAny(out, "\x1b\u009b") {
			t.Errorf("report %s is empty, or has control codes: %.2000q", args, out)
		}
	}
	t.Run("in Chromium", func(t *testing.T) {
		if shown := openInBrowser(t, filepath.Join(dir, "report.html")); !strings.Contains(shown, title) {
			t.Errorf("the report does not show the title as text:\n%s", shown)
		}
	})
}
