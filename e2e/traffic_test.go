package e2e_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pipecrawl/internal/client/robots"
	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/report/traffic"
)

const (
	ownRules  = "# Ours\r\nUser-agent: *\r\nDisallow: /private/\r\n\r\nUser-agent: GPTBot\r\nDisallow: /\r\n\r\nUser-agent: Googlebot\r\nDisallow: /drafts/"
	realPosts = 40
)

// endlessSite has posts, a search and a calendar without end, and a page to which only a noindex one leads.
func endlessSite(rules *atomic.Value) http.Handler {
	rules.Store(ownRules)
	home := []string{"/search?q=tea", "/cal/2026/01", "/hub", "/old", "/gone", "/private/a", "/blog/post-0?print=1"}
	pages := testsite.Pages{
		"/hub":  `<title>Hub</title><meta name=robots content=noindex><a href="/deep">Deep</a>`,
		"/deep": testsite.Page("Deep"), "/cal/style.css": "p{}", "/landing": testsite.Page("Landing"),
	}
	for n := range realPosts {
		home = append(home, fmt.Sprint("/blog/post-", n))
		pages[home[len(home)-1]] = testsite.Page(fmt.Sprint("About ", strings.Repeat("tea", n+1)), "/") + `<link rel=stylesheet href="/cal/style.css">`
	}
	pages["/"], pages["/blog/post-0?print=1"] = testsite.Page("Home", home...), pages["/blog/post-0"]
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var year, month int
		_, notCalendar := fmt.Sscanf(r.URL.Path, "/cal/%d/%d", &year, &month)
		switch {
		case r.URL.Path == "/robots.txt":
			_, _ = io.WriteString(w, rules.Load().(string))
		case r.URL.Path == "/old":
			http.Redirect(w, r, "/", http.StatusMovedPermanently)
		case r.URL.Path == "/search":
			var related []string
			for _, more := range "abcdef" {
				related = append(related, "/search?q="+strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(r.URL.RawQuery+string(more)))), 36))
			}
			_, _ = io.WriteString(w, testsite.Page("Nothing found", related...))
		case notCalendar == nil:
			var others []string
			for _, step := range []int{-120, -12, -1, 1, 12, 120} {
				months := year*12 + month - 1 + step
				others = append(others, fmt.Sprintf("/cal/%d/%02d", months/12, months%12+1))
			}
			_, _ = io.WriteString(w, testsite.Page("No events", others...))
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

const (
	firefox   = "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"
	visitorIP = "198.51.100.77"
)

func logLine(day int, target string, status int, from, agent string) string {
	at := time.Date(2026, 3, 1+day, 12, 0, 0, 0, time.UTC).Format("02/Jan/2006:15:04:05 -0700")
	return fmt.Sprintf("%s - - [%s] \"GET %s HTTP/1.1\" %d 100 %q %q\n", visitorIP, at, target, status, from, agent)
}

func weekOfVisits() (log string) {
	for n := range 10 {
		log += logLine(n%2, fmt.Sprint("/search?q=unmet", n), 200, "-", "GPTBot/1.2")
	}
	for n := range realPosts - 1 {
		log += logLine(n%8, fmt.Sprint("/blog/post-", n, "?utm_source=mail"), 200, "-", firefox)
	}
	for _, target := range []string{"/", "/deep", "/old", "/gone", "/private/b", "/blog/post-0?print=1", "/cal/style.css", "/cal/3456/07"} {
		log += logLine(3, target, map[bool]int{false: 200, true: 404}[target == "/gone"], "-", "Googlebot/2.1")
	}
	return log + logLine(4, "/blog/post-39", 200, "-", "pipecrawl/1.2.0") + logLine(4, "/", 429, "-", firefox) +
		logLine(4, "/landing?mail=ann-s3cr3t", 200, "-", firefox) + logLine(5, "/offer/<img>?id=s3cr3t", 404, "https://forum.test/t?u=s3cr3t", firefox) +
		logLine(5, "/.env", 404, "https://forum.test/", firefox) + logLine(5, "/wp-login.php", 404, "-", "Googlebot/2.1") + logLine(5, "/x.zip", 404, "-", firefox)
}

