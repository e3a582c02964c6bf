package e2e_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func TestCrawlDelayHoldsAcrossSteps(t *testing.T) {
	t.Parallel()
	site := testsite.Chain(4)
	site["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.7\n"
	server, dir := testsite.Serve(t, site), t.TempDir()
	for range 4 {
		crawl(t, dir, "--step", server.URL).exits(0)
	}
	log := server.Log()
	for i := 1; i < len(log); i++ {
		if gap := log[i].At.Sub(log[i-1].At); gap < 700*time.Millisecond {
			t.Errorf("%s came %v after %s", log[i].Target, gap, log[i-1].Target)
		}
	}
	if counts := server.Counts(); counts["/robots.txt"] != 1 || counts["/sitemap.xml"] != 2 || !exists(dir, "done") {
		t.Errorf("after four steps: %v", counts)
	}
}

func TestLongPauseEndsAStepAndIsKept(t *testing.T) {
	t.Parallel()
	site := testsite.Chain(3)
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/page/1" {
			site.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	dir := t.TempDir()
	for range 4 {
		if r := crawl(t, dir, "--step", server.URL).exits(0); r.stderr.Len() > 0 {
			t.Errorf("a pause is no error under --step: %s", &r.stderr)
		}
	}
	crawl(t, dir, "--max-time", "10m").exits(75).says("not complete")
	if n, pages := server.Counts()["/page/1"], records(t, dir, "levels/*/pages.jsonl"); n != 1 || len(pages) != 1 {
		t.Errorf("the refused page was requested %d times, and %d pages have a record", n, len(pages))
	}
}

func TestNoSecretShowsInAProcessList(t *testing.T) {
	t.Parallel()
	server, _ := gated(t)
	r := crawl(t, t.TempDir(), "--header", "X-Token: sesame", strings.Replace(server.URL, "://", "://ann:sesame@", 1)).until(server, firstRoom)
	list, err := exec.Command("pgrep", "-af", "-g", strconv.Itoa(r.Process.Pid)).Output()
	must(t, err)
	if !strings.Contains(string(list), "/fetch ") || strings.Contains(string(list), "sesame") {
		t.Errorf("the crawl's processes:\n%s", list)
	}
}

func TestHeldURLsAreReleasedByAHigherBudget(t *testing.T) {
	t.Parallel()
	server, dir := testsite.Serve(t, testsite.Chain(60)), t.TempDir()
	for _, run := range []struct{ budget, outcome string }{{"3", "held"}, {"5", "held"}, {"0", "complete"}} {
		crawl(t, dir, "--pattern-budget", run.budget, server.URL).exits(0).says(run.outcome)
		if done := read(t, dir, "done"); !strings.HasPrefix(done, run.outcome+"\n") {
			t.Fatalf("with a budget of %s: %s", run.budget, done)
		}
	}
	pages := records(t, dir, "levels/*/pages.jsonl")
	if last := pages[len(pages)-1]; len(pages) != 60 || last.Depth != 59 || repeats(server, 0) > 3 { // the probe, and a control and a second look when /sitemap.xml is missing
		t.Errorf("%d pages, the last at depth %d, with %d requests repeated", len(pages), last.Depth, repeats(server, 0))
	}
}

// The files of a crawl that was left under a clock a year ahead.
func TestClockSetBack(t *testing.T) {
	t.Parallel()
	server, dir := testsite.Serve(t, testsite.NewMaze(60, 14)), t.TempDir()
	crawl(t, dir, "--step", "--refresh", "7d", server.URL).exits(0)
	ahead := time.Now().AddDate(1, 0, 0)
	position := strings.Replace(read(t, dir, "position"), `"`+time.Now().UTC().Format("2006-"), `"`+ahead.UTC().Format("2006-"), 1)
	must(t, os.WriteFile(filepath.Join(dir, "position"), []byte(position), 0o666))
	crawl(t, dir).exits(0).says("complete")

	must(t, os.Chtimes(filepath.Join(dir, "done"), ahead, ahead))
	before := server.Requests()
	if crawl(t, dir).exits(0); server.Requests() == before {
		t.Error("a crawl that finished in the future was not refreshed")
	}
	sameResult(t, dir, crawled(t, server.URL))
}

func TestProgressOnATerminal(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "script")
	server := testsite.Serve(t, testsite.NewMaze(12, 15))
	command := script(t) + " --delay 200ms -d " + t.TempDir() + " " + server.URL
	start(t, "script", "-qec", command, os.DevNull).exits(0).says("level 2: ", " pages/s, ", " errors, ", " left", "complete")
}
