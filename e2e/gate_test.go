package e2e_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

var (
	workflowBlock   = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	workflowCommand = regexp.MustCompile(`(?m)^\s*(?:- )?(?:run: )?((?:git (?:fetch|worktree)|mkdocs|crawl|report) .*)$`)
)

// inRepository runs commands in a directory, as a build would.
func inRepository(t *testing.T, dir, commands string) *run {
	t.Helper()
	path := testbin.Dir(t) + ":" + filepath.Dir(script(t)) + ":" + os.Getenv("PATH")
	return start(t, "env", "-C", dir, "PATH="+path, "GITHUB_BASE_REF=main", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
		"GIT_CONFIG_GLOBAL=/dev/null", "bash", "-e", "-o", "pipefail", "-c", commands)
}

// TestWorkflowsFailOnNewFaultsOnly runs the workflows of docs/ci.md on a manual that has faults already.
func TestWorkflowsFailOnNewFaultsOnly(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "mkdocs", "git")
	origin := t.TempDir()
	putFiles(t, origin, map[string]string{
		"mkdocs.yml":          "site_name: Kettle\nsite_url: https://docs.example.com/v2/\n",
		"docs/index.md":       "# Kettle\n\nRead [the guide](guide/brew.md#water), or [the old notes](old-notes/).\n",
		"docs/guide/brew.md":  "# Brewing\n\n## Water\n\nFresh. See [the start](https://docs.example.com/v2/) and [version 1](https://docs.example.com/v1/).\n",
		"docs/guide/clean.md": "# Cleaning\n\nWith vinegar.\n",
	})
	inRepository(t, origin, "git init -qb main; git add .; git -c user.name=test -c user.email=test@example.com commit -qm Start").exits(0)
	const change = "\n[Limescale](../scale/)\n\n![Brush](brush.png)\n\n[Milk](brew.md#milk)\n\n[Notes](/v2/old-notes/)\n"

	workflows := workflowBlock.FindAllStringSubmatch(read(t, testbin.Root(), "docs", "ci.md"), -1)
	if len(workflows) != 2 {
		t.Fatalf("docs/ci.md has %d workflows, and promises two", len(workflows))
	}
	checkout := func(change string) string {
		dir := t.TempDir()
		start(t, "git", "clone", "-q", origin, dir).exits(0)
		putFiles(t, dir, map[string]string{"docs/guide/clean.md": read(t, dir, "docs/guide/clean.md") + change})
		return dir
	}
	github, gitlab := workflows[0][1], ""
	for _, command := range workflowCommand.FindAllStringSubmatch(workflows[1][1], -1) {
		gitlab += command[1] + "\n"
	}

	if out := newRunner(t, checkout("")).workflow(github, 0).log; regexp.MustCompile(`(?m)^::`).MatchString(out) {
		t.Errorf("an unchanged manual gets annotations:\n%s", out)
	}

	dir := checkout(change)
	annotations := regexp.MustCompile(`(?m)^::.*`).FindAllString(newRunner(t, dir).workflow(github, 4).log, -1)
	const file = "public/guide/clean/index.html"
	lines := strings.Split(read(t, dir, file), "\n")
	for href, check := range map[string]string{"../scale/": "broken-link", "brush.png": "broken-asset", "../brew/#milk": "broken-fragment", "/v2/old-notes/": "broken-link"} {
		line := 1 + slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `="`+href+`"`) })
		want := fmt.Sprintf("::error file=%s,line=%d,title=%s::", file, line, check)
		if len(annotations) != 4 || !slices.ContainsFunc(annotations, func(a string) bool { return strings.HasPrefix(a, want) }) {
			t.Errorf("want four annotations, with %s for %s; got\n%s", want, href, strings.Join(annotations, "\n"))
		}
	}

	dir = checkout(change)
	inRepository(t, dir, gitlab).exits(4)
	if results := read(t, dir, "audit.xml"); strings.Count(results, "<failure") != 4 || !strings.Contains(results, `failures="4"`) {
		t.Errorf("want four failures in\n%s", results)
	}
}

