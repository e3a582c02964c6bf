package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

var (
	codeBlock    = regexp.MustCompile("(?s)```(?:sh|cron)\n(.*?)```")
	cronSchedule = regexp.MustCompile(`(?m)^(\S+ )(\* ){4}`)
)

// TestGuide runs the guide's commands in order, with the practice site as example.com.
func TestGuide(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "jq", "sqlite3", "chromium", "npm")
	site, web := testsite.Serve(t, testsite.Faults()), testsite.Serve(t, testsite.Elsewhere(nil))
	home, webRoot := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "cookies.txt"), []byte("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tsesame\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(home, "headers.txt"), []byte("X-Token: sesame\n"), 0o600))
	writeTree(t, home, map[string]string{"public/index.html": testsite.Page("Manual", "missing.html"), "access.log": weekOfVisits()})
	here := strings.NewReplacer("http://localhost:3000", site.URL, "https://example.com", site.URL, "crawls/example.com", "crawls/"+site.Listener.Addr().String(),
		"$HOME/.local/bin/", "", "$HOME", home, "/var/www/html", webRoot)
	path := testbin.Dir(t) + ":" + filepath.Dir(script(t)) + ":" + os.Getenv("PATH")

	var said strings.Builder
	for _, block := range codeBlock.FindAllStringSubmatch(read(t, testbin.Root(), "docs", "guide.md"), -1) {
		commands := here.Replace(cronSchedule.ReplaceAllString(block[1], ""))
		r := start(t, "env", "-C", home, "PATH="+path, "HTTP_PROXY="+web.URL, "HTTPS_PROXY="+web.URL, "bash", "-e", "-o", "pipefail", "-c", commands)
		said.Write(r.exits(0).stdout.Bytes())
	}
	for _, want := range []string{"exit 4:", "exit 75:", "/gift-cards", "/open-day", "/plants/giant-hogweed", "text/html"} {
		if !strings.Contains(said.String(), want) {
			t.Errorf("the guide's commands never said %q", want)
		}
	}
	if !exists(webRoot, "sitemap.xml") {
		t.Error("the cron line's options published nothing")
	}
}
