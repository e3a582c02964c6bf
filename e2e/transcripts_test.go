package e2e_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// TestTranscripts gives each testdata/*.txtar servers of its own:
//
//	$SITE    the small site below          $OTHER   a site of another domain, which it links to
//	$MOVED   redirects everything to $SITE $SECRET  $SITE behind ann:sesame, or X-Token: sesame
//	$TLS     has an untrusted certificate  $CLOSED  forbids all in robots.txt
//	$AILING  answers 500 to everything     $DEAD    refuses connections
func TestTranscripts(t *testing.T) {
	testbin.Transcripts(t, func(env *testscript.Env) error {
		serve := func(name string, handler http.Handler) string {
			server := httptest.NewServer(handler)
			env.Defer(server.Close)
			env.Setenv(name, server.URL)
			return server.URL
		}
		other := serve("OTHER", otherSite())
		site := smallSite(strings.Replace(other, "127.0.0.1", "localhost", 1))
		url := serve("SITE", site)
		serve("MOVED", http.RedirectHandler(url+"/", http.StatusMovedPermanently))
		serve("SECRET", behindSignIn(site))
		serve("CLOSED", testsite.Pages{"/robots.txt": "User-agent: *\nDisallow: /\n"})
		serve("AILING", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(500) }))
		env.Setenv("DEAD", "http://127.0.0.1:1")

		untrusted := httptest.NewUnstartedServer(site)
		untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
		untrusted.StartTLS()
		env.Defer(untrusted.Close)
		env.Setenv("TLS", untrusted.URL)
		return nil
	})
}

func smallSite(other string) http.Handler {
	pages := testsite.Pages{
		"/":          testsite.Page("Home", "/a", "/b", other+"/fine"),
		"/a":         testsite.Page("A", "/a/deep", other+"/old", other+"/dead"),
		"/b":         testsite.Page("B", "/missing"),
		"/a/deep":    testsite.Page("Deep", "/"),
		"/lone":      testsite.Page("Lone", "/lone/more"),
		"/lone/more": testsite.Page("More"),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/sitemap.xml" {
			pages.ServeHTTP(w, r)
			return
		}
		_, _ = fmt.Fprint(w, "<urlset>")
		for _, path := range []string{"/", "/a/deep", "/lone", "/listed-but-gone"} {
			_, _ = fmt.Fprintf(w, "<url><loc>http://%s%s</loc></url>", r.Host, path)
		}
		_, _ = fmt.Fprint(w, "</urlset>")
	})
}

func otherSite() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/old", http.RedirectHandler("/new", http.StatusFound))
	mux.Handle("/", testsite.Pages{"/fine": testsite.Page("Fine", "/never"), "/new": testsite.Page("New")})
	return mux
}

func behindSignIn(site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" && r.Header.Get("X-Token") != "sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		site.ServeHTTP(w, r)
	})
}
