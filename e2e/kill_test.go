package e2e_test

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testsite"
)

const mostRepeated = 40

func slowMaze(t *testing.T, pages int) *testsite.Server {
	maze := testsite.NewMaze(pages, 4)
	maze.Latency = 10 * time.Millisecond
	return testsite.Serve(t, maze)
}

// wholeRecords returns the page records of all levels, without a line that a kill tore.
func wholeRecords(t *testing.T, dir string) string {
	var all strings.Builder
	for _, path := range glob(t, dir, "levels/*/pages.jsonl") {
		text := read(t, path)
		all.WriteString(text[:strings.LastIndex(text, "\n")+1])
	}
	return all.String()
}

// lost counts the pages that were requested and have no record, which the next run must repeat.
func lost(t *testing.T, server *testsite.Server, dir string, since int) int {
	missing := map[string]bool{}
	for _, r := range server.Log()[since:] {
		missing[server.URL+r.Target] = true
	}
	for line := range strings.Lines(wholeRecords(t, dir)) {
		var r record.Record
		must(t, r.Decode([]byte(line)))
		delete(missing, r.URL)
	}
	for _, file := range glob(t, dir, "levels/*/deferred.jsonl") {
		deferred := read(t, file)
		maps.DeleteFunc(missing, func(url string, _ bool) bool { return strings.Contains(deferred, `"url":"`+url+`"`) })
	}
	return len(missing)
}

// A request may reach the log after its sender has died, so each kill is judged by the whole log.
func TestKillWhileFetching(t *testing.T) {
	t.Parallel()
	const kills = 30
	server := slowMaze(t, 3000)
	dir, random := t.TempDir(), rand.New(rand.NewPCG(5, 0))
	var journal string
	for kill := range kills {
		next := server.Requests() + 1 + random.IntN(140)
		r := crawl(t, dir, server.URL).until(server, next)
		r.signal(syscall.SIGKILL)
		r.exits(-1)
		if n := lost(t, server, dir, 0); n > mostRepeated {
			t.Errorf("after kill %d, %d requested pages have no record, want at most %d", kill, n, mostRepeated)
		}
		earlier := journal
		if journal = wholeRecords(t, dir); !strings.HasPrefix(journal, earlier) {
			t.Errorf("run %d dropped or rewrote records of the runs before it", kill)
		}
	}
	crawl(t, dir, server.URL).exits(0)
	if n := repeats(server, 0); journal == "" || n > kills*mostRepeated {
		t.Errorf("%d kills repeated %d requests, and kept %d records", kills, n, strings.Count(journal, "\n"))
	}
	sameResult(t, dir, crawled(t, server.URL))
}

// On a small, quick site most moments fall between requests: in dedupe, the
// bookkeeping and the outputs. Each round's window grows until a run gets through.
func TestKillAtAnyMoment(t *testing.T) {
	server := testsite.Serve(t, testsite.NewMaze(40, 6))
	undisturbed, random := crawled(t, "--keep-bodies", server.URL), rand.New(rand.NewPCG(7, 0))
	kills, byStep := 0, map[string]int{}
	for round := 0; kills < 60 || byStep["level"] == 0 || byStep["list"] == 0 || byStep["report"] == 0; round++ {
		if round == 100 {
			t.Fatalf("too few kills, by step: %v", byStep)
		}
		dir := t.TempDir()
		for window := 40 * time.Millisecond; !exists(dir, "done"); window += window / 8 {
			r := crawl(t, dir, "--keep-bodies", server.URL)
			time.Sleep(time.Duration(random.Int64N(int64(window))))
			if r.signal(syscall.SIGKILL); r.code() > 0 {
				t.Fatalf("exit %d after a kill: %s", r.code(), &r.stderr)
			}
			if step := position(dir).Step; r.code() == -1 && step != "" && step != "done" {
				kills++
				byStep[step]++
			}
		}
		sameResult(t, dir, undisturbed)
		if got, want := len(records(t, dir, "levels/*/bodies.jsonl.zst")), len(records(t, undisturbed, "levels/*/bodies.jsonl.zst")); got != want || want == 0 {
			t.Errorf("%d bodies are kept, want %d", got, want)
		}
	}
	t.Logf("kills by step: %v", byStep)
}