func TestLogsAndRules(t *testing.T) {
	t.Parallel()
	var rules atomic.Value
	server, logs := testsite.Serve(t, endlessSite(&rules)), t.TempDir()
	writeTree(t, logs, map[string]string{"access.log": weekOfVisits(), "access.log.1": "", "error.txt": "2026/03/01 [error] no log\n"})
	crawl(t, t.TempDir(), "--log", logs+"/error.txt", server.URL).exits(1).says("error.txt is no access log")
	dir := crawled(t, "--assets", "--log", logs+"/access.log*", server.URL)
	wantRequested(t, server, false, "/landing /landing?mail=ann-s3cr3t /search?q=unmet0")

	t.Run("traffic", func(t *testing.T) {
		got := map[string]string{}
		for line := range strings.Lines(report(t, "traffic", dir).exits(0).stdout.String()) {
			var row traffic.Row
			must(t, json.Unmarshal([]byte(line), &row))
			got[fmt.Sprint(row.Robot, " ", row.Section, " ", row.Kind)] = fmt.Sprint(row.Requests, row.Bytes, row.Peak)
		}
		for group, want := range map[string]string{
			"GPTBot / endless": "10 1000 5", "Googlebot /cal/ endless": "1 100 1", "Googlebot /cal/ asset": "1 100 1", "Googlebot / page": "2 200 2",
			"Googlebot / redirect": "1 100 1", "Googlebot / dead": "2 200 1", "Googlebot /private/ forbidden": "1 100 1", "Googlebot /blog/ copy": "1 100 1",
			" /blog/ page": "39 3900 5", " / unknown": "1 100 1",
		} {
			if got[group] != want {
				t.Errorf("%s has %q, want %q", group, got[group], want)
			}
		}
		report(t, "traffic", "--format", "text", dir).exits(0).says("Robots made 31% of 64 requests", "80% of their 20", "endless URLs in /", "1 person was refused")
	})

	t.Run("findings", func(t *testing.T) {
		found := report(t, "audit", "--check", "visited-dead,visited-orphan,never-visited", "--format", "csv", dir).exits(0).stdout.String()
		for _, want := range []string{"/gone,visited-dead", "/offer/%3Cimg%3E?id=,visited-dead", "https://forum.test/t?u=", "/landing?mail=,visited-orphan", "/blog/post-39,never-visited", "/cal/2026/01,never-visited"} {
			if !strings.Contains(found, want) || strings.Count(found, "\n") != 6 {
				t.Fatalf("no %s, or too much, in\n%s", want, found)
			}
		}
		if !strings.Contains(read(t, dir, "report.html"), "2026-03-02") {
			t.Error("the report has no chart of the days")
		}
		must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (strings.Contains(read(t, path), visitorIP) || strings.Contains(read(t, path), "s3cr3t")) {
				t.Errorf("%s has an address or a secret", path)
			}
			return err
		}))
	})

	t.Run("rules", func(t *testing.T) {
		proposed := report(t, "robots", dir).exits(0).says("the site made up a page for /search?q=", "saved 10 requests").stdout.String()
		lines := strings.Split(proposed, "\r\n")
		for _, own := range strings.Split(ownRules, "\r\n") {
			lines = lines[max(0, slices.Index(lines, own)):]
			if lines[0] != own || strings.Count(proposed, "Disallow") != 3+2*2 {
				t.Fatalf("the site's own lines, and two rules in two groups, are not in\n%s", proposed)
			}
		}
		for target, want := range map[string]bool{"/search?q=x": false, "/cal/3000/01": false, "/cal/style.css": true, "/cal/2026/01": true, "/hub": true, "/blog/post-1": true} {
			for _, agent := range []string{"Googlebot", "other"} {
				if got, _ := robots.Parse([]byte(proposed), agent).Check(target); got != want {
					t.Errorf("%s may request %s: %t, by\n%s", agent, target, got, proposed)
				}
			}
		}
		file := filepath.Join(logs, "robots.txt")
		must(t, os.WriteFile(file, []byte(proposed), 0o666))
		report(t, "robots", "--try", file, dir).exits(0)
		must(t, os.WriteFile(file, []byte("User-agent: *\nDisallow: /cal/\nDisallow: /hub\nDisallow: /*-7$\n"), 0o666))
		harms := report(t, "robots", "--try", file, "--format", "text", dir).exits(4).says("/cal/style.css", "the only way to /deep", "/blog/post-7")
		if strings.Count(harms.stdout.String(), "\n") != 4 {
			t.Error(harms.stdout.String())
		}
	})
}
