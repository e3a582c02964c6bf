//go:build all

package e2e_test

import (
	"path/filepath"
	"strings"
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
