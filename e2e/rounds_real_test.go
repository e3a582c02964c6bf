package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/report/diff"
)

const postgresManual = "/usr/share/doc/postgresql-doc-15/html"

func needPostgresManual(t *testing.T) {
	if !exists(postgresManual, "index.html") {
		testbin.Lack(t, "Debian's postgresql-doc-15")
	}
}

func reportDiff(t *testing.T, args ...string) *run {
	t.Helper()
	return start(t, filepath.Join(testbin.Dir(t), "report"), append([]string{"diff"}, args...)...)
}

func differences(t *testing.T, dirs ...string) (all []diff.Difference) {
	t.Helper()
	for line := range strings.Lines(reportDiff(t, dirs...).exits(0).stdout.String()) {
		var d diff.Difference
		must(t, json.Unmarshal([]byte(line), &d))
		all = append(all, d)
	}
	return all
}

// wantChanges compares the differences as lines of "change URL [suggestion]", without the given origins.
func wantChanges(t *testing.T, all []diff.Difference, origins []string, want ...string) {
	t.Helper()
	var got []string
	for _, d := range all {
		line := strings.TrimSpace(d.Change + " " + d.URL + " " + d.Suggest)
		for _, origin := range origins {
			line = strings.ReplaceAll(line, origin, "")
		}
		got = append(got, line)
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the differences are:\n%.3000s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func writeTree(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o666))
	}
}

func TestUnchangedManualAnswers304(t *testing.T) {
	t.Parallel()
	needPostgresManual(t)
	for _, s := range []struct {
		program, gzip string
		start         func(dir, root, directives string) (*testsite.FileServer, error)
	}{
		{"nginx", "gzip on;", testsite.StartNginx},
		{"apache2", "AddOutputFilterByType DEFLATE text/html", testsite.StartApache},
	} {
		t.Run(s.program, func(t *testing.T) {
			testbin.Need(t, s.program)
			server, err := s.start(t.TempDir(), postgresManual, s.gzip)
			must(t, err)
			defer server.Close()
			dir := crawled(t, server.URL+"/index.html")
			outputs := func() (all []string) {
				for _, name := range []string{"urls.txt", "sitemap.xml", "left-out.csv", "external.csv", "domains.csv", "external-sitemap.xml"} {
					all = append(all, read(t, dir, name))
				}
				for _, links := range glob(t, dir, "levels/*/links.jsonl") {
					all = append(all, steady(t, links))
				}
				return all
			}
			first, pages := outputs(), strings.Count(read(t, dir, "urls.txt"), "\n")
			for round := 2; round <= 3; round++ {
				_, err := server.Answers()
				must(t, err)
				crawl(t, dir, "--again").exits(0).says("no change")
				answers, err := server.Answers()
				must(t, err)
				unchanged := len(slices.DeleteFunc(answers, func(a testsite.Answer) bool { return a.Status != 304 }))
				if t.Logf("round %d: %d of %d pages answered 304", round, unchanged, pages); pages < 1000 || 100*unchanged <= 99*pages {
					t.Error("want over 99%")
				}
				if !slices.Equal(outputs(), first) {
					t.Errorf("the outputs of round %d differ from the first's", round)
				}
				wantChanges(t, differences(t, dir), nil)
			}
		})
	}
}

var sitemapEntry = regexp.MustCompile(`<loc>([^<]*)</loc>\s*(?:<lastmod>([^<]*))?`)

func lastmods(t *testing.T, dir, origin string) map[string]string {
	dates := map[string]string{}
	for _, entry := range sitemapEntry.FindAllStringSubmatch(read(t, dir, "sitemap.xml"), -1) {
		dates[strings.TrimPrefix(entry[1], origin)] = entry[2]
	}
	return dates
}

func TestRebuiltHugoSite(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "hugo", "nginx")
	source, public := t.TempDir(), t.TempDir()
	server, err := testsite.StartNginx(t.TempDir(), public, "")
	must(t, err)
	defer server.Close()
	// The menu lists every page, and the footer has the time of the build.
	layout := `<!DOCTYPE html><html lang=en><title>{{ .Title }}</title>{{ if .Params.hidden }}<meta name=robots content=noindex>{{ end }}
<nav>{{ range .Site.RegularPages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a> {{ end }}</nav>
<main>{{ .Content }}</main><footer>Built at {{ now.UnixNano }}</footer>`
	post := func(title, matter, text string) string {
		return fmt.Sprintf("---\ntitle: %s\ndate: 2021-03-04T05:06:07Z\n%s\n---\n%s\n", title, matter, text)
	}
	files := map[string]string{
		"config.toml":                  "title = 'Orchard'\ndisableKinds = ['taxonomy', 'term', 'RSS']\n",
		"layouts/_default/single.html": layout, "layouts/index.html": layout,
	}
	for _, fruit := range strings.Fields("apple cherry fig medlar pear plum quince") {
		files["content/"+fruit+".md"] = post(fruit, "", "How to prune the "+fruit+" tree.")
	}
	build := func(files map[string]string) {
		writeTree(t, source, files)
		start(t, "hugo", "--quiet", "--cleanDestinationDir", "-s", source, "-d", public, "-b", server.URL).exits(0)
	}
	build(files)
	dir := crawled(t, server.URL+"/")
	before := lastmods(t, dir, server.URL)
	if date := before["/apple/"]; date != "2021-03-04T05:06:07Z" {
		t.Errorf("the first lastmod is %q, want the one in Hugo's sitemap", date)
	}

	time.Sleep(time.Second) // nginx's validators go by the second
	must(t, os.Remove(filepath.Join(source, "content/medlar.md")))
	build(map[string]string{
		"content/walnut.md": post("walnut", "", "Walnuts bleed when they are cut in spring."),
		"content/fig.md":    post("The common fig", "", "How to prune the fig tree."),
		"content/plum.md":   post("plum", "hidden: true", "How to prune the plum tree."),
		"content/pear.md":   post("pear", "", "Pears fruit on spurs, so shorten the side shoots."),
	})
	crawl(t, dir, "--again").exits(0).says("1 page has vanished", "1 page has turned noindex", "1 added, 3 changed")
	wantChanges(t, differences(t, dir), []string{server.URL},
		"added /walnut/", "removed /medlar/", "changed /fig/", "changed /plum/", "changed /pear/")
	reportDiff(t, "--fail-on", "noindex", "--format", "text", dir).exits(4).says(`title: "fig" -> "The common fig"`, "noindex: false -> true", "(main text)")
	reportDiff(t, "--fail-on", "broken,moved", dir).exits(0)

	after := lastmods(t, dir, server.URL)
	if got := slices.Sorted(maps.Keys(after)); strings.Join(got, " ") != "/ /apple/ /cherry/ /fig/ /pear/ /quince/ /walnut/" {
		t.Errorf("the sitemap lists %v", got)
	}
	for path, date := range after {
		if touched := path == "/fig/" || path == "/pear/" || path == "/walnut/"; touched == (date == before[path]) {
			t.Errorf("lastmod of %s went from %q to %q", path, before[path], date)
		}
	}
}

