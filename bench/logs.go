package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/store/durable"
)

const loggedPages = 5000

// logs reads a log of --urls lines, and of a tenth as many.
func (b *bench) logs() error {
	if err := exec.Command(filepath.Join(b.root, "scripts", "need"), "goaccess").Run(); err != nil {
		return err
	}
	url, server, err := serve("127.0.0.1", http.HandlerFunc(loggedSite))
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	crawl := filepath.Join(b.scratch, "crawl")
	if out, err := exec.Command(filepath.Join(b.root, "scripts", "crawl"), "-d", crawl, "--no-report", url).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	var times []time.Duration
	for _, lines := range []int{b.urls / 10, b.urls} {
		log := filepath.Join(b.scratch, "access.log")
		if err := durable.Write(log, 0o666, func(w io.Writer) error { return writeLog(w, lines) }); err != nil {
			return err
		}
		m, err := b.race(
			contestant{name: "goaccess", command: []string{"goaccess", "--no-global-config", "--no-progress", "--log-format=COMBINED", "-o", "report.json", log}},
			contestant{name: "visits", command: []string{b.tool("visits"), "--site", url, log}, check: hasLines("stdout", lines)},
			contestant{name: "report traffic", command: []string{b.tool("report"), "traffic", "--log", log, crawl}},
		)
		if err != nil {
			return err
		}
		b.printf("%d lines: visits is %.1f times as fast as GoAccess, and report traffic %.1f times\n", lines, ratio(m[0].wall, m[1].wall), ratio(m[0].wall, m[2].wall))
		times = append(times, m[2].wall)
	}
	b.printf("ten times the lines take report traffic %.1f times as long\n", ratio(times[1], times[0]))
	return nil
}

func loggedSite(w http.ResponseWriter, r *http.Request) {
	var links []string
	switch {
	case r.URL.Path == "/":
		for n := range loggedPages {
			links = append(links, fmt.Sprint("/post/", n))
		}
	case !strings.HasPrefix(r.URL.Path, "/post/"):
		w.WriteHeader(http.StatusNotFound)
	}
	testsite.WritePage(w, r.URL.Path, links...)
}

// writeLog writes ten requests a second from 65,000 addresses. A third are for URLs that no other line has.
func writeLog(w io.Writer, lines int) (err error) {
	random, start := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for n := 0; n < lines && err == nil; n++ {
		target := fmt.Sprint("/post/", random.IntN(loggedPages))
		agent := fmt.Sprintf("Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36", 100+random.IntN(40))
		if n%3 == 0 {
			target, agent = fmt.Sprintf("/search?q=%x", random.Uint32()), "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2)"
		}
		at := start.Add(time.Duration(n) * time.Second / 10).Format("02/Jan/2006:15:04:05 -0700")
		_, err = fmt.Fprintf(w, "10.0.%d.%d - - [%s] \"GET %s HTTP/1.1\" 200 %d \"-\" \"%s\"\n", random.IntN(256), random.IntN(256), at, target, 2000+random.IntN(9000), agent)
	}
	return err
}
