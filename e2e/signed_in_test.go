package e2e_test

import (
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

// cookieFile writes one that has the cookie sid for a host.
func cookieFile(t *testing.T, host string, expiry int64) string {
	path := filepath.Join(t.TempDir(), "cookies.txt")
	must(t, os.WriteFile(path, fmt.Appendf(nil, "%s\tFALSE\t/\tFALSE\t%d\tsid\tfirst\n", host, expiry), 0o600))
	return path
}

func wantRequested(t *testing.T, server *testsite.Server, want bool, targets string) {
	t.Helper()
	for target := range strings.FieldsSeq(targets) {
		if got := server.Counts()[target] > 0; got != want {
			t.Errorf("%s was requested: %t", target, got)
		}
	}
}

const actionLinks = `<!DOCTYPE html><title>Posts</title><h1>Posts</h1>
<a href="/post/3/Delete">x</a> <a href="/post.php?post=3&amp;action=trash&amp;_wpnonce=0a1b2c3d4e">x</a> <a href="/?add-to-cart=3">x</a>
<a href="/3/destroy">x</a> <a rel=nofollow href=/cart/remove/3>x</a> <a href="/x?i=3"><img src="/bin.png"></a> <a href="/x?i=3">Löschen</a>
<a href="/posts/4" data-method="delete" data-confirm="Sure?">Destroy</a> <a href="/posts/4">Show</a> <a href="/posts/5" data-method="delete">x</a>
<a href="/wipe" onclick="return confirm('Sure?')">x</a> <a href="/flag?token=abcdefgh">x</a> <a href="/go">x</a> <a rel=nofollow href="/out">x</a>
<a href="/help/how-to-delete-a-file">Help</a> <a href="/sql/delete.html">DELETE</a> <a href="%s/unsubscribe?u=3">x</a>`

func TestActionsAreNotRequested(t *testing.T) {
	t.Parallel()
	const (
		pages      = "/posts/4 /help/how-to-delete-a-file /sql/delete.html /go"
		marked     = "/post.php?post=3&action=trash&_wpnonce=0a1b2c3d4e /cart/remove/3 /cart/add/1"
		unmarked   = "/post/3/Delete /?add-to-cart=3 /3/destroy /x?i=3 /posts/5 /wipe /flag?token=abcdefgh /logout?next=/go /listed/9/delete"
		onlyListed = "/listed/9/delete"
	)
	cookies := "--cookies=" + cookieFile(t, "127.0.0.1", 0)
	for name, c := range map[string]struct {
		args           []string
		asked, unasked string
	}{
		"signed in": {[]string{cookies}, pages, marked + " /out " + unmarked},
		"a key":     {[]string{"--header=X-Api-Key: 1"}, pages, marked + " /out " + unmarked},
		"anonymous": {[]string{"--header=Accept-Language: de"}, pages + " /out " + unmarked, marked},
		"on demand": {[]string{cookies, "--follow-actions"}, pages + " /out " + marked + " " + unmarked, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other := testsite.Serve(t, testsite.Pages{})
			server := testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch r.RequestURI {
				case "/":
					_, _ = fmt.Fprintf(w, actionLinks, other.URL)
				case "/sitemap.xml":
					_, _ = io.WriteString(w, urlset(onlyListed))
				case "/go":
					http.Redirect(w, r, "/logout?next=/go", http.StatusFound)
				case "/out":
					http.Redirect(w, r, "/cart/add/1", http.StatusFound)
				default:
					testsite.Pages{r.RequestURI: testsite.Page(r.RequestURI, "/")}.ServeHTTP(w, r)
				}
			}))
			r := crawl(t, t.TempDir(), append(c.args, "--audit", "--check-external", server.URL)...).exits(0)
			wantRequested(t, server, true, c.asked)
			wantRequested(t, server, false, c.unasked)
			wantRequested(t, other, strings.Contains(c.asked, "/wipe"), "/unsubscribe?u=3")
			if c.unasked != "" {
				r.says("like actions", "--follow-actions", server.URL+"/")
			}
		})
	}
}

