package main

import (
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer l.Close()
	return l.Addr().String()
}

// serveTLS answers with the protocol that was spoken.
func serveTLS(t *testing.T) (url, certFile string) {
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }))
	s.EnableHTTP2, s.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	certFile = filepath.Join(t.TempDir(), "cert.pem")
	check(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600))
	return s.URL, certFile
}

func TestTranscripts(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", testsite.Pages{"/": testsite.Page("home"), "/robots.txt": "User-agent: *\nDisallow: /secret"})
	mux.Handle("/old", http.RedirectHandler("/", http.StatusMovedPermanently))
	mux.Handle("/busy", testsite.FixedWindow(nil, 0, time.Hour))
	mux.HandleFunc("/whoami", func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := r.BasicAuth()
		fmt.Fprint(w, name)
	})
	site := testsite.Serve(t, mux)
	secure, cert := serveTLS(t)
	testbin.Transcripts(t, func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "SITE="+site.URL, "TLS="+secure, "CERT="+cert, "CLOSED=http://"+freeAddress(t))
		return nil
	})
}

// urls lists n pages of each site.
func urls(n int, sites ...string) io.Reader {
	var b bytes.Buffer
	for _, site := range sites {
		for i := range n {
			fmt.Fprintf(&b, "%s/%d\n", site, i)
		}
	}
	return &b
}

// hang is how long a test waits for something that takes a moment.
const hang = 2 * time.Minute

func command(t testing.TB, in io.Reader, args ...string) *exec.Cmd {
	fetch := filepath.Join(testbin.Dir(t), "fetch")
	ctx, cancel := context.WithTimeout(t.Context(), hang)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, fetch, args...)
	cmd.Stdin, cmd.Stderr = in, os.Stderr
	return cmd
}

func expectPages(t testing.TB, cmd *exec.Cmd, want int) {
	t.Helper()
	out, err := cmd.Output()
	if got := bytes.Count(out, []byte(`"status":200`)); err != nil || got != want {
		t.Errorf("%d of %d pages, %v: %.300s", got, want, err, out)
	}
}

func taking(d time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(d)
		testsite.WritePage(w, "page")
	}
}

func TestProcessesShareAHost(t *testing.T) {
	var mu sync.Mutex
	var busy, peak int
	site := testsite.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		count := func(n int) { mu.Lock(); busy += n; peak = max(peak, busy); mu.Unlock() }
		count(1)
		time.Sleep(10 * time.Millisecond)
		count(-1)
	}))
	state := t.TempDir()
	var all sync.WaitGroup
	for range 3 {
		cmd := command(t, urls(40, site.URL), "--state", state, "--per-host", "2")
		all.Go(func() { expectPages(t, cmd, 40) })
	}
	all.Wait()
	if robots := site.Counts()["/robots.txt"]; peak > 2 || robots != 1 {
		t.Errorf("%d requests at once, %d for robots.txt", peak, robots)
	}
}

func TestProcessesShareADelay(t *testing.T) {
	site, state := testsite.Serve(t, testsite.Pages{"/robots.txt": "User-agent: *\nCrawl-delay: 0.1"}), t.TempDir()
	var all sync.WaitGroup
	for range 2 {
		cmd := command(t, urls(5, site.URL), "--state", state)
		all.Go(func() { expectPages(t, cmd, 0) })
	}
	all.Wait()
	log := site.Log()
	if len(log) != 11 {
		t.Errorf("%d requests, want robots.txt and ten pages", len(log))
	}
	for i := 1; i < len(log); i++ {
		if gap := log[i].At.Sub(log[i-1].At); gap < 100*time.Millisecond {
			t.Errorf("request %d of %d came after %v", i, len(log), gap)
		}
	}
}

