// Package e2e_test drives scripts/crawl and the built tools against practice sites on loopback.
package e2e_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// A run is one invocation of a command, in a process group of its own.
type run struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

func script(t *testing.T) string { return filepath.Join(testbin.Scripts(t), "crawl") }

func start(t *testing.T, program string, args ...string) *run {
	t.Helper()
	r := &run{Cmd: exec.Command(program, args...), t: t, ended: make(chan struct{})}
	r.Stdout, r.Stderr, r.SysProcAttr = &r.stdout, &r.stderr, &syscall.SysProcAttr{Setpgid: true}
	must(t, r.Start())
	go func() {
		_ = r.Wait() // which waits for every stage, since they all hold standard error
		close(r.ended)
	}()
	t.Cleanup(func() { r.signal(syscall.SIGKILL) })
	return r
}

// signal signals the whole group, as a terminal does.
func (r *run) signal(sig syscall.Signal) {
	if r.running() {
		_ = syscall.Kill(-r.Process.Pid, sig)
	}
}

func (r *run) running() bool {
	select {
	case <-r.ended:
		return false
	default:
		return true
	}
}

func (r *run) code() int {
	r.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(5 * time.Minute):
		r.t.Fatalf("%v hangs", r.Args)
	}
	return r.ProcessState.ExitCode()
}

func (r *run) exits(want int) *run {
	r.t.Helper()
	if got := r.code(); got != want {
		r.t.Fatalf("%v: exit %d, want %d\n%s%s", r.Args, got, want, &r.stdout, &r.stderr)
	}
	return r
}

func (r *run) says(words ...string) *run {
	r.t.Helper()
	for _, word := range words {
		if !strings.Contains(r.stdout.String()+r.stderr.String(), word) {
			r.t.Errorf("%v does not say %q:\n%s%s", r.Args, word, &r.stdout, &r.stderr)
		}
	}
	return r
}

// until waits for the server to have had n requests, or for the run to end.
func (r *run) until(server *testsite.Server, n int) *run {
	for r.running() && server.Requests() < n {
		time.Sleep(time.Millisecond)
	}
	return r
}

func crawl(t *testing.T, dir string, args ...string) *run {
	t.Helper()
	return start(t, script(t), append([]string{"-d", dir}, args...)...)
}

// crawled returns the directory of an undisturbed crawl.
func crawled(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	crawl(t, dir, args...).exits(0)
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return !errors.Is(err, os.ErrNotExist)
}

func glob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	return files
}

func records(t *testing.T, dir, pattern string) []record.Record {
	t.Helper()
	var all []record.Record
	must(t, record.OpenFiles(glob(t, dir, pattern)...).Each(func(r *record.Record) error {
		all = append(all, *r)
		return nil
	}))
	return all
}

// position returns how far a crawl has come, which is nowhere before its first step.
func position(dir string) (at struct{ Step, Outbound string }) {
	text, _ := os.ReadFile(filepath.Join(dir, "position"))
	_ = json.Unmarshal(text, &at)
	return at
}

// result is what two crawls of the same answers must agree on, by file. Pages
// and links come in the order of the answers, and pages carry their timing.
func result(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{"done": strings.Fields(read(t, dir, "done"))[0]}
	for _, pattern := range []string{"urls.txt", "sitemap*.xml", "*.csv", "external-sitemap.xml", "outbound/*.jsonl"} {
		for _, path := range glob(t, dir, pattern) {
			files[strings.TrimPrefix(path, dir)] = steady(t, path)
		}
	}
	// The level in which a dead link has its record depends on where a crawl was cut off, and on the round.
	for _, name := range []string{"pages.jsonl", "links.jsonl", "held.jsonl"} {
		var lines []string
		for _, path := range glob(t, dir, "levels/*/"+name) {
			lines = slices.AppendSeq(lines, strings.Lines(steady(t, path)))
		}
		slices.Sort(lines)
		files[name] = strings.Join(lines, "")
	}
	return files
}

func steady(t *testing.T, path string) string {
	t.Helper()
	text := read(t, path)
	if name := filepath.Base(path); name != "pages.jsonl" && name != "links.jsonl" {
		return text
	}
	var lines []string
	for line := range strings.Lines(text) {
		var r record.Record
		if !json.Valid([]byte(line)) || !strings.HasSuffix(line, "\n") || r.Decode([]byte(line)) != nil {
			t.Fatalf("%s has a torn line: %q", path, line)
		}
		r.MS, r.At = 0, ""
		lines = append(lines, string(r.Append(nil)))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func sameResult(t *testing.T, dir, undisturbed string) {
	t.Helper()
	got, want := result(t, dir), result(t, undisturbed)
	for name := range got {
		if _, ok := want[name]; !ok {
			t.Errorf("an undisturbed crawl has no %s", name)
		}
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s differs from an undisturbed crawl's:\n%.600s\nwant:\n%.600s", name, got[name], want[name])
		}
	}
}

// repeats counts the requests from the nth on for a page that had been requested before.
func repeats(server *testsite.Server, from int) int {
	seen, n := map[string]bool{}, 0
	for i, r := range server.Log() {
		if seen[r.Target] && i >= from {
			n++
		}
		seen[r.Target] = true
	}
	return n
}
