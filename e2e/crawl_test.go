package e2e_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func TestEveryURLOnceAtItsLeastDepth(t *testing.T) {
	t.Parallel()
	maze := testsite.NewMaze(500, 1)
	server := testsite.Serve(t, maze)
	dir := crawled(t, server.URL)

	depths, counts := maze.Depths(), server.Counts()
	checks := repeats(server, 0) - 1 // beside the probe: whether the host as a whole has turned bad
	for level := range glob(t, dir, "levels/*") {
		for _, page := range records(t, dir, fmt.Sprintf("levels/%05d/pages.jsonl", level)) {
			target := strings.TrimPrefix(page.URL, server.URL)
			if want, ok := depths[target]; !ok || page.Depth != want || level != want && page.Status < 400 || counts[target] == 0 {
				t.Errorf("%s: depth %d in level %d after %d requests, want depth %d", target, page.Depth, level, counts[target], want)
			}
			delete(depths, target)
		}
	}
	if len(depths) > 0 || counts["/robots.txt"] != 1 {
		t.Errorf("not crawled: %v; robots.txt requested %d times", depths, counts["/robots.txt"])
	}
	if most := len(records(t, dir, "levels/*/deferred.jsonl")) + len(glob(t, dir, "levels/*")) + server.Requests()/50; checks > most {
		t.Errorf("%d requests were repeated, want at most one a dead link, one a level and 2%%, which is %d", checks, most)
	}
	if urls := strings.Count(read(t, dir, "urls.txt"), "\n"); urls != 500 {
		t.Errorf("urls.txt has %d lines, want 500", urls)
	}
}

func TestStepFromCron(t *testing.T) {
	t.Parallel()
	server := testsite.Serve(t, testsite.NewMaze(60, 2))
	undisturbed := crawled(t, server.URL)
	dir := filepath.Join(t.TempDir(), "a name with $paces & 'quotes'")
	testbin.Product(t)
	checkout := filepath.Join(testbin.Root(), "scripts", "crawl")
	step := func(args ...string) *run {
		return start(t, "env", append([]string{"-i", "PATH=/usr/bin:/bin", checkout, "--step", "-d", dir}, args...)...).exits(0)
	}

	levels := len(glob(t, undisturbed, "levels/*"))
	for level, args := 0, []string{server.URL}; level < levels; level, args = level+1, nil {
		r := step(args...)
		fetched := records(t, dir, "levels/*/pages.jsonl")
		if last := fetched[len(fetched)-1]; last.Depth != level && last.Status < 400 { // dead links come last
			t.Fatalf("step %d fetched up to depth %d", level, last.Depth)
		}
		if finished := level == levels-1; r.stderr.Len() > 0 || finished != (r.stdout.Len() > 0) || finished != exists(dir, "done") {
			t.Errorf("step %d of %d printed %q and %q", level, levels, &r.stdout, &r.stderr)
		}
	}
	before := server.Requests()
	if r := step(); r.stdout.Len()+r.stderr.Len() > 0 || server.Requests() > before {
		t.Errorf("a step of a finished crawl made %d requests and printed %q, %q", server.Requests()-before, &r.stdout, &r.stderr)
	}
	sameResult(t, dir, undisturbed)
}

func TestStepsAtOnce(t *testing.T) {
	t.Parallel()
	maze := testsite.NewMaze(100, 3)
	maze.Latency = 10 * time.Millisecond
	server := testsite.Serve(t, maze)
	dir := filepath.Join(t.TempDir(), "new")
	for range 20 {
		a, b := crawl(t, dir, "--step", server.URL), crawl(t, dir, "--step", server.URL)
		a.exits(0)
		b.exits(0)
		if exists(dir, "done") {
			break
		}
	}
	if n, most := repeats(server, 0), 2+2*len(glob(t, dir, "levels/*"))+len(records(t, dir, "levels/*/deferred.jsonl")); n > most {
		t.Errorf("%d requests were repeated, want only the probe's, the second looks and the controls", n)
	}
	sameResult(t, dir, crawled(t, server.URL))
}