// membersSite has 20 pages for members, whose session it renews, and a link that ends it.
func membersSite(t *testing.T) *testsite.Server {
	var ended atomic.Bool
	return testsite.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := r.Cookie("sid")
		member, links := err == nil && !ended.Load(), []string{"/about"}
		if member {
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: "renewed", Path: "/"})
			links = append(links, "/logout", "/share?access_token=s3cr3t-value")
			for n := range 20 {
				links = append(links, fmt.Sprint("/account/invoice-", n))
			}
		}
		switch path := r.URL.Path; {
		case path == "/logout":
			ended.Store(true)
		case path == "/", path == "/about", member && (path == "/share" || strings.HasPrefix(path, "/account/")):
			_, _ = io.WriteString(w, testsite.Page(path, links...))
		default:
			http.NotFound(w, r)
		}
	}))
}

func isPrivate(t *testing.T, dir string) bool {
	info, err := os.Stat(dir)
	must(t, err)
	return info.Mode().Perm() == 0o700
}

func TestASignInIsNotPublishedAndCanBeCleared(t *testing.T) {
	t.Parallel()
	server, www, cookies := membersSite(t), t.TempDir(), cookieFile(t, "127.0.0.1", 0)
	dir := filepath.Join(t.TempDir(), "crawl")
	for _, signIn := range [][]string{
		{"--cookies", cookies, server.URL}, {"--header", "authorization: Bearer 1", server.URL}, {strings.Replace(server.URL, "//", "//ann:pw@", 1)},
	} {
		crawl(t, dir, append(signIn, "--publish", www)...).exits(2).says("--publish", "--force")
	}
	if server.Requests() > 0 || exists(dir) {
		t.Fatal("a refused crawl has begun")
	}
	crawl(t, dir, server.URL).exits(0)
	must(t, os.Chmod(dir, 0o755))
	crawl(t, dir, "--again", "--cookies", cookies).exits(0)
	if n := strings.Count(read(t, dir, "urls.txt"), "/account/"); n != 20 || !isPrivate(t, dir) {
		t.Errorf("%d of the members' pages; the directory is private: %t", n, isPrivate(t, dir))
	}
	crawl(t, dir, "--publish", www, "--force").exits(0)
	if sitemap := read(t, www, "sitemap.xml"); strings.Contains(sitemap, "s3cr3t") || !strings.Contains(read(t, dir, "left-out.csv"), "s3cr3t-value,secret,") {
		t.Errorf("the sitemap is %s", sitemap)
	}

	www = t.TempDir()
	crawl(t, dir, "--cookies=false", "--publish", www).exits(1).says("signed in") // the round still has the members' pages
	before := server.Requests()
	crawl(t, dir, "--again").exits(0)
	for _, request := range server.Log()[before:] {
		if cookie := request.Header.Get("Cookie"); cookie != "" {
			t.Errorf("%s got %s", request.Target, cookie)
		}
	}
	if locsIn(t, www) != 2 {
		t.Errorf("published: %s", read(t, www, "sitemap.xml"))
	}
	crawl(t, t.TempDir(), "--header", "X-Firewall: secret", "--publish", t.TempDir(), server.URL).exits(0)
}

func TestCookiesThatCannotApply(t *testing.T) {
	t.Parallel()
	server, expired := membersSite(t), cookieFile(t, "127.0.0.1", 1e9)
	crawl(t, t.TempDir(), "--cookies", expired, server.URL).exits(1).says("expired", "2001-09-09")
	crawl(t, t.TempDir(), "--cookies", cookieFile(t, "other.test", 0), server.URL).exits(1).says("no cookie for 127.0.0.1", "other.test")
	crawl(t, t.TempDir(), "--cookies", os.DevNull, server.URL).exits(1).says("holds no cookie")
	start(t, filepath.Join(testbin.Dir(t), "fetch"), "--cookies", expired, server.URL).exits(1).says("expired")
	if server.Requests() > 0 {
		t.Errorf("requested: %v", server.Counts())
	}
}