func TestBaselines(t *testing.T) {
	t.Parallel()
	public, dir, files := t.TempDir(), t.TempDir(), t.TempDir()
	build := func(links string) {
		putFiles(t, public, map[string]string{"index.html": soundPage("home", links)})
		crawl(t, dir, "--root", public, "--no-report", garden).exits(0)
	}
	const known = `<a href="/a,b;c">Old</a> <a href="index.html">The same file</a>`
	build(known)
	jsonl, table := reportAudit(t, dir).exits(4).stdout.String(), reportAudit(t, "--format", "csv", dir).exits(4).stdout.String()
	text := reportAudit(t, "--format", "text", dir).exits(4).stdout.String()
	build("<p>\n" + known + `<a href="/new">New</a>`)

	for name, baseline := range map[string]string{
		"jsonl": jsonl, "twice": jsonl + jsonl, "windows": "\uFEFF" + strings.ReplaceAll(jsonl, "\n", "\r\n\r\n"), "csv": table, "mac": strings.ReplaceAll(table, "\n", "\r"),
		"semicolons": "check;url;target\r\nbroken-link;" + garden + `/;"` + garden + "/a,b;c\"\r\n;;\r\n",
	} {
		putFiles(t, files, map[string]string{name: baseline})
		reportAudit(t, "--baseline", filepath.Join(files, name), dir).exits(4).says("the baseline holds 1 more").finds(garden, "broken-link / /new")
	}
	reportAudit(t, "--baseline", filepath.Join(files, "csv"), "--ignore", "/new$", dir).exits(0).finds(garden)
	reportAudit(t, "--baseline", os.DevNull, dir).exits(4).finds(garden, "broken-link / /new", "broken-link / /a,b;c")

	for name, baseline := range map[string]string{"text": text, "urls": garden + "/\n", "links": `{"url":"` + garden + `/new","depth":1}`, "cut": jsonl[:len(jsonl)/2]} {
		putFiles(t, files, map[string]string{name: baseline})
		reportAudit(t, "--baseline", filepath.Join(files, name), dir).exits(1).says(name + ":1 is not a finding")
	}
	reportAudit(t, "--baseline", filepath.Join(files, "absent"), dir).exits(1).says("absent")
	for _, wrong := range [][]string{{"--check", "broken"}, {"--skip", "x"}, {"--format", "xml"}, {"--fail-on", "errors"}, {"--min-rounds", "0"}, {"--baseline", ""}} {
		reportAudit(t, append(wrong, dir)...).exits(2)
	}
}

func TestMinRoundsLetsAFlakyLinkPass(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	proxy := testsite.Serve(t, testsite.Elsewhere(map[string]http.Handler{
		"garden.example": testsite.Pages{"/": soundPage("home", `<a href="http://flaky.example/page">Elsewhere</a>`)},
		"flaky.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if down.Load() {
				http.NotFound(w, r)
			}
		}),
	}))
	dir := t.TempDir()
	for _, rounds := range []int{1, 0, 1, 2, 3} {
		down.Store(rounds > 0)
		crawl(t, dir, "--again", "--check-external", "--proxy", proxy.URL, "http://garden.example/").exits(0)
		found := findingsIn(t, reportAudit(t, "--min-rounds", "3", dir).exits(4*(rounds/3)).stdout.String())
		if len(found) != min(rounds, 1) || rounds > 0 && found[0].Rounds != rounds {
			t.Fatalf("after %d rounds with a dead link the findings are %+v", rounds, found)
		}
	}
}

// markup would be a command, a formula or a tag in some format.
const markup = "=1+1 ]]><script>`a`</script> [x](y) {0} @team %0A::error::no ##[error]no \x1b[31m"