var (
	manualParts = regexp.MustCompile(`(?s)<title>(.*?)</title>.*?<body[^>]*>(.*)</body>`)
	manualMenus = regexp.MustCompile(`(?s)<div class="nav(header|footer)">.*?</table>(<hr ?/?>(</hr>)?)?</div>`)
	manualLink  = regexp.MustCompile(`href="([\w.-]+)\.html`)
)

// rethemed returns the manual at /docs/NAME/, under other titles and with other text around each page's own.
func rethemed(t *testing.T) map[string]string {
	files := map[string]string{}
	for _, path := range glob(t, postgresManual, "*.html") {
		parts := manualParts.FindStringSubmatch(read(t, path))
		body := manualLink.ReplaceAllString(manualMenus.ReplaceAllString(parts[2], ""), `href="/docs/$1/`)
		files["docs/"+strings.TrimSuffix(filepath.Base(path), ".html")+"/index.html"] = `<!DOCTYPE html><meta charset=utf-8><title>` + parts[1] + ` | Elephant Handbook</title>
<div class=top><h1>Elephant Handbook</h1><p>This site stores a few preferences in your browser, and by reading on you agree that it may do so, now and on later visits.</p></div>
<div class=page>` + body + `</div><div class=bottom><p>Found a mistake on this page? Tell the people who write the handbook, who read every message that they get.</p></div>`
	}
	return files
}

func TestMigratedManual(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "nginx")
	needPostgresManual(t)
	config, root := t.TempDir(), t.TempDir()
	writeTree(t, root, rethemed(t))
	oldHost, err := testsite.StartNginx(config, postgresManual, "")
	must(t, err)
	defer oldHost.Close()
	newHost, err := testsite.StartNginx(t.TempDir(), root, "")
	must(t, err)
	defer newHost.Close()
	old := crawled(t, "--no-report", oldHost.URL+"/index.html")

	writeTree(t, config, map[string]string{"server-2.conf": strings.ReplaceAll(`
		if ($uri = /sql-select.html) { return 404; }
		if ($uri = /sql-vacuum.html) { return 410; }
		rewrite ^/tutorial-join.html$ NEW/docs/index/ permanent;
		rewrite ^/sql-droprole.html$ NEW/docs/sql-dropuser/ permanent;
		rewrite ^/datatype-json.html$ NEW/docs/datatype/ permanent;
		rewrite ^/app-psql.html$ NEW/docs/psql/ permanent;
		rewrite ^/wal-intro.html$ /wal-intro.html permanent;
		rewrite ^/indexes-types.html$ /indexes-unique.html permanent;
		rewrite ^/(.*).html$ NEW/docs/$1/ permanent;`, "NEW", newHost.URL)})
	must(t, oldHost.Restart())
	migrate := func() (dir string, faults []diff.Difference, moved int) {
		dir = crawled(t, "--no-report", "--seeds", filepath.Join(old, "urls.txt"), newHost.URL+"/docs/index/")
		all := differences(t, old, dir)
		faults = slices.DeleteFunc(slices.Clone(all), func(d diff.Difference) bool { return d.Change == diff.Moved || d.Change == diff.Added })
		return dir, faults, len(slices.DeleteFunc(all, func(d diff.Difference) bool { return d.Change != diff.Moved }))
	}
	dir, faults, _ := migrate()
	wantChanges(t, faults, []string{oldHost.URL, newHost.URL},
		"removed /sql-select.html /docs/sql-select/", "removed /sql-vacuum.html /docs/sql-vacuum/",
		"misdirected /tutorial-join.html /docs/tutorial-join/", "misdirected /sql-droprole.html /docs/sql-droprole/",
		"misdirected /datatype-json.html /docs/datatype-json/", "removed /app-psql.html /docs/app-psql/",
		"removed /wal-intro.html /docs/wal-intro/", "misdirected /indexes-types.html /docs/indexes-types/")

	reportDiff(t, "--redirects", "nginx", "--out", filepath.Join(config, "server-1.conf"), old, dir).exits(0)
	must(t, oldHost.Restart())
	_, faults, moved := migrate()
	wantChanges(t, faults, nil)
	if pages := strings.Count(read(t, old, "urls.txt"), "\n"); moved != pages {
		t.Errorf("%d of %d pages have moved", moved, pages)
	}
}
