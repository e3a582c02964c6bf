package web_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
)

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRobotsByStatus(t *testing.T) {
	for code, want := range map[int]string{200: "robots", 401: "200", 404: "200", 429: "robots-unreachable", 500: "robots-unreachable", 501: "robots-unreachable"} {
		synctest.Test(t, func(t *testing.T) {
			n := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/robots.txt" {
					http.Error(w, "User-agent: *\nDisallow: /", code)
				}
			}))
			expect(t, n.client(t, nil), "http://site.test/", want)
			expect(t, n.client(t, func(o *web.Options) { o.IgnoreRobots = true }), "http://site.test/", "200")
		})
	}
}

func TestRobotsRedirects(t *testing.T) {
	for hops, want := range map[int]string{5: "robots", 6: "200"} {
		n := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if hop, _ := strconv.Atoi(r.URL.RawQuery); hop < hops && r.URL.Path != "/" {
				http.Redirect(w, r, fmt.Sprint("http://other.test/r?", hop+1), http.StatusFound)
			}
			_, _ = io.WriteString(w, "User-agent: *\nDisallow: /")
		}))
		expect(t, n.client(t, nil), "http://site.test/", want)
	}
}

func TestRobotsCopyLastsADayAndOutlivesAFailure(t *testing.T) {
	state := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		var broken atomic.Bool
		n := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" && broken.Load() {
				w.WriteHeader(500)
			}
			_, _ = io.WriteString(w, "User-agent: *\nDisallow: /no\nSitemap: http://site.test/map.xml")
		}))
		for i, after := range []time.Duration{0, 23 * time.Hour, 2 * time.Hour, time.Minute, time.Hour} {
			want := []int{1, 1, 2, 2, 3}[i]
			time.Sleep(after)
			c := n.client(t, func(o *web.Options) { o.State = state })
			expect(t, c, "http://site.test/no", "robots")
			expect(t, c, "http://site.test/yes", "200")
			if maps, err := c.Sitemaps(t.Context(), web.Request{URL: "http://site.test/"}); !slices.Equal(maps, []string{"http://site.test/map.xml"}) {
				t.Error(maps, err)
			}
			if got := n.count("site.test/robots.txt"); got != want {
				t.Errorf("robots.txt was requested %d times, want %d", got, want)
			}
			broken.Store(true)
		}
	})
}

func TestRobotsWaitsOutALimiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Bool
		n := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if !asked.Swap(true) {
				w.Header().Set("Retry-After", "60")
				w.WriteHeader(429)
			}
		}))
		expect(t, n.client(t, nil), "http://site.test/", "200")
	})
}

func TestPrivateAddresses(t *testing.T) {
	n := serve(t, taking(0))
	n.name("intranet.test", "10.1.2.3")
	n.name("wiki.test", "fd00::1")
	n.name("gone.test", "")
	c := n.client(t, nil)
	check := func(from, url, want string) {
		t.Helper()
		if got := outcome(c, web.Request{URL: url, From: from}); got != want {
			t.Errorf("%s from %s: got %s, want %s", url, from, got, want)
		}
	}
	check("", "http://intranet.test/", "200") // its connection stays open
	check("http://intranet.test/", "http://wiki.test/", "200")
	check("map.xml", "http://wiki.test/", "200")
	check("http://gone.test/", "http://wiki.test/", "private")
	check("http://site.test/", "http://other.test/", "200")
	for _, host := range []string{"intranet.test", "127.0.0.1", "0x7f.1", "localhost", "0.0.0.0", "[::1]", "[::ffff:10.0.0.1]", "169.254.7.7", "100.64.0.1", "[fe80::1]"} {
		check("http://site.test/", "http://"+host+"/", "private")
	}
	n.name("site.test", "10.0.0.1")
	check("http://site.test/", "http://site.test:8080/", "private")
	check("http://site.test/", "http://intranet.test/", "private")
	c = n.client(t, func(o *web.Options) { o.AllowPrivate = true })
	check("http://other.test/", "http://intranet.test/", "200")
}

const cookiesTxt = "\uFEFF# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.site.test\tTRUE\t/\tFALSE\t0\tsid\t%s\r\n" +
	"other.test\tFALSE\t/\tFALSE\t0\tbank\t1\r\nsite.test\tFALSE\t/\tFALSE\t5\told\t1\r\n"

