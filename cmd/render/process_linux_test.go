package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// A running is a render that waits for more input.
type running struct {
	*exec.Cmd
	in   io.WriteCloser
	out  *bufio.Scanner
	temp string
}

func start(t testing.TB, inherited *os.File) *running {
	temp, err := os.MkdirTemp("/tmp", "r") // short, or render would not use it
	must(t, err)
	r := &running{Cmd: exec.Command(filepath.Join(testbin.Dir(t), "render")), temp: temp}
	r.Env, r.Stderr = append(os.Environ(), "TMPDIR="+temp), os.Stderr
	r.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r.ExtraFiles = []*os.File{9 - 3: inherited}
	r.in, err = r.StdinPipe()
	must(t, err)
	out, err := r.StdoutPipe()
	must(t, err)
	r.out = bufio.NewScanner(out)
	must(t, r.Start())
	t.Cleanup(func() {
		_ = r.in.Close()
		_ = r.Wait()
		_ = os.RemoveAll(temp)
	})
	return r
}

func (r *running) send(url, body string) {
	_, _ = fmt.Fprintf(r.in, `{"url":%q,"status":200,"type":"text/html","body":%q}`+"\n", url, body) // a failure shows in the output
}

// family returns the directories in /proc of render and all that it has started.
// Those that have left its tree are known by their files.
func (r *running) family() []string {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	return slices.DeleteFunc(processes, func(dir string) bool {
		command, _ := os.ReadFile(dir + "/cmdline")
		return len(command) == 0 || !bytes.Contains(command, []byte(r.temp)) && !r.isAncestorOf(dir)
	})
}

var parentLine = regexp.MustCompile(`PPid:\s*(\d+)`)

func (r *running) isAncestorOf(dir string) bool {
	for dir != "/proc/"+strconv.Itoa(r.Process.Pid) {
		status, _ := os.ReadFile(dir + "/status")
		parent := parentLine.FindSubmatch(status)
		if parent == nil {
			return false
		}
		dir = "/proc/" + string(parent[1])
	}
	return true
}

func TestNothingOutlivesRender(t *testing.T) {
	needBrowser(t)
	for name, sign := range map[string]int{"alone": 1, "with its group": -1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			looping := make(chan bool, 1)
			site := testsite.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/looping" {
					looping <- true
				}
			}))
			lock, err := os.Create(filepath.Join(t.TempDir(), "lock"))
			must(t, err)
			defer func() { _ = lock.Close() }()

			r := start(t, lock)
			r.send(site.URL+"/", `<script>const x = new XMLHttpRequest(); x.open("GET", "/looping", false); x.send(); for (;;);</script>`)
			r.send(site.URL+"/plain", `<p>text`)
			if !r.out.Scan() || !strings.Contains(r.out.Text(), "/plain") {
				t.Fatalf("the plain page did not overtake: %s", r.out.Text())
			}
			select {
			case <-looping:
			case <-time.After(2 * time.Minute):
				t.Fatal("the page has not run")
			}
			family := r.family()
			if holders := holding(family, lock.Name()); len(family) < 5 || len(holders) != 1 {
				t.Errorf("of %v the lock is held by %v; want render alone", family, holders)
			}
			must(t, syscall.Kill(sign*r.Process.Pid, syscall.SIGKILL))
			awaitEnd(t, family, r.temp)
		})
	}
}

func holding(processes []string, file string) (holders []string) {
	for _, dir := range processes {
		descriptors, _ := filepath.Glob(dir + "/fd/*")
		for _, fd := range descriptors {
			if target, _ := os.Readlink(fd); target == file {
				holders = append(holders, fd)
			}
		}
	}
	return holders
}

func awaitEnd(t *testing.T, processes []string, temp string) {
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		processes = slices.DeleteFunc(processes, func(dir string) bool {
			command, _ := os.ReadFile(dir + "/cmdline") // empty for a zombie
			return len(command) == 0
		})
		files, _ := os.ReadDir(temp)
		if len(processes)+len(files) == 0 {
			return
		}
		if time.Since(start) > 20*time.Second {
			t.Fatalf("left behind: %v, %v", processes, files)
		}
	}
}

var pssLine = regexp.MustCompile(`Pss:\s*(\d+)`)

// memory adds up the proportional set sizes, in MiB, which counts shared pages once.
func (r *running) memory() (sum float64) {
	for _, dir := range r.family() {
		text, _ := os.ReadFile(dir + "/smaps_rollup")
		if pss := pssLine.FindSubmatch(text); pss != nil {
			kib, _ := strconv.Atoi(string(pss[1]))
			sum += float64(kib) / 1024
		}
	}
	return sum
}

// BenchmarkThousandPages reports the speed, and the peak memory of render,
// node and Chromium together in each quarter of the run.
func BenchmarkThousandPages(b *testing.B) {
	needBrowser(b)
	const pages = 1000
	site := testsite.Scripted(pages)
	server := testsite.Serve(b, site)
	var peaks [4]float64
	for b.Loop() {
		r := start(b, nil)
		go func() {
			for _, path := range site.Paths() {
				r.send(server.URL+path, `<div id=app></div><link rel=stylesheet href=/site.css><script src=/app.js></script>`)
			}
		}()
		for n := range pages {
			if !r.out.Scan() || !strings.Contains(r.out.Text(), "<h1>Page") {
				b.Fatalf("page %d is not built: %s", n, r.out.Text())
			}
			if n%25 == 24 {
				peaks[n*4/pages] = max(peaks[n*4/pages], r.memory())
			}
		}
	}
	b.ReportMetric(float64(pages*b.N)/b.Elapsed().Seconds(), "pages/s")
	for i, peak := range peaks {
		b.ReportMetric(peak, fmt.Sprintf("MiB-quarter-%d", i+1))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
