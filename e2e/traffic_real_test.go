//go:build all

package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

func TestRealLogsGiveTheTotalsOfGoAccess(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "goaccess", "nginx", "apache2", "caddy")
	for name, c := range map[string]struct {
		start              func(dir, root, directives string) (*testsite.FileServer, error)
		directives, format string
	}{
		"nginx":  {testsite.StartNginx, "access_log %s combined;", "COMBINED"},
		"Apache": {testsite.StartApache, `CustomLog %s "%%v:%%p %%h %%l %%u %%t \"%%r\" %%>s %%b \"%%{Referer}i\" \"%%{User-Agent}i\""`, "VCOMBINED"},
		"Caddy":  {testsite.StartCaddy, "log {\noutput file %s\n}", "CADDY"},
	} {
		t.Run(name, func(t *testing.T) {
			root, log := openDir(t), filepath.Join(t.TempDir(), "full.log")
			writeTree(t, root, map[string]string{"index.html": testsite.Page("Home"), "café.html": testsite.Page("Café")})
			server, err := c.start(t.TempDir(), root, fmt.Sprintf(c.directives, log))
			must(t, err)
			const requests = 300
			for n := range requests {
				req, err := http.NewRequest("GET", server.URL+[]string{"/", "/café.html?q=a%20b", "/missing"}[n%3], nil)
				must(t, err)
				req.Header.Set("User-Agent", []string{firefox, `GPTBot/1.2 "quoted" \ é`}[n%2])
				resp, err := http.DefaultClient.Do(req)
				must(t, err)
				_, err = io.Copy(io.Discard, resp.Body)
				must(t, err)
				must(t, resp.Body.Close())
			}
			http.DefaultClient.CloseIdleConnections()
			server.Close()

			var theirs struct {
				General struct {
					Requests int `json:"valid_requests"`
					Bytes    int `json:"bandwidth"`
				}
			}
			must(t, json.Unmarshal(start(t, "goaccess", "--no-global-config", "--no-progress", "--log-format="+c.format, "-o", "json", log).exits(0).stdout.Bytes(), &theirs))
			lines, bytes, robots := 0, 0, 0
			for line := range strings.Lines(start(t, filepath.Join(testbin.Dir(t), "visits"), log).exits(0).stdout.String()) {
				var v struct {
					Bytes        int
					Robot, Agent string
				}
				must(t, json.Unmarshal([]byte(line), &v))
				if lines, bytes = lines+1, bytes+v.Bytes; v.Robot == "GPTBot" && v.Agent == `GPTBot/1.2 "quoted" \ é` {
					robots++
				}
			}
			if t.Logf("%d requests, %d bytes", lines, bytes); lines != requests || robots != requests/2 || lines != theirs.General.Requests || bytes != theirs.General.Bytes {
				t.Errorf("%d of robots; GoAccess has %+v", robots, theirs.General)
			}
		})
	}
}

func TestProposedRulesEndAnotherCrawler(t *testing.T) {
	t.Parallel()
	testbin.Need(t, "scrapy")
	const bound = 600
	var rules atomic.Value
	server := testsite.Serve(t, endlessSite(&rules))
	scrapy := func() (log string) {
		since := server.Requests()
		start(t, "env", "PYTHONDONTWRITEBYTECODE=1", "scrapy", "runspider", filepath.Join(testbin.Root(), "bench", "spider.py"), "-a", "url="+server.URL+"/",
			"-s", "ROBOTSTXT_OBEY=1", "-s", fmt.Sprint("CLOSESPIDER_PAGECOUNT=", bound), "-s", "CLOSESPIDER_TIMEOUT=120").exits(0)
		for _, request := range server.Log()[since:] {
			log += logLine(0, request.Target, http.StatusOK, "-", request.Header.Get("User-Agent"))
		}
		return log
	}
	before, file := scrapy(), filepath.Join(t.TempDir(), "access.log")
	must(t, os.WriteFile(file, []byte(before), 0o666))
	rules.Store(report(t, "robots", "--log", file, crawled(t, "--no-report", server.URL)).exits(0).stdout.String())
	after := scrapy()
	t.Logf("%d requests before, %d after, with\n%s", strings.Count(before, "\n"), strings.Count(after, "\n"), rules.Load())
	for n := range realPosts {
		if !strings.Contains(after, fmt.Sprint("/blog/post-", n, " ")) || !strings.Contains(after, "/deep ") {
			t.Fatalf("a page is lost:\n%s", after)
		}
	}
	if strings.Count(before, "\n") < bound || strings.Count(after, "\n") > 2*realPosts {
		t.Error("the rules made no difference")
	}
}
