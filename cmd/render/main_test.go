package main

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
	"pipecrawl/internal/stage/render"
)

func needBrowser(t testing.TB) {
	t.Helper()
	if err := render.Installed(); err != nil {
		testbin.Lack(t, "%v", err)
	}
}

// cacheDir is where this test finds the driver, for runs that have another environment.
func cacheDir() string {
	if dir := os.Getenv(render.CacheVariable); dir != "" || os.Getenv("XDG_CACHE_HOME") == "" {
		return dir
	}
	return filepath.Join(os.Getenv("XDG_CACHE_HOME"), "pipecrawl")
}

func TestTranscripts(t *testing.T) {
	needBrowser(t)
	site := http.NewServeMux()
	site.Handle("/", testsite.Scripted(100))
	site.Handle("/paused", testsite.Pages{"/paused": `<html><script>fetch("/pause")</script>`})
	site.HandleFunc("/pause", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	server := testsite.Serve(t, site)
	testbin.Transcripts(t, func(env *testscript.Env) error {
		env.Setenv("SITE", server.URL)
		env.Setenv(render.CacheVariable, cacheDir())
		return nil
	})
}