func TestAHeaderStaysWithItsSite(t *testing.T) {
	t.Parallel()
	site := testsite.Pages{"/": testsite.Page("Home", "/a"), "/a": testsite.Page("A")}
	a, b, dir := testsite.Serve(t, site), testsite.Serve(t, site), t.TempDir()
	list := filepath.Join(t.TempDir(), "list")
	must(t, os.WriteFile(list, []byte(b.URL+"/\n"+a.URL+"/\n"), 0o666))
	secret := []string{"--no-report", "--header", "Authorization: Bearer 1"}

	crawl(t, dir, append(secret, a.URL)...).exits(0)
	crawl(t, dir, "--fresh", a.URL, b.URL).exits(0)
	crawl(t, dir, "--fresh", b.URL).exits(0).says("is now cleared")
	crawl(t, t.TempDir(), append(secret, "--seeds", list, a.URL)...).exits(0)
	crawl(t, t.TempDir(), append(secret, "--list", list)...).exits(2).says("--site")
	crawl(t, t.TempDir(), append(secret, "--list", list, "--site", a.URL)...).exits(0)
	for server, want := range map[*testsite.Server]string{a: "Bearer 1", b: ""} {
		for _, request := range server.Log() {
			if got := request.Header.Get("Authorization"); got != want {
				t.Errorf("%s%s got %q, want %q", server.URL, request.Target, got, want)
			}
		}
	}
	wantRequested(t, b, true, "/a")
}

func TestATokenIsInNoReport(t *testing.T) {
	t.Parallel()
	const token = "?token=s3cr3t-value"
	server := testsite.Serve(t, testsite.Pages{
		"/" + token:  testsite.Page("Home", "/a"+token, "/gone"+token, "/b", "http://elsewhere.test/"),
		"/a" + token: testsite.Page("A"), "/b": testsite.Page("B"),
	})
	dir := filepath.Join(t.TempDir(), "crawl")
	r := crawl(t, dir, "--audit", server.URL+"/"+token).exits(0)
	crawl(t, dir, "--again").exits(0)
	findings := report(t, "audit", dir).exits(4).stdout.String()
	texts := map[string]string{"summary": r.stdout.String(), "audit": findings, "broken": report(t, "broken", dir).exits(4).stdout.String()}
	for _, path := range append(glob(t, dir, "*sitemap.xml"), filepath.Join(dir, "report.html"), filepath.Join(dir, "external.csv"), filepath.Join(dir, "options/saved.json")) {
		texts[path] = read(t, path)
	}
	for name, text := range texts {
		if strings.Contains(text, "s3cr3t") {
			t.Errorf("%s has the token", name)
		}
	}
	if !isPrivate(t, dir) || server.Counts()["/a"+token] < 2 || locsIn(t, dir) != 1 {
		t.Errorf("private: %t; requests: %v; %d pages in the sitemap", isPrivate(t, dir), server.Counts(), locsIn(t, dir))
	}
	baseline := filepath.Join(t.TempDir(), "known")
	must(t, os.WriteFile(baseline, []byte(findings), 0o666))
	report(t, "audit", "--baseline", baseline, dir).exits(0)
}

func TestTheBrowserRequestsNoAction(t *testing.T) {
	t.Parallel()
	needRender(t)
	server := testsite.Serve(t, testsite.Pages{
		"/": `<!DOCTYPE html><title>App</title><script>fetch("/api/items/3/delete"); fetch("/logout", {method: "POST"}); fetch("/api/items")</script>`,
	})
	crawled(t, "--render-all", "--no-report", "--cookies", cookieFile(t, "127.0.0.1", 0), server.URL)
	wantRequested(t, server, true, "/api/items")
	wantRequested(t, server, false, "/api/items/3/delete /logout")
}