func TestFewDescriptors(t *testing.T) {
	var sites []string
	for range 80 {
		sites = append(sites, testsite.Serve(t, taking(5*time.Millisecond)).URL)
	}
	cmd := command(t, urls(5, sites...), "--state", t.TempDir())
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -n 64; exec "$@"`, "sh"}, cmd.Args...)
	expectPages(t, cmd, 400)
}

func TestStopping(t *testing.T) {
	for want, stop := range map[int]func(*exec.Cmd, io.Closer) error{
		0:  func(_ *exec.Cmd, reader io.Closer) error { return reader.Close() },
		75: func(cmd *exec.Cmd, _ io.Closer) error { return cmd.Process.Signal(syscall.SIGTERM) },
	} {
		site := testsite.Serve(t, taking(0))
		cmd := command(t, urls(1000, site.URL), "--skip-recorded", os.DevNull)
		reader, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		for deadline := time.Now().Add(hang); site.Requests() < 12; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("fetch made only %d requests", site.Requests())
			}
		}
		time.Sleep(300 * time.Millisecond) // to run ahead, if it would
		check(t, stop(cmd, reader))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != want || len(site.Log()) > 25 {
			t.Errorf("%v after %d requests that no one read, want exit %d", cmd.ProcessState, len(site.Log()), want)
		}
	}
}

func TestProxies(t *testing.T) {
	for scheme, start := range map[string]func(port string) []string{
		"socks5": func(port string) []string {
			return []string{"microsocks", "-i", "127.0.0.1", "-p", port, "-u", "ann", "-P", "s3cret"}
		},
		"http": func(port string) []string {
			config := filepath.Join(t.TempDir(), "config")
			check(t, os.WriteFile(config, []byte("Listen 127.0.0.1\nPort "+port+"\nBasicAuth ann s3cret\n"), 0o600))
			return []string{"tinyproxy", "-d", "-c", config}
		},
	} {
		t.Run(scheme, func(t *testing.T) {
			address := freeAddress(t)
			args := start(strings.TrimPrefix(address, "127.0.0.1:"))
			testbin.Need(t, args[0])
			proxy := exec.CommandContext(t.Context(), args[0], args[1:]...)
			check(t, proxy.Start())
			t.Cleanup(func() { _ = proxy.Wait() })
			for range 500 {
				if conn, err := net.Dial("tcp", address); err == nil {
					check(t, conn.Close())
					break
				}
				time.Sleep(10 * time.Millisecond)
			}
			site := testsite.Serve(t, taking(0))
			secure, cert := serveTLS(t)
			good, dead := scheme+"://ann:s3cret@"+address, scheme+"://"+freeAddress(t)
			expectPages(t, command(t, urls(20, site.URL, secure), "--cacert", cert, "--proxy", good, "--proxy", dead), 40)
			for _, bad := range []string{dead, scheme + "://ann:wr0ng@" + address} {
				out, err := command(t, urls(1, site.URL, secure), "--retries", "0", "--proxy", bad).Output()
				if err != nil || bytes.Count(out, []byte(`"error":"proxy"`)) != 2 || bytes.Contains(out, []byte("wr0ng")) {
					t.Errorf("through %s: %v, %s", bad, err, out)
				}
			}
		})
	}
}

func TestNginxLimitReq(t *testing.T) {
	testbin.Need(t, "nginx")
	const pages = 125
	root := t.TempDir()
	for i := range pages {
		check(t, os.WriteFile(filepath.Join(root, fmt.Sprint(i)), nil, 0o644))
	}
	nginx, err := testsite.StartNginx(t.TempDir(), root, "limit_req_zone $binary_remote_addr zone=z:1m rate=10r/s; limit_req zone=z burst=100 nodelay;")
	check(t, err)
	defer nginx.Close()
	expectPages(t, command(t, urls(pages, nginx.URL)), pages)
}

// BenchmarkManyHosts fetches a sorted frontier of 200 hosts that answer in
// 100 ms. The default 100 connections allow 1,000 requests a second.
func BenchmarkManyHosts(b *testing.B) {
	for name, first := range map[string]http.Handler{"healthy": taking(100 * time.Millisecond), "one paused": testsite.FixedWindow(nil, 0, time.Hour)} {
		b.Run(name, func(b *testing.B) {
			sites := []string{testsite.Serve(b, first).URL}
			for range 199 {
				sites = append(sites, testsite.Serve(b, taking(100*time.Millisecond)).URL)
			}
			testbin.Dir(b)
			pages := 0
			for b.Loop() {
				out, _ := command(b, urls(100, sites...), "--state", b.TempDir(), "--max-wait", "1m").Output() // 75 with a pause
				pages += bytes.Count(out, []byte(`"status":200`))
			}
			b.ReportMetric(float64(pages)/b.Elapsed().Seconds(), "pages/s")
		})
	}
}
