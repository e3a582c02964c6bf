//go:build all

package e2e_test

import (
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// TestOtherProgramsReadTheAudit gives the SARIF to its makers' validator, and the JUnit to a parser from npm.
func TestOtherProgramsReadTheAudit(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "npm", "node")
	tools := filepath.Join(testbin.Root(), ".cache", "audit-readers")
	start(t, "npm", "install", "--silent", "--prefix", tools, "@microsoft/sarif-multitool@5.7.0", "test-results-parser@0.4.6").exits(0)

	dir, out := crawlOfMarkup(t), t.TempDir()
	sarif, junit := filepath.Join(out, "audit.sarif"), filepath.Join(out, "audit.xml")
	reportAudit(t, "--format", "sarif", "--out", sarif, dir).exits(4)
	reportAudit(t, "--format", "junit", "--out", junit, dir).exits(4)

	// The validator exits 0 whatever it finds. Its rules of the level error are the schema and the standard's "shall"s.
	nowhere := testsite.Serve(t, testsite.Pages{}).URL // it must not try the URLs that it reads
	faults := func() string {
		return start(t, "env", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "http_proxy="+nowhere, "https_proxy="+nowhere,
			filepath.Join(tools, "node_modules", ".bin", "sarif-multitool"),
			"validate", sarif).exits(0).says("Analysis completed").stdout.String()
	}
	if said := faults(); strings.Contains(said, ": error ") {
		t.Errorf("the SARIF is invalid:\n%s", said)
	}
	putFiles(t, out, map[string]string{"audit.sarif": strings.Replace(read(t, sarif), `"ruleId"`, `"ruleName"`, 1)})
	if said := faults(); !strings.Contains(said, ": error ") {
		t.Errorf("the validator passes a field that the schema lacks:\n%s", said)
	}

	const summary = `const r = require("test-results-parser").parse({type: "junit", files: [process.argv[1]]}), cases = r.suites[0].cases
		console.log("failed:", cases.filter(c => c.status == "FAIL").map(c => c.name).join(" | "), "counted:", r.suites[0].total + r.suites[0].skipped == cases.length, r.suites[0].failed)`
	start(t, "env", "-C", tools, "node", "-e", summary, junit).exits(0).says(garden+"/gone", "counted: true 2")
}

// askNetlify prints where the rules of a file lead each further argument, and whether they catch that again.
const askNetlify = `
const [file, host, ...targets] = process.argv.slice(1)
require("netlify-redirector").parsePlain(require("fs").readFileSync(file, "utf8"), {}).then(rules => {
  const to = target => {
    const [path, query = ""] = target.split("?")
    return rules.match({scheme: "http", host, path, query, getHeader: () => "", getCookie: () => ""})?.to.replace("http://" + host, "")
  }
  for (const target of targets) console.log(target, to(target) ?? "stays", to(target) && to(to(target)) ? "loops" : "ends")
})`

func TestRedirectRulesInRealServers(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "npm", "node", "nginx", "apache2")
	moves := map[string]string{
		"/list": "/all", "/list?page=2": "/all/2", "/list?page=2&by=a:b": "/by/2", "/w/Help:Me": "/help", "/caf%C3%A9": "/cafe", "/about": "/about/", "/s": "/s?v=2",
		"/a.b(c)$1;d": "/new/$uri", `/p?id=1&q=a\b`: "/new/th%C3%A9%20y",
	}
	olds := slices.Sorted(maps.Keys(moves))
	before, after := testsite.Pages{"/": testsite.Page("Home", olds...)}, testsite.Pages{"/": testsite.Page("Home", slices.Sorted(maps.Values(moves))...)}
	for i, old := range olds {
		before[old] = testsite.Page("Subject " + strings.Repeat("ab", i+1))
		after[moves[old]] = before[old]
	}
	var site atomic.Value
	site.Store(before)
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { site.Load().(testsite.Pages).ServeHTTP(w, r) }))
	dir := crawled(t, "--no-report", server.URL)
	site.Store(after)
	crawl(t, dir, "--again").exits(0)
	rules := func(name string) string { return reportDiff(t, "--redirects", name, dir).exits(0).stdout.String() }

	config := t.TempDir()
	writeTree(t, config, map[string]string{"server.conf": rules("nginx"), "_redirects": rules("netlify")})
	nginx, err := testsite.StartNginx(config, openDir(t), "")
	must(t, err)
	defer nginx.Close()
	apache, err := testsite.StartApache(t.TempDir(), openDir(t), "RewriteEngine on\n"+rules("apache"))
	must(t, err)
	defer apache.Close()
	for _, origin := range []string{nginx.URL, apache.URL} {
		for old, now := range moves {
			for target, want := range map[string]string{old: server.URL + strings.ReplaceAll(now, "$", "%24"), now: ""} {
				req, err := http.NewRequest("GET", origin+target, nil)
				must(t, err)
				req.Close = true
				resp, err := http.DefaultTransport.RoundTrip(req)
				must(t, err)
				if must(t, resp.Body.Close()); resp.Header.Get("Location") != want {
					t.Errorf("%s%s leads to %q, want %q", origin, target, resp.Header.Get("Location"), want)
				}
			}
		}
	}

	tools := filepath.Join(testbin.Root(), ".cache", "netlify")
	start(t, "npm", "install", "--silent", "--prefix", tools, "netlify-redirector@0.5.0").exits(0)
	moves["/about"], moves["/s"] = "stays", "stays"
	said := start(t, "env", append([]string{"-C", tools, "node", "-e", askNetlify, filepath.Join(config, "_redirects"), server.Listener.Addr().String()}, olds...)...).exits(0)
	for old, now := range moves {
		said.says(old + " " + now + " ends")
	}
	if n := strings.Count(rules("netlify"), "# Left out"); n != 2 {
		t.Errorf("%d rules are left out", n)
	}
}