// stage returns the process of the run that has that name, or 0.
func (r *run) stage(name string) int {
	out, _ := exec.Command("pgrep", "-g", strconv.Itoa(r.Process.Pid), "-x", name).Output()
	pid, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	return pid
}

func TestKillOneStage(t *testing.T) {
	server := slowMaze(t, 1000)
	dir := t.TempDir()
	for _, name := range []string{"dedupe", "fetch", "extract", "fetch", "extract"} {
		for killed := false; !killed; {
			before := server.Requests()
			r := crawl(t, dir, server.URL)
			if name != "dedupe" {
				r.until(server, before+50)
			}
			for pid := 0; r.running() && !killed; pid = r.stage(name) {
				killed = pid != 0 && syscall.Kill(pid, syscall.SIGKILL) == nil
			}
			if killed = r.code() != 0; !killed { // the stage had already ended each time
				must(t, os.RemoveAll(dir))
			} else if n := lost(t, server, dir, before); n > mostRepeated || r.exits(1).stderr.Len() == 0 {
				t.Errorf("killing %s lost %d requests, and the script said %q", name, n, &r.stderr)
			}
		}
	}
	crawl(t, dir, server.URL).exits(0)
	sameResult(t, dir, crawled(t, server.URL))
}

// gated serves a site whose rooms do not answer until the gate is closed.
func gated(t *testing.T) (*testsite.Server, chan struct{}) {
	maze, gate := testsite.NewMaze(30, 8), make(chan struct{})
	return testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/room/") {
			select {
			case <-gate:
			case <-r.Context().Done():
			}
		}
		maze.ServeHTTP(w, r)
	})), gate
}

const firstRoom = 4 // robots.txt, the probe and level 0 come before it

func TestStagesKeepTheLockWhenTheScriptIsKilled(t *testing.T) {
	t.Parallel()
	server, gate := gated(t)
	dir := t.TempDir()
	first := crawl(t, dir, server.URL).until(server, firstRoom)
	must(t, first.Process.Kill())
	crawl(t, dir).exits(75).says("another crawl is running")
	if r := crawl(t, dir, "--step").exits(0); r.stderr.Len() > 0 {
		t.Errorf("a busy directory is no error under --step: %s", &r.stderr)
	}
	close(gate)
	first.code()
	crawl(t, dir).exits(0)
	sameResult(t, dir, crawled(t, server.URL))
}

// The rooms never answer, so a run that ends at all has not waited for them.
func TestSignalsStopTheCrawl(t *testing.T) {
	t.Parallel()
	server, gate := gated(t)
	dir := t.TempDir()
	r := crawl(t, dir, "--timeout", "1h", server.URL).until(server, firstRoom)
	r.signal(syscall.SIGINT)
	r.exits(75).says("interrupted in level 1", "crawl -d "+dir)

	r = crawl(t, dir).until(server, server.Requests()+1)
	must(t, r.Process.Signal(syscall.SIGTERM)) // the script alone, as kill and timeout do
	r.exits(75).says("interrupted")

	close(gate)
	crawl(t, dir, "--max-time", "300ms", "--delay", "1s").exits(75).says("not complete")
	crawl(t, dir, "--delay=false").exits(0)
	sameResult(t, dir, crawled(t, server.URL))
}

// A power cut may keep any start of each file, and fill the rest with zeros.
func TestPowerCut(t *testing.T) {
	t.Parallel()
	server := testsite.Serve(t, testsite.NewMaze(100, 9))
	undisturbed, random := crawled(t, server.URL), rand.New(rand.NewPCG(10, 0))
	for round := range 4 {
		dir := crawled(t, "--max-pages", "60", server.URL)
		levels := glob(t, dir, "levels/*")
		for _, name := range []string{"pages.jsonl", "links.jsonl"} {
			path := filepath.Join(levels[len(levels)-1], name)
			size := int64(len(read(t, path)))
			must(t, os.Truncate(path, random.Int64N(size)))
			if round%2 == 1 {
				must(t, os.Truncate(path, size))
			}
		}
		crawl(t, dir, "--max-pages", "0").exits(0)
		sameResult(t, dir, undisturbed)
	}
}