// crawlOfMarkup returns a crawl of a folder whose title, link, anchor text and file name hold markup.
func crawlOfMarkup(t *testing.T) string {
	public := t.TempDir()
	text := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(markup)
	putFiles(t, public, map[string]string{
		"index.html":   `<title>` + text + `</title><a href="a,b::c%25.html">Next</a> <a href="./a,b::c%25.html">Next</a>`,
		"a,b::c%.html": `<title>` + text + "</title>\n<a href=\"/gone\">" + text + "</a> <a href=\"http://[\n::error::" + text + `">Invalid</a>`,
	})
	return crawled(t, "--root", public, "--audit", garden)
}

func TestASitesTextStaysTextInEveryFormat(t *testing.T) {
	t.Parallel()
	dir := crawlOfMarkup(t)
	out := map[string]string{}
	for _, format := range []string{"jsonl", "text", "csv", "markdown", "github", "junit", "sarif"} {
		out[format] = reportAudit(t, "--format", format, dir).exits(4).stdout.String()
		if !strings.Contains(out[format], "@team") || strings.ContainsAny(out[format], "\x1b\r") || strings.Contains(out[format], "##[") ||
			format != "github" && regexp.MustCompile(`(?m)^\s*::`).MatchString(out[format]) {
			t.Errorf("%s lacks the text, or lets it act on a terminal or a build's log:\n%s", format, out[format])
		}
	}
	count := len(findingsIn(t, out["jsonl"]))

	rows, err := csv.NewReader(strings.NewReader(out["csv"])).ReadAll()
	if err != nil || len(rows) != 1+count || slices.ContainsFunc(slices.Concat(rows...), func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
		t.Errorf("csv: %v\n%s", err, out["csv"])
	}
	command := regexp.MustCompile(`(?m)^::(error|warning|notice) file=[^:,\n]+,(line=\d+,)?title=[a-z0-9-]+::([^%\n]|%25)+\n`)
	if len(command.FindAllString(out["github"], -1)) != count || strings.Count(out["github"], "\n") != count || !strings.Contains(out["github"], "a%2Cb%3A%3Ac%25.html") {
		t.Errorf("github:\n%s", out["github"])
	}
	if outsideCode := regexp.MustCompile("`` .*? ``|`[^`\n]*`").ReplaceAllString(out["markdown"], ""); strings.ContainsAny(outsideCode, "<[@`") {
		t.Errorf("markdown has markup outside its code spans:\n%s", outsideCode)
	}
	var suites struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(out["junit"]), &suites); err != nil || len(suites.Failures) != 2 {
		t.Errorf("junit: %v\n%s", err, out["junit"])
	}
	var log struct{ Runs []struct{ Results []any } }
	if err := json.Unmarshal([]byte(out["sarif"]), &log); err != nil || len(log.Runs[0].Results) != count || !strings.Contains(out["sarif"], `\\[x\\](y)`) {
		t.Errorf("sarif: %v\n%s", err, out["sarif"])
	}
}

func TestSARIFKeepsToGitHubsLimits(t *testing.T) {
	t.Parallel()
	var dead, pages []string
	for n := range 160 {
		dead, pages = append(dead, fmt.Sprint("/gone/", n)), append(pages, fmt.Sprint("/page/", n))
	}
	site := testsite.Pages{"/": testsite.Page("Home", pages...)}
	for _, page := range pages {
		site[page] = testsite.Page(page, dead...)
	}
	sarif := reportAudit(t, "--format", "sarif", crawled(t, testsite.Serve(t, site).URL)).exits(4).says("the worst 25000 of").stdout.String()
	if strings.Count(sarif, `"ruleId"`) != 25_000 || strings.Count(sarif, `"ruleId":"broken-link"`) != 25_000 || strings.Count(sarif, `"uri":"127.0.0.1%3A`) != 25_000 {
		t.Errorf("it ends in %s", sarif[len(sarif)-2000:])
	}
}
