package e2e_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func TestServerGoesAwayAndComesBack(t *testing.T) {
	t.Parallel()
	maze := testsite.NewMaze(100, 11)
	server := testsite.Serve(t, maze)
	undisturbed, dir := crawled(t, server.URL), t.TempDir()
	for range 3 {
		crawl(t, dir, "--step", server.URL).exits(0)
	}
	before := len(records(t, dir, "levels/*/pages.jsonl"))

	server.Close()
	crawl(t, dir, "--max-time", "3s").exits(75).says("not complete")
	untilDown(t, dir).says("refused")
	if after := len(records(t, dir, "levels/*/pages.jsonl")); after != before {
		t.Errorf("%d pages got a record while the server was away", after-before)
	}

	listener, err := net.Listen("tcp", server.Listener.Addr().String())
	must(t, err)
	back := &httptest.Server{Listener: listener, Config: &http.Server{Handler: maze}}
	back.Start()
	defer back.Close()
	crawl(t, dir).exits(0)
	sameResult(t, dir, undisturbed)
}

func TestResetsInMidBody(t *testing.T) {
	t.Parallel()
	maze := testsite.NewMaze(60, 12)
	toCut := []string{"/room/5", "/room/15", "/room/55"}
	var seen sync.Map
	server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, before := seen.LoadOrStore(r.RequestURI, true); before || !slices.Contains(toCut, r.RequestURI) {
			maze.ServeHTTP(w, r)
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<a href=/half>")
		time.Sleep(5 * time.Millisecond)
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}))
	dir := crawled(t, server.URL)
	for _, target := range toCut {
		if n := server.Counts()[target]; n < 2 {
			t.Errorf("%s was requested %d times, want again after its reset", target, n)
		}
	}
	sameResult(t, dir, crawled(t, server.URL))
}

func TestFewFileDescriptors(t *testing.T) {
	t.Parallel()
	server, dir := slowMaze(t, 600), t.TempDir()
	start(t, "bash", "-c", `ulimit -n 64 && exec "$@"`, "-", script(t), "-d", dir, "--per-host", "100", "--memory", "1MiB", server.URL).exits(0)
	sameResult(t, dir, crawled(t, server.URL))
}

// The disk grows by a page at a time, so that it fills in every step of the crawl.
func TestDiskFills(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", disk).CombinedOutput(); err != nil {
		testbin.Lack(t, "the right to mount a tmpfs: %s", out)
	}
	t.Cleanup(func() { must(t, exec.Command("umount", disk).Run()) })

	server, dir := testsite.Serve(t, testsite.NewMaze(120, 13)), filepath.Join(disk, "crawl")
	failed := map[string]int{}
	for size := 4; ; size += 4 + size/100*4 {
		must(t, exec.Command("mount", "-o", fmt.Sprintf("remount,size=%dk", size), disk).Run())
		r := crawl(t, dir, server.URL)
		if r.code() == 0 {
			break
		}
		if r.exits(1).says("no space left on device", "run the same command again"); t.Failed() || size > 8000 {
			t.Fatalf("with a disk of %d KiB", size)
		}
		tool, _, _ := strings.Cut(r.stderr.String(), ":")
		failed[tool]++
	}
	t.Logf("the disk filled in: %v", failed)
	for _, tool := range []string{"crawl", "extract", "dedupe", "report"} {
		if failed[tool] == 0 {
			t.Errorf("the disk never filled in %s", tool)
		}
	}
	sameResult(t, dir, crawled(t, server.URL))
}

func TestUnwritableDirectory(t *testing.T) {
	t.Parallel()
	locked := t.TempDir()
	must(t, os.Chmod(locked, 0o555))
	args := []string{script(t), "-d", filepath.Join(locked, "crawl"), "http://127.0.0.1:1/"}
	if syscall.Getuid() == 0 { // root writes anywhere, unless it gives that up
		args = append([]string{"setpriv", "--bounding-set", "-dac_override"}, args...)
	}
	r := start(t, args[0], args[1:]...).exits(1).says(locked, "permission denied")
	if lines := strings.Count(r.stderr.String(), "\n"); lines != 1 {
		t.Errorf("%d lines, want one: %s", lines, &r.stderr)
	}
}