func TestSecretsGoOnlyToNamedSites(t *testing.T) {
	n := serve(t, taking(0))
	for site, named := range map[string][]string{
		"http://u:p@site.test/":  {"http://site.test/", "http://www.site.test/"},
		"https://u:p@site.test/": {},
	} {
		c := n.client(t, func(o *web.Options) {
			o.Sites, o.Headers, o.Cookies.File = []string{site}, []string{"X-Key: k"}, writeFile(t, fmt.Sprintf(cookiesTxt, "a"))
		})
		for _, url := range []string{"http://site.test/", "http://www.site.test/", "http://site.test:81/", "http://sub.site.test/", "http://other.test/"} {
			c.Note(&record.Record{URL: url})
			expect(t, c, url, "200")
			got, want := n.last("X-Key")+n.last("Authorization")+n.last("Cookie"), ""
			if slices.Contains(named, url) {
				want = "kBasic dTpwsid=a"
			}
			if got != want {
				t.Errorf("with --site %s, %s got %q, want %q", site, url, got, want)
			}
		}
	}
}

func TestJarLastsUntilTheCookiesFileChanges(t *testing.T) {
	state := t.TempDir()
	n := serve(t, pages("", func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Set-Cookie", r.URL.RawQuery) }))
	for _, step := range []struct{ file, set, want string }{
		{"a", "sid=b;Domain=site.test", "sid=a"},
		{"a", "x=1;Max-Age=600", "sid=b"},
		{"a", "x=;Max-Age=0", "sid=b; x=1"},
		{"a", "", "sid=b"},
		{"c", "", "sid=c"},
	} {
		c := n.client(t, func(o *web.Options) {
			o.State, o.Sites, o.Cookies.File = state, []string{"http://site.test"}, writeFile(t, fmt.Sprintf(cookiesTxt, step.file))
		})
		if expect(t, c, "http://site.test/?"+step.set, "200"); n.last("Cookie") != step.want {
			t.Errorf("%+v: got %q", step, n.last("Cookie"))
		}
	}
	if info, err := os.Stat(filepath.Join(state, "cookies", "site.test")); err != nil || info.Mode() != 0o600 {
		t.Errorf("the jar's file: %v, %v", info, err)
	}
}

func TestEachHostKeepsOneUserAgent(t *testing.T) {
	n, file := serve(t, taking(0)), writeFile(t, "a\nb\nc\n")
	agents, used := map[int]string{}, map[string]bool{}
	for i := range 40 {
		expect(t, n.client(t, func(o *web.Options) { o.UserAgentFile = file }), fmt.Sprintf("http://host%d.test/%d", i%20, i), "200")
		agent := n.last("User-Agent")
		if i >= 20 && agents[i%20] != agent {
			t.Errorf("host %d saw %s and %s", i%20, agents[i%20], agent)
		}
		agents[i], used[agent] = agent, true
	}
	if len(used) != 3 {
		t.Errorf("used %v", used)
	}
}

func TestStreamedBodyIsTimedOnlyWhileRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := serve(t, pages("", func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/":
				http.Redirect(w, r, "/long", http.StatusFound)
			case "/long":
				_, _ = io.WriteString(w, strings.Repeat("x", 1<<20))
			case "/drip":
				for ; r.Context().Err() == nil; time.Sleep(time.Second) {
					_, _ = io.WriteString(w, "x")
					w.(http.Flusher).Flush()
				}
			}
		})).client(t, func(o *web.Options) { o.PerHost, o.MaxBody = 1, 10 })
		for url, whole := range map[string]bool{"http://site.test/": true, "http://site.test/drip": false} {
			resp, err := c.Follow(context.Background(), web.Request{URL: url})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, c, "http://site.test/meanwhile", "200")
			time.Sleep(time.Hour)
			if n, err := io.Copy(io.Discard, resp.Body); (err == nil) != whole || whole && n != 1<<20 {
				t.Errorf("%s: %d bytes, %v", url, n, err)
			}
			_ = resp.Body.Close()
		}
		time.Sleep(time.Minute) // for the server to notice
	})
}
