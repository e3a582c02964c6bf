//go:build all

package e2e_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
)

// A generator builds the Markdown files of a folder into public/.
type generator struct {
	needs   []string
	folder  string // of the sources
	callOut string // its way to write one, with %s for the text
	files   map[string]string
	build   string
}

const mkdocsExtensions = `markdown_extensions: [tables, footnotes, admonition, pymdownx.superfences, {toc: {permalink: true}},
  {pymdownx.highlight: {linenums: true, pygments_lang_class: true}}, {pymdownx.tasklist: {custom_checkbox: true}}, {pymdownx.arithmatex: {generic: true}}]`

var generators = map[string]generator{
	"hugo": {[]string{"hugo"}, "content", "{{%% note %%}}%s{{%% /note %%}}", map[string]string{
		"config.toml":                  "baseURL = 'https://garden.example/'\n[markup.highlight]\nlineNos = true\n[markup.goldmark.renderer]\nunsafe = true\n[markup.goldmark.extensions]\ntypographer = false",
		"layouts/index.html":           "<title>Home</title>{{ range .Site.RegularPages }}<a href={{ .RelPermalink }}>Page</a>{{ end }}",
		"layouts/_default/single.html": `<!DOCTYPE html><meta charset=utf-8><title>Page</title><a href="#text">Skip to content</a><nav><a href=/>Home</a></nav><div id=text>{{ .Content }}</div><footer>A garden</footer>`,
		"layouts/shortcodes/note.html": "<aside class=note>\n\n{{ .Inner }}\n\n</aside>",
	}, "hugo --quiet"},
	"mkdocs": {[]string{"mkdocs"}, "docs", "!!! note \"\"\n    %s", map[string]string{
		"mkdocs.yml": "site_name: Garden\nsite_dir: public\ntheme: {name: material, font: false}\nplugins: []\n" + mkdocsExtensions,
	}, "mkdocs build --quiet"},
	"vitepress": {[]string{"npm"}, "docs", "::: tip\n%s\n:::", map[string]string{
		"package.json": `{"type": "module", "dependencies": {"vitepress": "1", "markdown-it-mathjax3": "4", "markdown-it-footnote": "4", "markdown-it-task-lists": "2"}}`,
		"docs/.vitepress/config.js": `import notes from "markdown-it-footnote"; import tasks from "markdown-it-task-lists"
			export default {outDir: "../public", ignoreDeadLinks: true, markdown: {lineNumbers: true, math: true, config: (md) => md.use(notes).use(tasks)}}`,
		"docs/public/pot.png": "x", "docs/public/cup.png": "x",
	}, "npm install --prefer-offline --ignore-scripts --no-audit --no-fund && npx --no-install vitepress build docs"},
}

var (
	fencePattern   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)\n```$")
	imagePattern   = regexp.MustCompile(`!\[([^]]*)\]\((?:https://garden.example)?([^)]*)\)`)
	targetPattern  = regexp.MustCompile(`\]\([^)\s]*\)|\[\^\w+\]|(?m:^NOTE )`)
	wordPattern    = regexp.MustCompile(`[\pL\pN]+`)
	rowPattern     = regexp.MustCompile(`(?m)^\|.*[^-:|].*\|$`)
	cellPattern    = regexp.MustCompile(`(?:\\\||[^|])+`)
	formulaPattern = regexp.MustCompile(`\$\$[^$\n]+\$\$|\$A[^$\n]+\$`)
	markPattern    = regexp.MustCompile(`(?m)^- \[.\] \w+|^\[\^|<su[bp]>\w+`)
)

// partsOf returns what a Markdown text has, by kind.
func partsOf(markdown string) map[string][]string {
	words := func(text string) []string {
		return wordPattern.FindAllString(html.UnescapeString(targetPattern.ReplaceAllString(text, " ")), -1)
	}
	parts := map[string][]string{"words": words(markdown), "formulas": formulaPattern.FindAllString(markdown, -1), "marks": markPattern.FindAllString(markdown, -1)}
	for _, fence := range fencePattern.FindAllStringSubmatch(markdown, -1) {
		parts["fences"] = append(parts["fences"], cmp.Or(fence[1], "text")+"\n"+fence[2])
	}
	for _, image := range imagePattern.FindAllStringSubmatch(markdown, -1) {
		parts["images"] = append(parts["images"], image[1]+image[2])
	}
	for _, row := range rowPattern.FindAllString(fencePattern.ReplaceAllString(markdown, ""), -1) {
		for i, cell := range cellPattern.FindAllString(row, -1) {
			parts["cells"] = append(parts["cells"], fmt.Sprint(i, words(cell)))
		}
	}
	return parts
}

// TestMarkdownRoundTrip builds a page of features and some of this manual with real generators, and scrapes them. With -v it gives the figures.
func TestMarkdownRoundTrip(t *testing.T) {
	t.Parallel()
	sources := map[string]string{"features": read(t, "testdata", "roundtrip/features.md")}
	for _, name := range []string{"guide", "rounds", "ci", "politeness", "robots", "scale"} {
		sources[name] = read(t, testbin.Root(), "docs/"+name+".md")
	}
	for name, g := range generators {
		t.Run(name, func(t *testing.T) {
			testbin.Need(t, g.needs...)
			scraped := g.scrape(t, sources)
			had, lost, added := map[string]int{}, map[string][]string{}, map[string][]string{}
			for page, source := range sources {
				got := partsOf(scraped[page])
				for kind, parts := range partsOf(source) {
					had[kind] += len(parts)
					lost[kind], added[kind] = append(lost[kind], without(parts, got[kind])...), append(added[kind], without(got[kind], parts)...)
				}
			}
			for kind, n := range had {
				t.Logf("%s: %d of %d came back, and %d more; lost %.60q, added %.60q", kind, n-len(lost[kind]), n, len(added[kind]), lost[kind], added[kind])
				rewritten := kind == "formulas" && name == "vitepress" // its pages have MathML, and not the TeX
				if 20*max(len(lost[kind]), len(added[kind])) > n && !rewritten {
					t.Errorf("more than 5%% of the %s differ", kind)
				}
			}
		})
	}
}

func (g generator) scrape(t *testing.T, sources map[string]string) map[string]string {
	site, dir := t.TempDir(), t.TempDir()
	putFiles(t, site, g.files)
	if g.folder == "docs" {
		putFiles(t, site, map[string]string{"docs/index.md": "# Home"})
	}
	for name, text := range sources {
		text = regexp.MustCompile(`(?m)^NOTE .*`).ReplaceAllStringFunc(text, func(line string) string { return fmt.Sprintf(g.callOut, line[len("NOTE "):]) })
		putFiles(t, site, map[string]string{filepath.Join(g.folder, name+".md"): text})
	}
	build := exec.Command("sh", "-c", g.build)
	build.Dir, build.Env = site, append(os.Environ(), "CI=1")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", g.build, err, out)
	}
	crawl(t, dir, "--root", filepath.Join(site, "public"), "--markdown", "--no-report", garden).exits(0)
	scraped := map[string]string{}
	for line := range strings.Lines(read(t, dir, "content.jsonl")) {
		var page struct{ URL, Markdown string }
		must(t, json.Unmarshal([]byte(line), &page))
		scraped[strings.TrimSuffix(filepath.Base(page.URL), ".html")] = page.Markdown
	}
	return scraped
}

// without returns what one list has more often than another.
func without(list, other []string) (rest []string) {
	count := map[string]int{}
	for _, s := range other {
		count[s]++
	}
	for _, s := range list {
		if count[s]--; count[s] < 0 {
			rest = append(rest, s)
		}
	}
	return rest
}
